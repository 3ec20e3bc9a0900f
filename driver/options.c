#include "driver/options.h"

#include "driver/base/message.h"
#include "driver/base/quote.h"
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
    NUMBER,
    SIZE,
    FRACTION,
    RANGE,
    SPEED,
    TRACE,
    CHECKED_TRACE,
    LEVEL,
    MORE_VERBOSE
};

enum {
    FOR_TRACES = FOR_SCORE | FOR_DEBUG | FOR_EXPLAIN | FOR_REPORT | FOR_GRADE,
    FOR_BUILDS = FOR_TRACES | FOR_OVERHEAD,
    FOR_MANY = FOR_SCORE | FOR_EXPLAIN | FOR_REPORT | FOR_OVERHEAD,
    FOR_MARKS = FOR_SCORE | FOR_GRADE | FOR_REPORT | FOR_EXPLAIN,
    FOR_ALL = (FOR_GRADE << 1) - 1,
    REPLAYED = FOR_GRADE << 1, /* goes into the `mdriver debug` command after a failure */
    FIRST_LONG_CODE = 256,
};

struct row {
    const char *name; /* one letter for a short option */
    const char *argument;
    enum kind kind;
    size_t field;
    unsigned commands;
    const char *help;
    double least, most;
};

#define AT(field) offsetof(struct options, field)

/* clang-format off */
static const struct row ROWS[] = {
    {"o", "PATH", TEXT, AT(output), FOR_REPORT | FOR_GENERATE | FOR_RECORD | FOR_GRADE | FOR_DEBUG, "where to write", 0, 0},
    {"all", NULL, FLAG, AT(all), FOR_MANY, "every reference allocator, and libc", 0, 0},
    {"list", NULL, FLAG, AT(list), FOR_SCORE, "list the allocators and the bundled traces", 0, 0},
    {"f", "FILE", TRACE, 0, FOR_TRACES, "use this trace", 0, 0},
    {"t", "DIR", TRACE, 0, FOR_TRACES, "use the traces in this folder", 0, 0},
    {"v", NULL, LEVEL, 0, FOR_SCORE, "print the table; -v N sets the level, from 0 to 3", 0, 0},
    {"V", NULL, MORE_VERBOSE, 0, FOR_SCORE, "print the table, each step and the formula", 0, 0},
    {"l", NULL, FLAG, AT(with_libc), FOR_SCORE, "print a table for libc first", 0, 0},
    {"json", NULL, FLAG, AT(json), FOR_SCORE | FOR_DEBUG | FOR_OVERHEAD, "print one JSON document and nothing else", 0, 0},
    {"csv", NULL, FLAG, AT(csv), FOR_SCORE | FOR_OVERHEAD, "print CSV and nothing else", 0, 0},
    {"baseline", "FILE", TEXT, AT(baseline), FOR_SCORE, "compare with a saved --json result", 0, 0},
    {"png", NULL, FLAG, AT(png), FOR_REPORT, "draw PNG in place of SVG", 0, 0},
    {"dump", "LINE", NUMBER, AT(dump), FOR_DEBUG, "print the heap after this line of the trace", 1, UINT32_MAX},
    {"course", "NAME", TEXT, AT(course), FOR_BUILDS | REPLAYED, "classic, cmu2011, cmu2012, pku, cmu2016, psu or cs107", 0, 0},
    {"align", "8|16", NUMBER, AT(alignment), FOR_BUILDS | FOR_NEW | REPLAYED, "the alignment of payloads", 8, 16},
    {"bits", "32|64", NUMBER, AT(bits), FOR_BUILDS | REPLAYED, "the width of pointers", 32, 64},
    {"heap-limit", "SIZE", SIZE, AT(heap_limit), FOR_BUILDS | FOR_RUN | REPLAYED, "the most that the heap may grow to, such as 20M", 1, 0x1p40},
    {"cflags", "FLAGS", TEXT, AT(cflags), FOR_BUILDS | FOR_RUN | REPLAYED, "more flags for the compiler, which $CC names", 0, 0},
    {"scale", "F", FRACTION, AT(scale), FOR_TRACES | REPLAYED, "multiply every size by F", 1e-6, 1e6},
    {"seed", "S", NUMBER, AT(seed), FOR_TRACES | FOR_GENERATE | REPLAYED, "make the synthetic traces afresh from this seed", 0, 0x1p64},
    {"ops", "N", NUMBER, AT(ops), FOR_GENERATE | FOR_RECORD, "how many requests to write", 1, MAX_OPS},
    {"process", "NAME|N", TEXT, AT(process), FOR_RECORD, "record the first process of this name, or the Nth to start", 0, 0},
    {"time", "MS", NUMBER, AT(time), FOR_SCORE | FOR_REPORT | FOR_GRADE, "milliseconds of timing for each trace", 1, 600000},
    {"log", "FILE", TEXT, AT(log), FOR_SCORE | FOR_DEBUG, "keep all that the allocator prints", 0, 0},
    {"restart-every", "N", NUMBER, AT(restart_every), FOR_SCORE, "kill the runner every N ops and resume its heap", 1, MAX_OPS},
    {"util-weight", "W", FRACTION, AT(util_weight), FOR_MARKS, "the share of the score that utilization has, 0 to 1", 0, 1},
    {"util-range", "LO:HI", RANGE, AT(util_range), FOR_MARKS, "no points at LO and all at HI, such as 0.55:0.74", 0, 1},
    {"speed-range", "LO:HI", RANGE, AT(speed_range), FOR_MARKS, "the same in Kops/s, or as 0.2x:0.5x of libc", 0, 1e9},
    {"reference-speed", "R", SPEED, AT(reference), FOR_MARKS, "that of the course's reference program: Kops/s, or as 0.4x of libc", 1e-6, 1e9},
    {"checkpoint-speed", "R", SPEED, AT(checkpoint_reference), FOR_MARKS, "the same for the checkpoint", 1e-6, 1e9},
    {"speed-by", "HOW", TEXT, AT(speed_by), FOR_MARKS, "libc (the ratio to it, and the default), clock or accesses (to the heap)", 0, 0},
    {"globals-limit", "SIZE", SIZE, AT(globals_limit), FOR_MARKS | FOR_DEBUG | REPLAYED, "the most global data that is allowed", 1, 0x1p40},
    {"gradescope", "FILE", TEXT, AT(gradescope), FOR_SCORE, "write Gradescope's results.json", 0, 0},
    {"autolab", NULL, FLAG, AT(for_autolab), FOR_SCORE, "confine the file as grade does, and end with Autolab's JSON", 0, 0},
    {"A", NULL, FLAG, AT(autolab), FOR_SCORE, "end with the line that the course's Autolab reads", 0, 0},
    {"g", NULL, FLAG, AT(grader_lines), FOR_SCORE, "end with the correct: and perfidx: lines", 0, 0},
    {"a", NULL, FLAG, AT(skip_team), FOR_SCORE, "do not print the team", 0, 0},
    {"c", "FILE", CHECKED_TRACE, 0, FOR_SCORE, "only check this trace", 0, 0},
    {"s", "SECS", NUMBER, AT(timeout), FOR_SCORE | FOR_GRADE, "give an allocator this much CPU time in all; 0 for no limit", 0, 1e6},
    {"d", "N", NUMBER, AT(debug_level), FOR_SCORE, "0 skips the payload checks, 1 is usual, 2 is -D", 0, 2},
    {"D", NULL, FLAG, AT(call_checker), FOR_SCORE, "call the allocator's checker after every request", 0, 0},
    {"q", NULL, FLAG, AT(quiet), FOR_SCORE | FOR_GRADE, "do not call CS107's validate_heap", 0, 0},
    {"T", NULL, FLAG, AT(tabs), FOR_SCORE, "separate the table with tabs", 0, 0},
    {"C", NULL, FLAG, AT(checkpoint), FOR_SCORE | FOR_GRADE, "score by the course's checkpoint", 0, 0},
    {"p", NULL, FLAG, AT(checkpoint), FOR_SCORE | FOR_GRADE, "the same as -C", 0, 0},
    {"h", NULL, FLAG, AT(help), FOR_ALL, NULL, 0, 0},
    {"help", NULL, FLAG, AT(help), FOR_ALL, "print this", 0, 0},
    {"version", NULL, FLAG, AT(version), FOR_SCORE, "print the version", 0, 0},
};
/* clang-format on */

enum { ROW_COUNT = sizeof ROWS / sizeof *ROWS };

static const char *spelling(const struct row *row) {
    return format("%s%s", row->name[1] ? "--" : "-", row->name);
}

void print_options(enum command_bit command) {
    for (const struct row *row = ROWS; row < ROWS + ROW_COUNT; row++)
        if (row->commands & command && row->help)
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
    } else if (row->kind == NUMBER || row->kind == SIZE) {
        *(struct number *)field =
            (struct number){true, (row->kind == SIZE ? parse_size : parse_number)(row, value)};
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
        add_string(&options->traces, value);
        options->check_only |= row->kind == CHECKED_TRACE;
    }
    if (row->field != AT(output))
        add_string(&options->settings, format("%s=%s", row->name, row->argument ? value : ""));
    if (row->commands & REPLAYED)
        add_string(&options->replay, format("%s=%s", spelling(row), quote_shell(value)));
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

_Noreturn static void reject_unknown(const char *word, enum command_bit command, const char *name) {
    struct strings known = {0};
    for (const struct row *row = ROWS; row < ROWS + ROW_COUNT; row++)
        if (row->commands & command && row->name[1])
            add_string(&known, spelling(row));
    const char *hint = suggestion(format("%.*s", (int)strcspn(word, "="), word), &known);
    fatal("%s is not an option of `%s`%s", word, name, *hint ? hint : "; --help lists them");
}

struct options parse_options(int argc, char **argv, enum command_bit command, const char *name) {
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
                           command, name);
        } else if (!(row->commands & command)) {
            reject_unknown(spelling(row), command, name);
        } else if (row->kind == LEVEL) {
            parse_level(&options, argc, argv);
        } else {
            store(&options, row, optarg);
        }
    }
    while (optind < argc)
        add_string(command & (FOR_RECORD | FOR_RUN) ? &options.program : &options.words,
                   argv[optind++]);
    return options;
}
