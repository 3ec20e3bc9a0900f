#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/quote.h"
#include "driver/output/output.h"
#include "driver/report/report.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_STEM = 40, LONGEST_LABEL = 36 };

static const char PAGE_START[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" PAGE_MARK "\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Allocator report</title>\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 "
    "1em; color: #222; background: #fff }\n"
    "h2 { margin-top: 2em; border-bottom: 1px solid #ccc; overflow-wrap: anywhere }\n"
    "table { border-collapse: collapse; display: block; overflow-x: auto } tr { border-bottom: 1px "
    "solid #e4e4e4 }\n"
    "th, td { padding: .2em .8em; text-align: right } th:first-child, td:first-child { text-align: "
    "left }\n"
    "figure { margin: 1.5em 0 } img { max-width: 100% } figcaption { color: #555; font-size: 90% "
    "}\n"
    "details details { margin-left: 1em } .fault { color: #a00 } summary { cursor: "
    "pointer; font-weight: 600; margin: .4em 0 }\n"
    "</style>\n</head>\n<body>\n<h1>Allocator report</h1>\n";

static void save(const struct report *report, const char *name, struct text *text) {
    text_close(text);
    write_in_folder(report->folder, name, text->bytes, text->length);
    free(text->bytes);
}

const char *stem_of(size_t index, const char *name) {
    char *stem = format("%02zu-%.*s", index + 1, LONGEST_STEM, name);
    if (ends_with(stem, ".rep"))
        stem[strlen(stem) - strlen(".rep")] = '\0';
    for (char *at = stem; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '-';
    return stem;
}

FILE *data_open(struct text *text, const char *heading) {
    fprintf(text_open(text), "# %s\n", heading);
    return text->stream;
}

void data_close(const struct report *report, const char *stem, struct text *text) {
    save(report, format("data/%s.tsv", stem), text);
}

const char *data_number(double value) {
    return isfinite(value) ? json_number(value) : "NaN";
}

void add_picture(const struct report *report, struct picture picture) {
    const char *file =
        format("%s.%s", picture.stem, report->is_png || picture.is_always_png ? "png" : "svg");
    expect_ours_to_write(report->folder, file);
    add_string(report->pictures, file);
    fprintf(report->script, "stem = '%s'; picture = into . '%s'; %s\nload 'scripts/%s.gp'\n",
            picture.stem, file, picture.settings, picture.script);
    fprintf(report->page,
            "<figure><img src=\"%s\" alt=\"%s\" "
            "loading=\"lazy\">\n<figcaption>%s</figcaption></figure>\n",
            file, quote_html(picture.caption), quote_html(picture.caption));
}

/* A long path would leave no room for the plot. Its end tells it from the others. */
static const char *label_of(const char *name) {
    size_t length = strlen(name);
    return quote_gnuplot(length > LONGEST_LABEL ? format("...%s", name + length - LONGEST_LABEL)
                                                : name);
}

/* Users' names reach gnuplot here and nowhere else. */
static void write_names(const struct report *report) {
    const struct lab *lab = report->lab;
    FILE *out = report->script;
    fputs("# To draw everything again, run `gnuplot draw.gp` in this folder. The look is in "
          "scripts/.\nset encoding utf8\nif (!exists('into')) { into = '' }\n",
          out);
    fprintf(out, "allocators = %zu; array allocator[allocators]\n", lab->count);
    for (size_t i = 0; i < lab->count; i++)
        fprintf(out, "allocator[%zu] = %s\n", i + 1, label_of(lab->trials[i].allocator.name));
    fprintf(out, "traces = %zu; array trace[traces]\n", lab->suite.count);
    for (size_t i = 0; i < lab->suite.count; i++)
        fprintf(out, "trace[%zu] = %s\n", i + 1, label_of(lab->suite.traces[i].name));
}

void report_open(struct report *report, const struct lab *lab, const char *folder, bool is_png) {
    *report = (struct report){lab, folder, is_png, .pictures = allocate(1, sizeof(struct strings))};
    struct text json;
    print_json(text_open(&json), lab);
    save(report, "data/results.json", &json);
    report->page = text_open(&report->page_text);
    report->script = text_open(&report->script_text);
    fputs(PAGE_START, report->page);
    write_names(report);
}

void report_close(struct report *report) {
    fputs("<p>The numbers are in <a href=\"data/results.json\">data/results.json</a> and the files "
          "beside it. To restyle a "
          "picture, edit its script in <code>scripts/</code> and run <code>gnuplot draw.gp</code> "
          "in this folder.</p>\n</body>\n</html>\n",
          report->page);
    fputs("unset output\n", report->script);
    save(report, "draw.gp", &report->script_text);
    save(report, "index.html", &report->page_text);
}
