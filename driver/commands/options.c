#include "driver/commands/options.h"

#include "driver/base/message.h"
#include "driver/base/quote.h"
#include "driver/compile/adapter.h"
#include "driver/trace/trace.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum kind {
    FLAG,
    TEXT,
    COUNT,
    NUMBER,
    SIZE,
    FRACTION,
    RANGE,
    SPEED,
    COURSE,
    FUNCTIONS,
    SPEED_BY,
    TRACE,
    FOLDER,
    CHECKED_TRACE,
    LEVEL,
    MORE_VERBOSE
};
enum { FIRST_LONG_CODE = 256 };

/* These go into the `mdriver debug` command after a failure. */
static const char REPLAYED[] = BUILD_OPTIONS " scale seed globals-limit ";

struct row {
    const char *name; /* one letter for a short option */
    const char *argument;
    enum kind kind;
    size_t field;
    const char *help;
    double least, most;
};

#define AT(field) offsetof(struct options, field)
#define RULE(field) AT(settings.changes.field)

/* clang-format off */
static const struct row ROWS[] = {
    {"o", "PATH", TEXT, AT(output), "where to write"},
    {"all", NULL, FLAG, AT(all), "every reference allocator, and libc"},
    {"list", NULL, FLAG, AT(list), "list the allocators and the bundled traces"},
    {"f", "FILE", TRACE, 0, "use this trace"},
    {"t", "DIR", FOLDER, 0, "use the traces in this folder: in a handout, those of its list"},
    {"giant", NULL, FLAG, AT(giant), "in a handout, check its giant traces too"},
    {"v", NULL, LEVEL, 0, "print the table; -v N sets the level, from 0 to 3"},
    {"V", NULL, MORE_VERBOSE, 0, "say more: the table, each step and the formula, or all of debug's evidence"},
    {"l", NULL, FLAG, AT(with_libc), "print a table for libc first"},
    {"json", NULL, FLAG, AT(json), "print one JSON document and nothing else"},
    {"csv", NULL, FLAG, AT(csv), "print CSV and nothing else"},
    {"baseline", "FILE", TEXT, AT(baseline), "compare with a saved --json result"},
    {"png", NULL, FLAG, AT(png), "draw PNG in place of SVG"},
    {"strict", NULL, FLAG, AT(strict), "give exit status 1 for hazards and remarks too"},
    {"dump", "LINE", COUNT, AT(dump), "print the heap after this line of the trace", 1, UINT32_MAX},
    {"from", "LINE", COUNT, AT(from), "start at this line of the trace", 1, UINT32_MAX},
    {"to", "LINE", COUNT, AT(to), "end with this line of the trace", 1, UINT32_MAX},
    {"course", "NAME", COURSE, RULE(course), "whose rules apply, such as classic or cmu2016; mdriver --list names all"},
    {"align", "8|16", COUNT, RULE(alignment), "the alignment of payloads", 8, 16},
    {"bits", "32|64", COUNT, AT(settings.bits), "the width of pointers", 32, 64},
    {"heap-limit", "SIZE", SIZE, RULE(heap_limit), "the most that the heap may grow to, such as 20M", 1, 0x1p40},
    {"cflags", "FLAGS", TEXT, AT(settings.cflags), "more flags for the compiler, which $CC names"},
    {"functions", "LIST", FUNCTIONS, AT(settings.interface), "the file's own names for MALLOC,FREE[,REALLOC,CALLOC,INIT]"},
    {"scale", "F", FRACTION, AT(scale), "multiply every size by F", 1e-6, 1e6},
    {"seed", "S", NUMBER, AT(seed), "make the synthetic traces afresh from this seed", 0, 0x1p64},
    {"ops", "N", COUNT, AT(ops), "how many requests to write", 1, MAX_OPS},
    {"process", "NAME|N", TEXT, AT(process), "record the first process of this name, or the Nth to start"},
    {"time", "MS", COUNT, AT(settings.time_ms), "milliseconds of timing for each trace", 1, 600000},
    {"log", "FILE", TEXT, AT(log), "keep all that the allocator prints"},
    {"restart-every", "N", COUNT, AT(settings.restart_period), "kill the runner every N ops and resume its heap", 1, MAX_OPS},
    {"util-weight", "W", FRACTION, RULE(util_weight), "the share of the score that utilization has, 0 to 1", 0, 1},
    {"util-range", "LO:HI", RANGE, RULE(util_range), "no points at LO and all at HI, such as 0.55:0.74", 0, 1},
    {"speed-range", "LO:HI", RANGE, RULE(speed_range), "the same in Kops/s, or as 0.2x:0.5x of libc", 0, 1e9},
    {"reference-speed", "R", SPEED, RULE(reference), "that of the course's reference program: Kops/s, or as 0.4x of libc", 1e-6, 1e9},
    {"checkpoint-speed", "R", SPEED, RULE(checkpoint_reference), "the same for the checkpoint", 1e-6, 1e9},
    {"speed-by", "HOW", SPEED_BY, RULE(speed_by), "libc (the ratio to it, and the default), clock or accesses (to the heap)"},
    {"globals-limit", "SIZE", SIZE, RULE(globals_limit), "the most global data that is allowed", 1, 0x1p40},
    {"gradescope", "FILE", TEXT, AT(gradescope), "write Gradescope's results.json"},
    {"autolab", NULL, FLAG, AT(for_autolab), "confine the file as grade does, and end with Autolab's JSON"},
    {"A", NULL, FLAG, AT(autolab), "end with the line that the course's Autolab reads"},
    {"g", NULL, FLAG, AT(grader_lines), "end with the correct: and perfidx: lines"},
    {"a", NULL, FLAG, AT(skip_team), "do not print the team"},
    {"c", "FILE", CHECKED_TRACE, 0, "only check this trace"},
    {"s", "SECS", NUMBER, AT(timeout), "give an allocator this much CPU time in all; 0 for no limit", 0, 1e6},
    {"d", "N", NUMBER, AT(debug_level), "0 skips the payload checks, 1 is usual, 2 is -D", 0, 2},
    {"D", NULL, FLAG, AT(call_checker), "call the allocator's checker after every request"},
    {"q", NULL, FLAG, AT(quiet), "do not call CS107's validate_heap"},
    {"T", NULL, FLAG, AT(tabs), "separate the table with tabs"},
    {"C", NULL, FLAG, RULE(at_checkpoint), "score by the course's checkpoint"},
    {"p", NULL, FLAG, RULE(at_checkpoint), "the same as -C"},
    {"h", NULL, FLAG, AT(help), NULL},
    {"help", NULL, FLAG, AT(help), "print this"},
    {"version", NULL, FLAG, AT(version), "print the version"},
};
/* clang-format on */

enum { ROW_COUNT = sizeof ROWS / sizeof *ROWS };

static const char *spelling(const struct row *row) {
    return format("%s%s", row->name[1] ? "--" : "-", row->name);
}

static bool is_among(const struct row *row, const char *names) {
    return strstr(format(" %s h help ", names), format(" %s ", row->name)) != NULL;
}

void print_options(const char *accepted) {
    for (const struct row *row = ROWS; row < ROWS + ROW_COUNT; row++)
        if (is_among(row, accepted) && row->help)
            printf("  %-21s %s\n",
                   format("%s %s", spelling(row), row->argument ? row->argument : ""), row->help);
}

/* ---- Values ---- */

_Noreturn static void reject(const struct row *row, const char *value, const char *wanted) {
    fatal("%s takes %s, not '%s'", spelling(row), wanted, value);
}

static uint64_t parse_number(const struct row *row, const char *value) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    bool is_choice = strchr(row->argument, '|') != NULL;
    bool in_range = is_choice ? (double)number == row->least || (double)number == row->most
                              : (double)number >= row->least && (double)number <= row->most;
    if (!isdigit((unsigned char)*value) || *end || errno || !in_range)
        reject(row, value,
               format(is_choice ? "%.0f or %.0f" : "a whole number from %.0f to %.0f", row->least,
                      row->most));
    return number;
}

static uint64_t parse_size(const struct row *row, const char *value) {
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(value, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        end += 1 + (end[1] == 'i');
    }
    end += *end == 'B' || *end == 'b';
    if (!isdigit((unsigned char)*value) || *end || size < row->least || size > row->most)
        reject(row, value, "a size of up to 1T, such as 4096, 64K or 20M");
    return (uint64_t)size;
}

static double parse_fraction(const struct row *row, const char *value) {
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= row->least && number <= row->most))
        reject(row, value, format("a number from %g to %g", row->least, row->most));
    return number;
}

static struct range parse_range(const struct row *row, const char *value) {
    /* "0x:1x" must not be read as hexadecimal, so the two halves are cut apart first. */
    char *low = format("%.*s", (int)strcspn(value, "x:"), value), *low_end, *end = NULL;
    const char *colon = strchr(value, ':');
    struct range range = {.given = true, .low = strtod(low, &low_end)};
    if (colon)
        range.high = strtod(colon + 1, &end);
    range.is_relative = end && *end == 'x' && row->most > 1;
    if (!end || end[range.is_relative] || (value[strlen(low)] == 'x' && !range.is_relative) ||
        low_end == low || *low_end ||
        !(range.low >= row->least && range.low < range.high && range.high <= row->most))
        reject(row, value, format("LO:HI with %g <= LO < HI <= %g", row->least, row->most));
    return range;
}

/* In the classic driver -v stands alone, and in CMU's it takes a level. */
static void parse_level(struct options *options, int argc, char **argv) {
    options->verbosity += options->verbosity == 0;
    const char *next = optind < argc ? argv[optind] : "";
    if (isdigit((unsigned char)next[0]) && !next[1] && ends_with(argv[optind - 1], "v")) {
        options->verbosity = (unsigned)(*argv[optind++] - '0');
        options->silent = options->verbosity == 0;
    }
}

static void store(struct options *options, const struct row *row, const char *value) {
    void *field = (char *)options + row->field;
    if (row->kind == FLAG) {
        *(bool *)field = true;
    } else if (row->kind == TEXT) {
        *(const char **)field = value;
    } else if (row->kind == COUNT || row->kind == SIZE) {
        *(uint64_t *)field = (row->kind == SIZE ? parse_size : parse_number)(row, value);
    } else if (row->kind == NUMBER) {
        *(struct number *)field = (struct number){true, parse_number(row, value)};
    } else if (row->kind == COURSE) {
        *(const struct course **)field = find_course(value);
    } else if (row->kind == FUNCTIONS) {
        *(const struct interface **)field = interface_named(value);
    } else if (row->kind == SPEED_BY) {
        struct strings ways = {0};
        add_words(&ways, "libc clock accesses");
        *(enum speed_by *)field = (enum speed_by)choose("--speed-by", value, &ways);
    } else if (row->kind == FRACTION) {
        *(struct fraction *)field = (struct fraction){true, parse_fraction(row, value)};
    } else if (row->kind == RANGE) {
        *(struct range *)field = parse_range(row, value);
    } else if (row->kind == SPEED) {
        bool is_relative = ends_with(value, "x");
        *(struct speed *)field = (struct speed){
            parse_fraction(row, format("%.*s", (int)strlen(value) - is_relative, value)),
            is_relative};
    } else if (row->kind == MORE_VERBOSE) {
        options->verbosity = 2;
    } else {
        add_string(row->kind == FOLDER ? &options->folders : &options->traces, value);
        options->check_only |= row->kind == CHECKED_TRACE;
    }
    if (row->field != AT(output))
        add_string(&options->given, format("%s=%s", row->name, row->argument ? value : ""));
    if (row->argument && is_among(row, REPLAYED))
        add_string(&options->settings.replay, format("%s=%s", spelling(row), quote_shell(value)));
}

/* ---- getopt ---- */

/* The leading '-' keeps the words in order, and the digits are for -v2. */
static const char *describe_rows(struct option *longs) {
    const char *shorts = "-:0123";
    for (int i = 0; i < ROW_COUNT; i++) {
        const struct row *row = &ROWS[i];
        if (row->name[1])
            *longs++ = (struct option){row->name, row->argument != NULL, NULL, FIRST_LONG_CODE + i};
        else
            shorts = format("%s%s%s", shorts, row->name, row->argument ? ":" : "");
    }
    return shorts;
}

static const struct row *row_of(int code) {
    for (int i = 0; i < ROW_COUNT; i++)
        if (code == (ROWS[i].name[1] ? FIRST_LONG_CODE + i : ROWS[i].name[0]))
            return &ROWS[i];
    return NULL;
}

_Noreturn static void reject_unknown(const char *word, const char *accepted, const char *name) {
    struct strings known = {0};
    for (const struct row *row = ROWS; row < ROWS + ROW_COUNT; row++)
        if (is_among(row, accepted) && row->name[1])
            add_string(&known, spelling(row));
    const char *hint = suggestion(format("%.*s", (int)strcspn(word, "="), word), &known);
    fatal("%s is not an option of `%s`%s", word, name, *hint ? hint : "; --help lists them");
}

struct options parse_options(int argc, char **argv, const char *accepted, const char *name) {
    struct options options = {0};
    struct option longs[ROW_COUNT + 1] = {{0}};
    const char *shorts = describe_rows(longs);
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        const struct row *row = row_of(code);
        if (code == 1) {
            add_string(&options.words, optarg);
        } else if (code >= '0' && code <= '3') {
            options.verbosity = (unsigned)(code - '0');
            options.silent = code == '0';
        } else if (code == ':') {
            fatal("%s needs a value", argv[optind - 1]);
        } else if (!row) {
            reject_unknown(optopt && optopt < FIRST_LONG_CODE ? format("-%c", optopt)
                                                              : argv[optind - 1],
                           accepted, name);
        } else if (!is_among(row, accepted)) {
            reject_unknown(spelling(row), accepted, name);
        } else if (row->kind == LEVEL) {
            parse_level(&options, argc, argv);
        } else {
            store(&options, row, optarg);
        }
    }
    while (optind < argc)
        add_string(&options.program, argv[optind++]);
    return options;
}
