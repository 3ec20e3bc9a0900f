/* The second half of mm-binned.c: looking at its heap from outside a call. The walk, the checker
 * and mm_resume trust nothing that they find, since the heap may come from a file. */
#ifndef HEAP_BINNED_RESUME_H
#define HEAP_BINNED_RESUME_H

static const char *problem;

/* ---- Inspection ---- */

static bool is_chunk(offset_t offset) {
    return cell_at(offset) == CELL_USED && offset != buddy->extent.map &&
           first_block_in(offset)->header != direct_header(order_at(offset));
}

static block_t *fence_of(offset_t chunk) {
    return block_after(first_block_in(chunk), room_in(order_at(chunk)));
}

void mm_heapwalk(visitor_t *visit) {
    for (offset_t offset = 0; offset < buddy->extent.end; offset = buddy_next(offset)) {
        if (is_chunk(offset))
            walk_blocks(first_block_in(offset), fence_of(offset), visit);
        else
            visit(arena + offset, order_size(order_at(offset)),
                  cell_at(offset) == CELL_USED ? WALK_USED : WALK_FREE);
    }
}

/* Only what holds at every instruction: sizes that lead from the first block to the fence. */
static bool chunk_is_whole(offset_t chunk) {
    block_t *block = first_block_in(chunk), *fence = fence_of(chunk);
    if (order_at(chunk) > MAX_CHUNK_ORDER || !fills_chunk(block, room_in(order_at(chunk))))
        return false;
    for (bool prev_free = false; block != fence;
         prev_free = !is_used(block), block = next_block(block))
        if (!block_fits(block, fence) || block->header & EDGE || (prev_free && !is_used(block)))
            return false;
    return true;
}

static bool chunks_are_whole(void) {
    for (offset_t offset = 0; offset < buddy->extent.end; offset = buddy_next(offset))
        if (is_chunk(offset) && !chunk_is_whole(offset))
            return false;
    return true;
}

static bool bin_is_sound(unsigned bin, size_t *listed) {
    const link_t *head = &state()->bins[bin];
    if (!list_is_sound(head, listed) || (*head && !(state()->occupied[bin / 64] >> bin % 64 & 1)))
        return false;
    for (link_t link = *head; link; link = block_at(link)->next)
        if (link == state()->victim || block_at(link)->header >= order_size(MAX_CHUNK_ORDER) ||
            bin_of(block_at(link)->header) != bin)
            return false;
    return true;
}

/* Counts the free blocks of a chunk that should be in bins. */
static bool chunk_is_sound(offset_t chunk, size_t *unlisted, bool *has_victim) {
    size_t free_count;
    block_t *block = first_block_in(chunk), *last = block, *fence = fence_of(chunk);
    if (!blocks_are_sound(block, fence, FOOTERS_ON_FREE, &free_count))
        return false;
    for (; block != fence; last = block, block = next_block(block))
        *has_victim |= link_to(block) == state()->victim && !is_used(block);
    *unlisted += free_count;
    return !is_used(last) == ((block->header & PREV_FREE) != 0);
}

bool mm_checkheap(int line) {
    (void)line;
    size_t free_count = 0, listed = 0;
    bool has_victim = false;
    if (state()->signature != SIGNATURE || !buddy_is_sound() || !chunks_are_whole())
        return false;
    for (offset_t offset = 0; offset < buddy->extent.end; offset = buddy_next(offset))
        if (is_chunk(offset) && !chunk_is_sound(offset, &free_count, &has_victim))
            return false;
    for (unsigned bin = 0; bin < BINS; bin++)
        if (!bin_is_sound(bin, &listed))
            return false;
    return has_victim == (state()->victim != 0) && listed + has_victim == free_count;
}

/* ---- Resuming (see heapfile/heapfile.h) ---- */

static void rebuild_chunk(offset_t chunk) {
    tag_t prev_free = 0;
    block_t *block = first_block_in(chunk);
    for (const block_t *fence = fence_of(chunk);; block = next_block(block)) {
        block->header = (block->header & ~(tag_t)PREV_FREE) | prev_free;
        if (block == fence)
            return;
        prev_free = is_used(block) ? 0 : PREV_FREE;
        if (prev_free) {
            mark_free(block, block_size(block));
            add_free(block, block_size(block));
        }
    }
}

/* Empty chunks are freed in the map alone, so that buddy_rebuild can merge them in passing. */
static void repair(void) {
    memset(state()->bins, 0, sizeof state()->bins);
    memset(state()->occupied, 0, sizeof state()->occupied);
    state()->victim = 0;
    for (offset_t offset = 0; offset < buddy->extent.end; offset = buddy_next(offset)) {
        if (is_chunk(offset) && first_block_in(offset)->header == room_in(order_at(offset)))
            set_cell(offset, CELL_FREE);
        if (is_chunk(offset))
            rebuild_chunk(offset);
    }
    buddy_rebuild();
    set_in_call(false);
}

/* Only reads, so that a heap that is refused stays as it was. */
static const char *find_problem(void) {
    size_t free_count;
    if (state()->signature != SIGNATURE)
        return "the heap was not made by this allocator, or by this version of it";
    if (!buddy_map_is_sound(&free_count))
        return "the buddy map is damaged";
    if (!chunks_are_whole())
        return "a block's header is damaged";
    return state()->in_call || mm_checkheap(0) ? NULL : "the free lists or the tags are damaged";
}

int mm_resume(void);
int mm_resume(void) {
    size_t first_size = ARENA_START + order_size(MIN_ORDER);
    problem = "the heap is too small to have been made by this allocator";
    if (mem_heapsize() < first_size)
        return -1;
    find_state();
    if (state()->signature == 0 && mem_heapsize() == first_size) /* mm_init was cut short */
        format_heap();
    if ((problem = find_problem()))
        return -1;
    if (state()->in_call)
        repair();
    return 0;
}

const char *mm_resume_problem(void);
const char *mm_resume_problem(void) {
    return problem;
}

void **mm_root(void);
void **mm_root(void) {
    return &state()->root.pointer;
}

#endif
