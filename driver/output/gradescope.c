/* Gradescope's results.json. The score at the top is the one that counts; each trace is a test
 * without points of its own, since the formula does not add up by trace. */
#include "driver/base/outputs.h"
#include "driver/base/quote.h"
#include "driver/output/output.h"

#include <math.h>

#define DISPLAY                                                                                    \
    "\"visibility\": \"visible\", \"stdout_visibility\": \"hidden\",\n \"output_format\": "        \
    "\"text\", \"output\": "

static bool is_our_result(FILE *file) {
    return opens_with_mark(file, DISPLAY);
}

void begin_gradescope(const char *path) {
    expect_replaceable(path, "a result for Gradescope", is_our_result);
    replace_file(path, "{" DISPLAY "\"The autograder did not finish; please tell the staff.\"}\n");
}

static void print_test(FILE *out, const struct trial *trial, const struct trace *trace,
                       const struct result *result) {
    const char *text =
        result->valid
            ? format("utilization %s (bound %s), speed vs libc %s", percent(result->utilization, 1),
                     percent(result->bound, 1), ratio_text(result_vs_libc(result), result->spread))
            : without_staff_paths(trial, failure_text(trace, &result->fault));
    fprintf(out,
            "  {\"name\": %s, \"score\": 0, \"max_score\": 0, \"status\": \"%s\", \"output\": %s, "
            "\"output_format\": \"text\"}",
            quote_json(base_name(trace->name)), result->valid ? "passed" : "failed",
            quote_json(text));
}

static double or_zero(const struct score *score, double value) {
    return score->errors || !isfinite(value) ? 0 : value;
}

void write_gradescope(const char *path, const struct trial *trial, const char *feedback) {
    const struct score *score = &trial->score;
    struct text text;
    FILE *out = text_open(&text);
    fprintf(out, "{\"score\": %.1f, " DISPLAY "%s,\n \"tests\": [\n", score->mark,
            quote_json(feedback));
    for (size_t i = 0; i < trial->suite.count; i++) {
        print_test(out, trial, &trial->suite.traces[i], &trial->results[i]);
        fputs(i + 1 < trial->suite.count ? ",\n" : "],\n", out);
    }
    fprintf(out,
            " \"leaderboard\": [{\"name\": \"Score\", \"value\": %.1f}, {\"name\": \"Utilization "
            "(%%)\", \"value\": %.2f},\n"
            "  {\"name\": \"Speed vs libc\", \"value\": %.2f}]}\n",
            score->mark, or_zero(score, 100 * score->utilization), or_zero(score, score->vs_libc));
    replace_file(path, text_close(&text));
}
