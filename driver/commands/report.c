/* mdriver report [ALLOCATOR...] [TRACE...] -o DIR: plots, their data and scripts, and a page. */
#include "driver/report/report.h"
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/outputs.h"
#include "driver/base/process.h"
#include "driver/commands/setup.h"
#include "driver/output/output.h"

#include <string.h>

enum { GNUPLOT_OUTPUT = 2000 };

/* Release 1.0.0 kept no list of its files. This is its overhead.gp, which gnuplot 6 rejects. */
static const uint64_t RELEASED_OVERHEAD_SCRIPT = 0x3d7ed789f805e292;

/* A script that the student has restyled stays as it is, and is used. */
static void copy_scripts(const char *folder) {
    struct strings names = list_folder(home_path("scripts"));
    for (size_t i = 0; i < names.count; i++) {
        if (!ends_with(names.items[i], ".gp"))
            continue;
        const char *name = format("scripts/%s", names.items[i]),
                   *copy = format("%s/%s", folder, name);
        const char *ours = read_needed_file(home_path(name)), *theirs = read_file(copy, NULL);
        if (theirs && (same(ours, theirs) || hash_string(0, theirs) == RELEASED_OVERHEAD_SCRIPT))
            remove(copy);
        if (is_ours_to_write(folder, name))
            write_in_folder(folder, name, ours, strlen(ours));
        else
            note("%s differs from ours and was kept; delete it to get ours back", copy);
    }
}

/* The pictures are drawn apart, so that the old ones stay if gnuplot fails. */
static void draw(const char *folder, const struct strings *pictures) {
    const char *scratch = scratch_open(folder);
    struct command command = {.folder = folder};
    add_words(&command.argv, format("gnuplot -d -e \"into = '%s/'\" draw.gp", base_name(scratch)));
    show_progress("drawing");
    struct captured result = process_capture(&command, GNUPLOT_OUTPUT);
    clear_progress();
    if (result.missing)
        fatal("the data is in %s, but drawing it needs gnuplot: install gnuplot-nox (Debian, "
              "Ubuntu) or gnuplot, "
              "and run `gnuplot draw.gp` there",
              folder);
    fputs(printable_lines(result.output), stderr);
    if (!result.ok)
        fatal("gnuplot failed on %s/draw.gp", folder);
    for (size_t i = 0; i < pictures->count; i++)
        move_into_folder(folder, pictures->items[i], format("%s/%s", scratch, pictures->items[i]));
    scratch_close();
}

/* The costliest trace is examined first, since the overview above it opens with its advice. */
static void write_sections(const struct report *report) {
    size_t costliest = costliest_trace(report->lab);
    struct text section;
    struct report aside = *report;
    aside.page = text_open(&section);
    report_overview(report, report_trace(&aside, costliest));
    fputs(text_close(&section), report->page);
    for (size_t i = 0; i < report->lab->suite.count; i++)
        if (i != costliest)
            report_trace(report, i);
}

static int command_report(const struct options *options) {
    const char *folder = options->output ? options->output : "report";
    struct lab lab = open_lab(options, settings_from(options, USUAL_TIME_MS));
    open_output_folder(folder, "index.html", PAGE_MARK, "data");
    int status = evaluate_all(&lab);
    print_build_logs(&lab, true);
    for (size_t i = 0; i < lab.count; i++)
        print_failures(stdout, &lab.trials[i]);

    struct report report;
    report_open(&report, &lab, folder, options->png);
    write_sections(&report);
    report_close(&report);
    copy_scripts(folder);
    draw(folder, report.pictures);
    printf("Wrote %s/index.html\n", printable(folder));
    return status;
}

const struct verb REPORT_VERB = {"report",
                                 command_report,
                                 "[ALLOCATOR...] [TRACE...] -o DIR",
                                 "draw plots and write DIR/index.html",
                                 "explicit segregated -o report",
                                 MARK_OPTIONS "o all png time"};
