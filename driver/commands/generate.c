/* mdriver generate PATTERN: a synthetic trace. */
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/commands/verb.h"
#include "driver/trace/patterns.h"
#include "driver/trace/write.h"

static void print_patterns(void) {
    puts("\nPatterns:");
    for (const struct pattern *pattern = PATTERNS; pattern->name; pattern++)
        printf("  %-21s %s\n", pattern->name, pattern->description);
}

static const struct pattern *chosen_pattern(const struct strings *words) {
    struct strings names = {0};
    for (const struct pattern *pattern = PATTERNS; pattern->name; pattern++)
        add_string(&names, pattern->name);
    if (words->count != 1)
        fatal("generate takes one pattern, out of: %s", joined(&names, " "));
    return &PATTERNS[choose("pattern", words->items[0], &names)];
}

static int command_generate(const struct options *options) {
    const struct pattern *pattern = chosen_pattern(&options->words);
    bool to_file = options->output && !same(options->output, "-");
    if (to_file)
        expect_trace_replaceable(options->output, GENERATED);
    FILE *out = to_file ? draft_open(options->output) : stdout;
    struct trace_writer writer = writer_open(GENERATED);
    generate(pattern, options->ops ? (uint32_t)options->ops : pattern->usual_ops,
             options->seed.given ? options->seed.value : BUNDLED_SEED, writer_add, &writer);
    writer_close(&writer, out);
    if (to_file)
        draft_publish(out);
    return EXIT_OK;
}

const struct verb GENERATE_VERB = {"generate",
                                   command_generate,
                                   "PATTERN -o FILE",
                                   "write a synthetic trace",
                                   "power-law --ops 100000 --seed 7 -o big.rep",
                                   "o seed ops",
                                   print_patterns};
