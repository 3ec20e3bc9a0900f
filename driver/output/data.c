/* JSON and CSV. docs/scoring.md lists the keys. */
#include "driver/base/quote.h"
#include "driver/output/output.h"
#include "driver/run/fault.h"

#include <inttypes.h>
#include <math.h>

const char *json_number(double value) {
    return isfinite(value) ? format("%.9g", value) : "null";
}

static const char *json_count(uint64_t value) {
    return value ? format("%" PRIu64, value) : "null";
}

static const char *json_bool(bool value) {
    return value ? "true" : "false";
}

static const char *json_fault(const struct finding *fault) {
    if (!fault->kind)
        return "null";
    return format("{\"kind\": \"%s\", \"message\": %s, \"trace_line\": %s, \"request\": %s, "
                  "\"source_file\": %s, \"source_line\": %s}",
                  fault_name(fault->kind), quote_json(fault->message),
                  json_count(fault->trace_line), quote_json(fault->request),
                  quote_json(fault->source_file), json_count(fault->source_line));
}

static void print_trace(FILE *out, const struct trace *trace, const struct result *result) {
    fprintf(out,
            "   {\"name\": %s, \"valid\": %s, \"ops\": %u, \"peak_payload\": %" PRIu64
            ", \"heap_size\": %s, ",
            quote_json(trace->name), json_bool(result->valid), trace->op_count, trace->peak_payload,
            json_count(result->heap_size));
    fprintf(
        out,
        "\"utilization\": %s, \"bound\": %s, \"seconds\": %s, \"vs_libc\": %s, \"spread\": %s, ",
        json_number(result->utilization), json_number(result->bound), json_number(result->seconds),
        json_number(result_vs_libc(result)), json_number(result->spread));
    fprintf(out, "\"footprint\": %s, ", json_count(result->footprint));
    if (result->accesses)
        fprintf(out, "\"accesses\": %" PRIu64 ", ", result->accesses);
    if (result->restarts)
        fprintf(out, "\"restarts\": %" PRIu64 ", ", result->restarts);
    fprintf(out, "\"scores_utilization\": %s, \"scores_speed\": %s, \"fault\": %s}",
            json_bool(trace->scores_space), json_bool(trace->scores_speed),
            json_fault(&result->fault));
}

static void print_findings(FILE *out, const struct findings *findings) {
    fputs("  \"findings\": [", out);
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        fprintf(out,
                "%s\n   {\"severity\": \"%s\", \"message\": %s, \"function\": %s, \"source_file\": "
                "%s, \"source_line\": %s}",
                i ? "," : "", severity_name(finding->severity), quote_json(finding->message),
                quote_json(finding->function), quote_json(finding->source_file),
                json_count(finding->source_line));
    }
    fputs("],\n", out);
}

static void print_allocator(FILE *out, const struct trial *trial) {
    const struct score *score = &trial->score;
    double if_valid = score->errors ? NAN : 1;
    bool has_mark = score->errors || (isfinite(score->utilization) && trial->settings->time_ms);
    fprintf(out, " {\"name\": %s, \"valid\": %s, \"bits\": %u, \"alignment\": %u,\n",
            quote_json(trial->allocator.name), json_bool(!score->errors),
            trial->allocator.recipe.bits, trial->rules.alignment);
    fprintf(out,
            "  \"utilization\": %s, \"bound\": %s, \"ops_per_second\": %s, \"vs_libc\": %s, "
            "\"spread\": %s, \"score\": %s,\n",
            json_number(if_valid * score->utilization), json_number(if_valid * score->bound),
            json_number(if_valid * 1000 * score->kops), json_number(if_valid * score->vs_libc),
            json_number(if_valid * score->spread), json_number(has_mark ? score->mark : NAN));
    if (trial->findings)
        print_findings(out, trial->findings);
    if (trial->steps)
        fprintf(out, "  \"steps\": [%s],\n", trial->steps);
    fputs("  \"traces\": [\n", out);
    for (size_t i = 0; i < trial->suite.count; i++) {
        print_trace(out, &trial->suite.traces[i], &trial->results[i]);
        fputs(i + 1 < trial->suite.count ? ",\n" : "", out);
    }
    fputs("]}", out);
}

void print_json(FILE *out, const struct lab *lab) {
    fprintf(out, "{\"version\": 1, \"course\": %s, \"allocators\": [\n",
            quote_json(lab->trials->rules.course.name));
    for (size_t i = 0; i < lab->count; i++) {
        print_allocator(out, &lab->trials[i]);
        fputs(i + 1 < lab->count ? ",\n" : "", out);
    }
    fputs("]}\n", out);
}

const char *csv_number(double value) {
    return isfinite(value) ? json_number(value) : "";
}

void print_csv(FILE *out, const struct lab *lab) {
    fputs("allocator,trace,valid,ops,peak_payload,heap_size,utilization,bound,seconds,vs_libc,"
          "spread,scored,fault\n",
          out);
    for (const struct trial *trial = lab->trials; trial < lab->trials + lab->count; trial++) {
        for (size_t i = 0; i < lab->suite.count; i++) {
            const struct trace *trace = &lab->suite.traces[i];
            const struct result *result = &trial->results[i];
            fprintf(out, "%s,%s,%s,%u,%" PRIu64 ",%s,%s,%s,%s,%s,%s,%s,%s\n",
                    quote_csv(trial->allocator.name), quote_csv(trace->name),
                    json_bool(result->valid), trace->op_count, trace->peak_payload,
                    result->heap_size ? json_count(result->heap_size) : "",
                    csv_number(result->utilization), csv_number(result->bound),
                    csv_number(result->seconds), csv_number(result_vs_libc(result)),
                    csv_number(result->spread),
                    json_bool(trace->scores_space || trace->scores_speed),
                    result->valid ? "" : quote_csv(failure_text(trace, &result->fault)));
        }
    }
}
