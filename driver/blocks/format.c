/* Each guess at a part of the format gets a vote from every block that it explains, and the best
 * wins. Votes, and not elimination, because a faulty allocator breaks its own format. */
#include "driver/blocks/format.h"

enum { FURTHEST_TAG = 64, MOST_PADDING = 96, FURTHEST_LINK = 32, LINKS_BEFORE = 32 };

/* The lesson: blocks of odd sizes with some of one size among them. Those are then freed, and none
 * of them has a free neighbour. */
static const uint64_t SIZES[] = {40, 200, 56, 200, 72, 200, 152, 200, 24, 200, 136, 88, 264, 104};
enum { BLOCKS = sizeof SIZES / sizeof *SIZES, FREED = 5 };

/* What the lesson has shown at one moment: the first `count` blocks were placed, and `freed` freed.
 */
struct lesson {
    struct image image;
    uint64_t blocks[BLOCKS];
    size_t count, freed;
};

static size_t freed_index(size_t number) {
    return 2 * number + 1;
}

static struct trace lesson_trace(void) {
    struct trace_builder builder = trace_begin("a lesson in the block format", 1);
    for (uint32_t id = 0; id < BLOCKS; id++)
        trace_add(&builder, (struct request){'a', id, SIZES[id], id + 1});
    for (uint32_t i = 0; i < FREED; i++)
        trace_add(&builder, (struct request){'f', (uint32_t)freed_index(i), 0, BLOCKS + i + 1});
    return trace_end(&builder);
}

uint64_t size_in(const struct format *format, uint32_t tag) {
    uint32_t flags = format->used.before == format->header_before ? format->used.mask : 0;
    return (uint64_t)((tag & ~flags) >> format->shift) * format->unit + format->extra;
}

int says_used(const struct image *image, struct flag flag, uint64_t block) {
    const struct event *word = flag.mask ? written(image, block - flag.before) : NULL;
    return word ? ((word->value & flag.mask) != 0) == flag.is_set_when_used : -1;
}

uint64_t link_target(const struct image *image, const struct format *format, uint32_t value) {
    return image->start + (format->link_unit ? value * format->link_unit + format->link_base
                                             : value - (uint32_t)image->start);
}

/* ---- The size ---- */

static bool is_a_block(const struct lesson *lesson, uint64_t address) {
    for (size_t i = 0; i < lesson->count; i++)
        if (lesson->blocks[i] == address)
            return true;
    return false;
}

static bool ends_with_copy(const struct lesson *lesson, const struct event *header, uint64_t size) {
    const struct event *footer = written(&lesson->image, header->address + size - header->width);
    return footer && footer->value == header->value;
}

/* A size that suits the request gets one vote, and one that leads to another block or a footer two
 * more. */
static unsigned votes_for_size(const struct lesson *lesson, const struct format *guess) {
    unsigned votes = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        const struct event *header =
            written(&lesson->image, lesson->blocks[i] - guess->header_before);
        uint64_t size = header ? size_in(guess, header->value) : 0;
        if (size >= SIZES[i])
            votes += (size <= 2 * SIZES[i] + MOST_PADDING) +
                     2U * (is_a_block(lesson, lesson->blocks[i] + size) ||
                           ends_with_copy(lesson, header, size));
    }
    return votes;
}

/* The likelier guesses come first, and win a tie. */
static void learn_size(const struct lesson *lesson, struct format *format) {
    static const unsigned codings[][2] = {{3, 8}, {2, 4},  {1, 2},  {0, 1}, {4, 16}, {1, 1},
                                          {1, 4}, {1, 8},  {1, 16}, {2, 1}, {2, 8},  {2, 16},
                                          {3, 1}, {3, 16}, {0, 4},  {0, 8}, {0, 16}};
    unsigned best = 0;
    for (unsigned extra = 0; extra <= FURTHEST_TAG; extra += WORD_BYTES) {
        for (unsigned before = WORD_BYTES; before <= FURTHEST_TAG; before += WORD_BYTES) {
            for (size_t i = 0; i < 2 * sizeof codings / sizeof *codings; i++) {
                struct format guess = {true,
                                       before,
                                       codings[i / 2][0],
                                       codings[i / 2][1],
                                       extra,
                                       {before, i % 2 ? 1U << 31 : 0, true}};
                unsigned votes = votes_for_size(lesson, &guess);
                *format = votes > best ? guess : *format;
                best = votes > best ? votes : best;
            }
        }
    }
    format->is_known = best > 0 && best >= (lesson->count > 3 ? lesson->count + 2 : lesson->count);
}

static uint64_t next_after(const struct lesson *lesson, const struct format *format, size_t index) {
    const struct event *header =
        written(&lesson->image, lesson->blocks[index] - format->header_before);
    return header ? lesson->blocks[index] + size_in(format, header->value) : 0;
}

/* How many of the blocks from `first` on, in steps of `step`, end with a copy of their size. */
static size_t count_footers(const struct lesson *lesson, const struct format *format, size_t first,
                            size_t step, size_t end) {
    size_t count = 0;
    for (size_t i = first; i < end; i += step) {
        uint64_t next = next_after(lesson, format, i);
        const struct event *footer = written(&lesson->image, next - format->footer_before);
        count += next && footer && lesson->blocks[i] + size_in(format, footer->value) == next;
    }
    return count;
}

static void learn_footer(const struct lesson *lesson, struct format *format, size_t first,
                         size_t step, size_t end) {
    struct format guess = *format;
    for (guess.footer_before = format->header_before + WORD_BYTES;
         !format->footer_before && guess.footer_before <= format->header_before + 16;
         guess.footer_before += WORD_BYTES)
        if (2 * step * count_footers(lesson, &guess, first, step, end) > end - first)
            format->footer_before = guess.footer_before;
}

/* An allocator may cut its blocks from the far end of a free one, which then lies before them all.
 */
static void learn_first_block(const struct lesson *lesson, struct format *format) {
    const struct image *image = &lesson->image;
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < lesson->count; i++)
        lowest = lesson->blocks[i] < lowest ? lesson->blocks[i] : lowest;
    format->first = lowest - image->start;
    for (size_t i = 0; i < image->end_event; i++) {
        const struct event *word = &image->events[i];
        uint64_t block = word->address + format->header_before;
        if (written(image, word->address) == word && block >= image->start &&
            block + size_in(format, word->value) == lowest && size_in(format, word->value) >= 16 &&
            says_used(image, format->used, block) != 1)
            format->first = block - image->start;
    }
    format->is_known &= lowest < image->end;
}

/* ---- The flags ---- */

/* A bit that is alike in the tags of all blocks of one kind, and the opposite in those of the
 * other. */
static bool tells_apart(const struct lesson *lesson, const struct format *format, struct flag flag,
                        bool is_of_next) {
    size_t right = 0, wrong = 0, right_when_free = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        bool is_free = i % 2 == 1 && i < freed_index(lesson->freed);
        int said = says_used(&lesson->image, flag,
                             is_of_next ? next_after(lesson, format, i) : lesson->blocks[i]);
        right += said == !is_free;
        wrong += said == is_free;
        right_when_free += is_free && said == 0;
    }
    return 2 * right_when_free > lesson->freed && 4 * wrong < right;
}

static struct flag learn_flag(const struct lesson *lesson, const struct format *format,
                              bool is_of_next) {
    static const uint32_t masks[] = {1, 2, 4, 8, 1U << 31, 1U << 8, 1U << 16, 1U << 24};
    for (unsigned step = 0; step <= (is_of_next ? 0 : FURTHEST_TAG); step += WORD_BYTES) {
        for (size_t i = 0; i < 2 * sizeof masks / sizeof *masks; i++) {
            struct flag flag = {step ? step : format->header_before, masks[i / 2], i % 2 == 0};
            bool is_in_size = flag.before == format->header_before && flag.mask >> format->shift &&
                              flag.mask != 1U << 31;
            if (!is_in_size && tells_apart(lesson, format, flag, is_of_next))
                return flag;
        }
    }
    return (struct flag){0};
}

/* ---- The links ---- */

/* The freed block, counting from 1, that the link at this offset in another leads to; or 0. */
static size_t linked_from(const struct lesson *lesson, const struct format *format, size_t number,
                          unsigned offset, unsigned reach) {
    const struct event *link =
        written(&lesson->image, lesson->blocks[freed_index(number)] + (uint64_t)(int)offset);
    for (size_t other = 0; link && other < lesson->freed; other++)
        if (other != number && link_target(&lesson->image, format, link->value) + reach -
                                       lesson->blocks[freed_index(other)] <=
                                   2 * (uint64_t)reach)
            return other + 1;
    return 0;
}

static size_t count_links(const struct lesson *lesson, const struct format *format, unsigned offset,
                          unsigned reach) {
    size_t count = 0;
    for (size_t number = 0; number < lesson->freed; number++)
        count += linked_from(lesson, format, number, offset, reach) != 0;
    return count;
}

/* Links that are not pointers count from some place, which a pair of blocks gives away. */
static void learn_link_coding(const struct lesson *lesson, struct format *format) {
    size_t best = 2;
    struct format guess = *format;
    for (unsigned offset = 0; offset <= FURTHEST_LINK; offset += WORD_BYTES)
        if (count_links(lesson, format, offset, 16) >= 2)
            return;
    for (guess.link_unit = 1; guess.link_unit <= 16; guess.link_unit *= 2) {
        for (unsigned offset = 0; offset <= FURTHEST_LINK; offset += WORD_BYTES) {
            const struct event *link =
                written(&lesson->image, lesson->blocks[freed_index(1)] + offset);
            for (size_t other = 0; link && other <= 2; other += 2) {
                guess.link_base =
                    (uint32_t)(lesson->blocks[freed_index(other)] - lesson->image.start) -
                    link->value * guess.link_unit;
                size_t votes = count_links(lesson, &guess, offset, 0);
                *format = votes > best ? guess : *format;
                best = votes > best ? votes : best;
            }
        }
    }
}

/* Whether a word outside the blocks leads to this freed one, as a list's head does. */
static bool is_led_to_from_outside(const struct lesson *lesson, const struct format *format,
                                   size_t number, unsigned reach) {
    const struct image *image = &lesson->image;
    for (const struct event *head = image->events; head < image->events + image->end_event; head++)
        if (written(image, head->address) == head &&
            head->address - image->start - format->first >= image->end - image->start &&
            link_target(image, format, head->value) + reach - lesson->blocks[freed_index(number)] <=
                2 * (uint64_t)reach)
            return true;
    return false;
}

/* The first block of a list has a forward link. If both ends are kept, the one that was freed later
 * is taken for the first. */
static bool runs_backward(const struct lesson *lesson, const struct format *format,
                          unsigned reach) {
    for (size_t number = lesson->freed; number-- > 0;)
        if (is_led_to_from_outside(lesson, format, number, reach))
            return !linked_from(lesson, format, number, format->link_offsets[0], reach);
    return false;
}

static void learn_links(const struct lesson *lesson, struct format *format) {
    if (lesson->freed > 2)
        learn_link_coding(lesson, format);
    unsigned reach = format->header_before > 16 ? format->header_before : 16;
    for (int offset = -LINKS_BEFORE; offset <= FURTHEST_LINK && format->link_count < 2;
         offset += WORD_BYTES)
        if (2 * count_links(lesson, format, (unsigned)offset, reach) >= lesson->freed &&
            lesson->freed > 1 && (offset >= 0 || -offset <= (int)format->extra))
            format->link_offsets[format->link_count++] = (unsigned)offset;
    size_t mutual = 0;
    for (size_t number = 0; format->link_count == 2 && number < lesson->freed; number++) {
        size_t other = linked_from(lesson, format, number, format->link_offsets[0], reach);
        mutual += other && linked_from(lesson, format, other - 1, format->link_offsets[1], reach) ==
                               number + 1;
    }
    format->links_are_mutual = 2 * mutual >= lesson->freed && mutual > 0;
    if (format->links_are_mutual && runs_backward(lesson, format, reach)) {
        unsigned backward = format->link_offsets[0];
        format->link_offsets[0] = format->link_offsets[1];
        format->link_offsets[1] = backward;
    }
    format->links_form_ring =
        format->link_count &&
        count_links(lesson, format, format->link_offsets[0], reach) == FREED && mutual == FREED;
}

/* ---- The whole ---- */

static void learn_from_used(const struct lesson *lesson, struct format *format) {
    learn_size(lesson, format);
    if (!format->is_known)
        return;
    struct flag lowest_bit = {format->header_before, 1, true};
    if (!format->used.mask && format->shift > 0 &&
        says_used(&lesson->image, lowest_bit, lesson->blocks[0]) == 1)
        format->used = lowest_bit; /* until a free block shows otherwise */
    learn_footer(lesson, format, 0, 1, lesson->count);
    format->used_have_footers = format->footer_before != 0;
    learn_first_block(lesson, format);
}

static void learn_from_free(const struct lesson *lesson, struct format *format) {
    struct flag used = learn_flag(lesson, format, false);
    if (used.mask || says_used(&lesson->image, format->used, lesson->blocks[0]) != 1)
        format->used = used;
    format->previous_used = learn_flag(lesson, format, true);
    learn_footer(lesson, format, 1, 2, freed_index(lesson->freed) - 1);
    learn_links(lesson, format);
}

struct format learn_format(const struct debugger *debugger) {
    struct trace trace = lesson_trace();
    struct lesson lesson = {image_open(watched_launch(debugger, &trace), false)};
    struct format format = {0};
    image_step(&lesson.image);
    while (lesson.count < BLOCKS && image_step(&lesson.image) &&
           lesson.image.live[lesson.count + 1].size) {
        lesson.blocks[lesson.count] = lesson.image.live[lesson.count + 1].offset;
        lesson.count++;
    }
    learn_from_used(&lesson, &format);
    while (lesson.count == BLOCKS && image_step(&lesson.image))
        lesson.freed++;
    if (format.is_known && lesson.freed)
        learn_from_free(&lesson, &format);
    image_close(&lesson.image);
    trace_free(&trace);
    return format;
}
