/* A report in the making. Each picture is a data file, a line in draw.gp that hands it to one of
 * the scripts, and a figure on the page.
 *
 *   page.c      the folder, the page and draw.gp
 *   overview.c  the pictures of all allocators on all traces
 *   detail.c    the pictures of one trace
 *   heap_map.c  address against time */
#ifndef DRIVER_REPORT_REPORT_H
#define DRIVER_REPORT_REPORT_H

#include "driver/blocks/layout.h"

#define PAGE_MARK "<meta name=\"generator\" content=\"mdriver\">"

struct report {
    const struct lab *lab;
    const char *folder;
    bool is_png;
    FILE *page, *script;
    struct text page_text, script_text;
    struct strings *pictures; /* their files' names */
};

void report_open(struct report *report, const struct lab *lab, const char *folder, bool is_png);
void report_close(struct report *report);

/* A name that is safe as a file's, and in a page or a script: "07-realloc-grow". */
const char *stem_of(size_t index, const char *name);

/* data/STEM.tsv, with `heading` as its first line. */
FILE *data_open(struct text *text, const char *heading);
void data_close(const struct report *report, const char *stem, struct text *text);
const char *data_number(double value);

/* `settings` is gnuplot that sets the script's own variables. */
struct picture {
    const char *stem, *script, *settings, *caption;
    bool is_always_png;
};
void add_picture(const struct report *report, struct picture picture);

/* For the first allocator: the first trace that it fails, or else the one that loses most
 * utilization. */
size_t costliest_trace(const struct lab *lab);
void write_advice(const struct report *report, struct strings advice);

/* `advice` is for the costliest trace. */
void report_overview(const struct report *report, struct strings advice);

/* Returns the advice for the first allocator. */
struct strings report_trace(const struct report *report, size_t trace_index);

/* Writes data/STEM.bin, and returns the settings for heap-map.gp. */
const char *write_heap_map(const struct report *report, const char *stem, struct layout *layout);

#endif
