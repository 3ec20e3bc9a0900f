/* tree: exact best fit in logarithmic time, from a balanced tree of the free blocks
 *
 * This is mm-explicit.c with its sorted list replaced by an AVL tree, ordered by size and then by
 * address. The two links in a free block become its children. Links are multiples of 4, so the low
 * bit of each is spare, and says that the subtree on that side is the taller one.
 *
 *     heap:  [ prologue ][ block ] ... [ block ][ epilogue ]
 *     used:  [ size|1 ][ payload ...                   padding ][ size|1 ]
 *     free:  [ size|0 ][ left|taller ][ right|taller ]  ...    [ size|0 ]
 *
 * Invariants
 *   - Blocks tile the heap, and each block's footer equals its header.
 *   - No two free blocks are adjacent: they merge at once.
 *   - The tree holds exactly the free blocks, in order.
 *   - The heights of a node's subtrees differ by at most 1, and the marks say which is taller.
 *
 * Cost, with f free blocks
 *   malloc and free O(log f)    realloc O(log f), and a copy unless the next block has room
 *   space: 8 bytes a block */
#include "heap/check.h"
#include "heap/links.h"

enum { OVERHEAD = 2 * TAG_SIZE, LEFT = 0, RIGHT = 1, TALLER = 1 };

static block_t *first_block;
static link_t root;

/* ---- The tree. A "place" is a link that points at a subtree: the root, or a node's child. ---- */

static block_t *node_in(const link_t *place) {
    link_t link = *place & ~(link_t)TALLER;
    return link ? block_at(link) : NULL;
}

/* The mark belongs to the owner of the place, so it stays. */
static void set_node(link_t *place, const block_t *node) {
    *place = (*place & TALLER) | (node ? link_to(node) : 0);
}

static link_t *child(block_t *node, int side) {
    return side == LEFT ? &node->next : &node->back;
}

static bool leans(block_t *node, int side) {
    return *child(node, side) & TALLER;
}

static void set_lean(block_t *node, int side, bool is_taller) {
    *child(node, side) = (*child(node, side) & ~(link_t)TALLER) | is_taller;
    *child(node, !side) &= ~(link_t)TALLER;
}

/* On which side of `node` a block belongs. */
static int side_for(const block_t *block, const block_t *node) {
    return block_size(block) != block_size(node) ? block_size(block) > block_size(node)
                                                 : block > node;
}

/* Lifts the child on `side` into its parent's place. */
static void rotate(link_t *place, int side) {
    block_t *parent = node_in(place), *lifted = node_in(child(parent, side));
    set_node(child(parent, side), node_in(child(lifted, !side)));
    set_node(child(lifted, !side), parent);
    set_node(place, lifted);
}

/* One side of a node has become a level taller than it was, relative to the other. Restores the
 * balance, and returns whether the subtree leans afterwards. */
static bool tilt(link_t *place, int side) {
    block_t *node = node_in(place), *heavy = node_in(child(node, side));
    if (!leans(node, side)) {
        bool was_level = !leans(node, !side);
        set_lean(node, side, was_level);
        return was_level;
    }
    if (leans(heavy, !side)) {
        block_t *inner = node_in(child(heavy, !side));
        set_lean(node, !side, leans(inner, side));
        set_lean(heavy, side, leans(inner, !side));
        set_lean(inner, side, false);
        rotate(child(node, side), !side);
        rotate(place, side);
        return false;
    }
    bool was_level = !leans(heavy, side);
    set_lean(node, side, was_level);
    set_lean(heavy, !side, was_level);
    rotate(place, side);
    return was_level;
}

/* Returns whether the subtree grew taller. */
static bool insert(link_t *place, block_t *block) {
    block_t *node = node_in(place);
    if (!node) {
        block->next = block->back = 0;
        set_node(place, block);
        return true;
    }
    int side = side_for(block, node);
    return insert(child(node, side), block) && tilt(place, side);
}

/* Returns whether the subtree grew shorter. */
static bool extract(link_t *place, block_t *block) {
    block_t *node = node_in(place);
    if (node != block) {
        int side = side_for(block, node);
        return extract(child(node, side), block) && !tilt(place, !side);
    }
    block_t *successor = node_in(child(node, RIGHT));
    if (!successor) {
        set_node(place, node_in(child(node, LEFT)));
        return true;
    }
    while (node_in(child(successor, LEFT)))
        successor = node_in(child(successor, LEFT));
    bool is_shorter = extract(child(node, RIGHT), successor);
    successor->next = node->next;
    successor->back = node->back;
    set_node(place, successor);
    return is_shorter && !tilt(place, LEFT);
}

static void add_free(block_t *block, size_t size) {
    set_tags(block, size, 0);
    insert(&root, block);
}

/* ---- Search ---- */

static block_t *find_fit(size_t size) {
    block_t *best = NULL;
    for (block_t *node = node_in(&root); node;
         node = node_in(child(node, node == best ? LEFT : RIGHT)))
        if (block_size(node) >= size)
            best = node;
    return best;
}

/* ---- Split ---- */

/* Uses `size` of the `room` bytes at `block`, which are in no tree. The rest goes in the tree if
 * it can hold tags and two links. */
static void *place(block_t *block, size_t room, size_t size) {
    size_t rest = room - size;
    if (rest >= MIN_BLOCK) {
        set_tags(block, size, USED);
        add_free(next_block(block), rest);
    } else {
        set_tags(block, room, USED);
    }
    return payload_of(block);
}

/* ---- Merge ---- */

/* Takes a block out of the tree if it is free, and returns how many bytes that gains. */
static size_t absorb(block_t *block) {
    if (is_used(block))
        return 0;
    extract(&root, block);
    return block_size(block);
}

/* Frees a block, joins it with its free neighbours and returns the result. */
static block_t *coalesce(block_t *block) {
    size_t size = block_size(block) + absorb(next_block(block));
    if (!(*tag_before(block) & USED)) {
        block = prev_block(block);
        size += absorb(block);
    }
    add_free(block, size);
    return block;
}

/* ---- Growth ---- */

/* Returns a free block of at least `size` bytes at the end of the heap, or NULL. */
static block_t *extend_heap(size_t size) {
    block_t *block = epilogue();
    tag_t last = *tag_before(block);
    size_t shortfall = last & USED ? size : size - last;
    if (!grow_heap(shortfall))
        return NULL;
    set_tags(block, shortfall, USED);
    next_block(block)->header = USED;
    return coalesce(block);
}

/* ---- The interface ---- */

int mm_init(void) {
    size_t offset = first_header_offset(OVERHEAD);
    heap_start = grow_heap(offset + TAG_SIZE);
    if (!heap_start)
        return -1;
    root = 0;
    first_block = block_at((link_t)offset);
    set_tags(block_at((link_t)offset - OVERHEAD), OVERHEAD, USED); /* the prologue */
    first_block->header = USED;                                    /* the epilogue */
    return 0;
}

void *mm_malloc(size_t request) {
    if (!is_servable(request))
        return NULL;
    size_t size = size_for(request, OVERHEAD);
    block_t *block = find_fit(size);
    if (!block)
        block = extend_heap(size);
    return block ? place(block, absorb(block), size) : NULL;
}

void mm_free(void *payload) {
    if (payload)
        coalesce(block_of(payload));
}

void *mm_realloc(void *payload, size_t request) {
    if (!is_resize(payload, request))
        return realloc_edge_case(payload, request);
    block_t *block = block_of(payload), *next = next_block(block);
    size_t size = size_for(request, OVERHEAD);
    size_t room = block_size(block) + (is_used(next) ? 0 : block_size(next));
    if (room < size)
        return move_payload(payload, block_size(block) - OVERHEAD, request);
    absorb(next);
    return place(block, room, size);
}

void *mm_calloc(size_t count, size_t size) {
    return allocate_zeroed(count, size);
}

/* ---- Inspection ---- */

void mm_heapwalk(visitor_t *visit) {
    walk_blocks(first_block, epilogue(), visit);
}

struct survey {
    const block_t *previous;
    size_t count;
};

/* The height of a subtree, or -1 if it is not sound. A cycle breaks the order, or goes too deep. */
static int sound_height(const link_t *place, int depth, struct survey *survey) {
    enum { DEEPEST = 48 };
    block_t *node = node_in(place);
    if (!node)
        return 0;
    if (depth > DEEPEST || !is_block_address(link_to(node)) || is_used(node))
        return -1;
    int left = sound_height(child(node, LEFT), depth + 1, survey);
    if (left < 0 || (survey->previous && side_for(node, survey->previous) != RIGHT))
        return -1;
    *survey = (struct survey){node, survey->count + 1};
    int right = sound_height(child(node, RIGHT), depth + 1, survey);
    if (right < 0 || right - left != leans(node, RIGHT) - leans(node, LEFT) ||
        (leans(node, LEFT) && leans(node, RIGHT)))
        return -1;
    return 1 + (left > right ? left : right);
}

bool mm_checkheap(int line) {
    (void)line;
    size_t free_count;
    struct survey survey = {NULL, 0};
    return *tag_before(first_block) == (OVERHEAD | USED) && epilogue()->header == USED &&
           blocks_are_sound(first_block, epilogue(), FOOTERS_ON_ALL, &free_count) &&
           sound_height(&root, 0, &survey) >= 0 && survey.count == free_count;
}
