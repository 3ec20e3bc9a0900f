/* Every form in which results are written. */
#ifndef DRIVER_OUTPUT_OUTPUT_H
#define DRIVER_OUTPUT_OUTPUT_H

#include "driver/run/trial.h"

/* figures.c: a figure that may not exist */
const char *figure(double value, int decimals, const char *unit, const char *missing);
const char *percent(double share, int decimals); /* n/a if it does not */
const char *ratio_text(double ratio, double spread);

/* hints.c */
const char *program_word(void); /* how the user can start this program */
const char *command_on_trial(const char *verb, const struct trial *trial, const char *trace_path);
const char *debug_command(const struct trial *trial,
                          const struct trace *trace); /* which may be NULL */
const char *without_staff_paths(const struct trial *trial, const char *text);

/* remarks.c: what surrounds the tables */
void print_heading(FILE *out, const struct trial *trial);
void print_team(FILE *out, const struct allocator *allocator);
void print_failures(FILE *out, const struct trial *trial);
void print_allocator_output(const struct trial *trial);
const char *failure_text(const struct trace *trace, const struct finding *fault);
const char *about_thresholds(const struct trial *trial); /* NULL if they fit the traces */
/* hazards.c: what is wrong or odd in a file that its course accepts. Each goes after the file's
 * name. */
struct strings remarks_on(const struct trial *trial);
uint64_t globals_limit_of(const struct trial *trial);

/* table.c: one allocator, in its course's layout */
void print_table(FILE *out, const struct trial *trial);
void print_for_trace(FILE *out, const char *template, const struct trial *trial, size_t index);
void print_tabbed_table(FILE *out, const struct trial *trial);

/* summary.c: the lines after the table, which scripts read */
void print_speed(FILE *out, const struct trial *trial);
void print_formula(FILE *out, const struct trial *trial);
void print_summary(FILE *out, const struct trial *trial);
void print_for_score(FILE *out, const char *template, const struct trial *trial);

/* comparison.c: several allocators side by side */
void print_comparison(const struct lab *lab);
void print_footprints(const struct lab *lab); /* if any allocator has memory of its own */
int trace_name_width(const struct suite *suite);

/* data.c */
void print_json(FILE *out, const struct lab *lab);
void print_csv(FILE *out, const struct lab *lab);
const char *json_number(double value);
const char *csv_number(double value);

/* gradescope.c: `feedback` is the text for the student. Until that is written, the file has no
 * score, which Gradescope shows as a failure of the autograder and not as a 0. */
void begin_gradescope(const char *path);
void write_gradescope(const char *path, const struct trial *trial, const char *feedback);

/* baseline.c: a saved --json result */
struct json;
const struct json *read_baseline(const char *path);
void print_changes(FILE *out, const struct lab *lab, const struct json *baseline);

#endif
