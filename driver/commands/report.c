/* mdriver report [ALLOCATOR...] [TRACE...] -o DIR: plots, their data and scripts, and a page. */
#include "driver/report/report.h"
#include "driver/base/files.h"
#include "driver/base/message.h"
#include "driver/base/process.h"
#include "driver/commands/commands.h"
#include "driver/output/output.h"
#include "driver/run/evaluate.h"

#include <string.h>

enum { GNUPLOT_OUTPUT = 2000 };

/* Only a folder that we made is written into again, since a page of someone's own would be lost. */
static void prepare_folder(const char *folder) {
    const char *page = read_file(format("%s/index.html", folder), NULL);
    if (page && !strstr(page, PAGE_MARK))
        fatal("%s/index.html is not one of our reports, and would be overwritten; choose another "
              "folder",
              folder);
    make_folders(format("%s/data", folder));
    make_folders(format("%s/scripts", folder));
}

/* A script that the student has restyled stays as it is, and is used. */
static void copy_scripts(const char *folder) {
    struct strings names = list_folder(home_path("scripts"));
    for (size_t i = 0; i < names.count; i++) {
        if (!ends_with(names.items[i], ".gp"))
            continue;
        const char *copy = format("%s/scripts/%s", folder, names.items[i]);
        const char *ours = read_needed_file(home_path(format("scripts/%s", names.items[i]))),
                   *theirs = read_file(copy, NULL);
        if (!theirs)
            write_file(copy, ours);
        else if (!same(ours, theirs))
            note("%s differs from ours and was kept; delete it to get ours back", copy);
    }
}

static void draw(const char *folder) {
    struct command command = {.folder = folder};
    add_words(&command.argv, "gnuplot -d draw.gp");
    show_progress("drawing");
    struct captured result = process_capture(&command, 0, GNUPLOT_OUTPUT);
    clear_progress();
    if (result.missing)
        fatal("the data is in %s, but drawing it needs gnuplot: install gnuplot-nox (Debian, "
              "Ubuntu) or gnuplot, "
              "and run `gnuplot draw.gp` there",
              folder);
    fputs(printable_lines(result.output), stderr);
    if (!result.ok)
        fatal("gnuplot failed on %s/draw.gp", folder);
}

int command_report(const struct options *options) {
    const char *folder = options->output ? options->output : "report";
    struct lab lab = lab_open(options);
    prepare_folder(folder);
    lab.is_timed = true;
    lab_prepare(&lab);
    evaluate_all(&lab);
    lab_print_build_logs(&lab);
    for (size_t i = 0; i < lab.count; i++)
        print_failures(stdout, &lab, &lab.allocators[i]);

    struct report report = report_open(&lab, folder, options->png);
    report_overview(&report);
    for (size_t i = 0; i < lab.suite.count; i++)
        report_trace(&report, i);
    report_close(&report);
    copy_scripts(folder);
    draw(folder);
    printf("Wrote %s/index.html\n", printable(folder));
    return lab_has_failure(&lab) ? EXIT_ALLOCATOR_FAILED : EXIT_OK;
}
