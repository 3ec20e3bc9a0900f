#include "driver/trace/patterns.h"

#include "driver/base/message.h"
#include "driver/base/random.h"
#include "driver/base/text.h"

#include <stdlib.h>

/* A long trace repeats its pattern rather than needing a heap that no machine has. */
enum { MAX_LARGE_BLOCKS = 4000, MAX_SMALL_BLOCKS = 400000, MAX_GROWN_SIZE = 1 << 20 };

struct generator {
    request_fn *emit;
    void *context;
    uint64_t random;
    uint32_t ops, emitted, id_count;
    struct live {
        uint32_t id, size;
    } * live; /* a pattern names a block by its index here */
    size_t live_count, capacity;
};

/* ---- What patterns are written in. Once the budget is spent these do nothing. ---- */

static uint32_t pick(struct generator *g, uint32_t low, uint32_t high) {
    return random_between(&g->random, low, high);
}

/* Each doubling is as likely as the next, so a size's chance falls as 1/size. */
static uint32_t pick_power_law(struct generator *g, uint32_t low_log2, uint32_t high_log2) {
    uint32_t low = 1U << pick(g, low_log2, high_log2 - 1);
    return pick(g, low, 2 * low - 1);
}

static uint32_t at_most(uint32_t value, uint32_t most) {
    return value < most ? value : most;
}

/* Every live block still needs its free. */
static bool has_budget(const struct generator *g) {
    return g->emitted + g->live_count < g->ops;
}

static void emit(struct generator *g, char letter, struct live block) {
    uint32_t line = HEADER_LINES + ++g->emitted;
    g->emit(g->context, (struct request){letter, block.id, block.size, line});
}

static void take(struct generator *g, uint32_t size) {
    if (!has_budget(g))
        return;
    g->live = make_room(g->live, &g->capacity, g->live_count, sizeof *g->live);
    emit(g, 'a', g->live[g->live_count++] = (struct live){g->id_count++, size});
}

static void resize(struct generator *g, size_t index, uint32_t size) {
    if (!has_budget(g) || index >= g->live_count)
        return;
    g->live[index].size = size;
    emit(g, 'r', g->live[index]);
}

/* The last block takes the index of the one that is freed. */
static void give(struct generator *g, size_t index) {
    if (index >= g->live_count || g->emitted == g->ops)
        return;
    emit(g, 'f', g->live[index]);
    g->live[index] = g->live[--g->live_count];
}

static size_t any_block(struct generator *g) {
    return g->live_count ? pick(g, 0, (uint32_t)g->live_count - 1) : 0;
}

static void give_down_to(struct generator *g, size_t count) {
    while (g->live_count > count && g->emitted < g->ops)
        give(g, any_block(g));
}

/* Allocates more often than it frees while there are fewer than `target` blocks, and so hovers. */
static void churn(struct generator *g, uint32_t target, uint32_t size) {
    if (pick(g, 1, 100) <= (g->live_count < target ? 70 : 30))
        take(g, size);
    else
        give(g, any_block(g));
}

/* ---- The patterns. Each is played again and again until the budget is spent. ---- */

static void coalesce(struct generator *g) {
    uint32_t whole = pick(g, 12000, 20000), pieces = pick(g, 2, 6);
    for (uint32_t i = 0; i < pieces; i++)
        take(g, whole / pieces);
    give_down_to(g, 0);
    take(g, whole);
    give(g, 0);
}

static void alternate_sizes(struct generator *g, uint32_t small, uint32_t large) {
    uint32_t pairs = at_most(g->ops / 6 + 1, MAX_SMALL_BLOCKS / 4);
    for (uint32_t i = 0; i < 2 * pairs; i++)
        take(g, i % 2 ? large : small);
    for (size_t i = 2 * (size_t)pairs; i > 0; i -= 2)
        give(g, i - 1);
    for (uint32_t i = 0; i < pairs; i++)
        take(g, large + small);
    give_down_to(g, 0);
}

static void alternate(struct generator *g) {
    uint32_t small = pick(g, 40, 90);
    alternate_sizes(g, small, pick(g, 380, 700));
}

static void alternate_small(struct generator *g) {
    uint32_t small = 8 * pick(g, 1, 3);
    alternate_sizes(g, small, 8 * pick(g, 11, 18));
}

static void realloc_grow(struct generator *g) {
    uint32_t step = pick(g, 30, 90), bystander = pick(g, 16, 200);
    take(g, pick(g, 200, 2000));
    while (has_budget(g) && g->live[0].size < MAX_GROWN_SIZE) {
        take(g, bystander);
        resize(g, 0, g->live[0].size + pick(g, 1, step));
        if (g->live_count > 2)
            give(g, 1);
    }
    give_down_to(g, 0);
}

static void realloc_vectors(struct generator *g) {
    enum { VECTORS = 120 };
    size_t index = any_block(g);
    if (g->live_count < VECTORS)
        take(g, 8 * pick(g, 1, 8));
    else if (g->live[index].size > pick_power_law(g, 8, 16))
        give(g, index);
    else
        resize(g, index, g->live[index].size / 2 * 3);
}

static void realloc_shrink(struct generator *g) {
    uint32_t size = pick(g, 2000, 16000);
    take(g, size);
    for (uint32_t cuts = pick(g, 1, 3); cuts > 0; cuts--)
        resize(g, g->live_count - 1, size = pick(g, size / 8 + 1, size / 2 + 1));
    give_down_to(g, at_most(g->ops / 12, MAX_LARGE_BLOCKS));
}

static void random_sizes(struct generator *g) {
    churn(g, at_most(g->ops / 12, MAX_LARGE_BLOCKS), pick(g, 1, 16000));
}

static void power_law(struct generator *g) {
    churn(g, at_most(g->ops / 8, MAX_SMALL_BLOCKS / 4), pick_power_law(g, 2, 13));
}

static void phases(struct generator *g) {
    uint32_t typical = pick_power_law(g, 4, 10),
             count = at_most(g->ops / 16 + 1, MAX_SMALL_BLOCKS / 8);
    size_t before = g->live_count;
    for (uint32_t i = 0; i < count; i++)
        take(g, pick(g, typical, typical + typical / 4));
    give_down_to(g, before / 2 + count / 20);
}

static void small_nodes(struct generator *g) {
    uint32_t node = 8 * pick(g, 2, 6), target = at_most(g->ops / 6, MAX_SMALL_BLOCKS);
    while (has_budget(g))
        churn(g, target, pick(g, 0, 2) ? node : pick(g, 2, 14));
}

static void stack_like(struct generator *g) {
    for (uint32_t depth = pick(g, 1, 60); depth > 0; depth--)
        take(g, pick_power_law(g, 3, 12));
    uint32_t most = g->live_count > at_most(g->ops / 16, MAX_LARGE_BLOCKS) ? 120 : 50;
    for (uint32_t depth = pick(g, 1, most); depth > 0; depth--)
        give(g, g->live_count - 1);
}

/* Holes that a bounded search must wade through: all in one size class, and all just too small. */
static void near_miss(struct generator *g) {
    uint32_t size = 1024 + 16 * pick(g, 4, 6),
             holes = at_most(g->ops / 6 + 1, MAX_SMALL_BLOCKS / 4);
    for (uint32_t i = 0; i < 2 * holes; i++)
        take(g, size - 16 * pick(g, 1, 4));
    for (size_t i = 2 * (size_t)holes; i > 0; i -= 2)
        give(g, i - 1);
    for (uint32_t i = 0; i < holes; i++)
        take(g, size);
    give_down_to(g, 0);
}

/* Each size in turn fills many slabs and leaves a lone survivor in each. */
static void survivors(struct generator *g) {
    enum { SURVIVES_ONE_IN = 64 };
    uint32_t size = 16 * pick(g, 1, 16), count = at_most(g->ops / 32 + 1, MAX_SMALL_BLOCKS / 8);
    size_t first = g->live_count;
    for (uint32_t i = 0; i < count; i++)
        take(g, size);
    for (size_t i = first + count; i-- > first;)
        if (i % SURVIVES_ONE_IN != 0)
            give(g, i);
    give_down_to(g, count / 4);
}

/* The heap grows at every step while many small objects lie free, which invites a sweep each time.
 */
static void creeping(struct generator *g) {
    uint32_t count = at_most(g->ops / 8 + 1, MAX_SMALL_BLOCKS / 2), size = 16 * pick(g, 1, 4);
    for (uint32_t i = 0; i < 2 * count; i++)
        take(g, size);
    for (size_t i = 2 * (size_t)count; i > 0; i -= 2)
        give(g, i - 1);
    for (uint32_t i = 0; i < count; i++) {
        take(g, size);
        give(g, g->live_count - 1);
        take(g, pick(g, 600, 900));
    }
    give_down_to(g, 0);
}

const struct pattern PATTERNS[] = {
    {"coalesce", coalesce, 9000, "frees a block's pieces in any order, then asks for the whole"},
    {"alternate", alternate, 9000,
     "small and large in turn; frees the large, then asks for larger"},
    {"alternate-small", alternate_small, 12000, "the same with sizes at which headers weigh"},
    {"realloc-grow", realloc_grow, 6000, "one block grows in small steps among short-lived ones"},
    {"realloc-vectors", realloc_vectors, 8000, "many arrays, each growing by half at a time"},
    {"realloc-shrink", realloc_shrink, 6000, "buffers that are cut down to fit and then kept"},
    {"random", random_sizes, 5000,
     "uniform sizes up to 16 KB with random lifetimes: the fit policy"},
    {"power-law", power_law, 16000, "mostly small sizes and a few large ones, as in real programs"},
    {"phases", phases, 16000, "one size after another, with a few survivors of each"},
    {"small-nodes", small_nodes, 20000, "nodes and short strings: overhead per block, and speed"},
    {"stack", stack_like, 10000, "last in, first out, as in a recursive program"},
    {"near-miss", near_miss, 10000, "a stress test: many holes that are just too small"},
    {"survivors", survivors, 20000, "a stress test: one live object in each slab"},
    {"creeping", creeping, 10000, "a stress test: steady growth while small objects lie free"},
    {NULL, NULL, 0, NULL},
};

const struct pattern *find_pattern(const char *name) {
    for (const struct pattern *pattern = PATTERNS; pattern->name; pattern++)
        if (same(pattern->name, name))
            return pattern;
    return NULL;
}

void generate(const struct pattern *pattern, uint32_t ops, uint64_t seed, request_fn *emit_request,
              void *context) {
    struct generator g = {
        emit_request, context, hash_string(0, pattern->name) + seed, ops, 0, 0, NULL, 0, 0};
    while (has_budget(&g))
        pattern->play(&g);
    give_down_to(&g, 0);
    free(g.live);
}
