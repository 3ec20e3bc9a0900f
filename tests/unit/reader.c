/* The trace reader, and the ledger that turns addresses into ids. */
#include "driver/base/files.h"
#include "driver/trace/ledger.h"
#include "driver/trace/write.h"
#include "tests/unit/unit.h"

/*   line  request   live   rounded to 8   to 16
 *     5   a 7 10     10         16          16
 *     6   a 3 20     30         40          48
 *     7   r 7 33     53         64          80     the peak
 *     8   f 3        33         40          48
 *    10   a 9 1      34         48          64     takes the slot that 3 had */
static void check_reader(void) {
    write_file("t.rep", "2\n3\n5\n0\na 7 10\na 3 20\nr 7 33\nf 3\n\na 9 1\n");
    struct trace trace = trace_read("t.rep", 1);
    check(trace.op_count == 5 && trace.cleanup_count == 2 && trace.slot_count == 3,
          "reader: ops, leftovers and slots");
    check(trace.peak_payload == 53 && trace.peak_at_8 == 64 && trace.peak_at_16 == 80 &&
              trace.peak_op == 2 && trace.largest_request == 33,
          "reader: the peaks");
    check(trace_bound(&trace, 8) == 53.0 / 64 && trace_bound(&trace, 16) == 53.0 / 80,
          "reader: the bounds");
    check(trace.scores_space && !trace.scores_speed, "reader: weight 2 is for utilization alone");
    struct request last = trace_request(&trace, 4);
    check(last.line == 10 && same(request_text(last), "a 9 1") &&
              op_slot(trace.ops[4]) == op_slot(trace.ops[1]),
          "reader: a request keeps its line and id");
    check(trace_read("t.rep", 0.25).peak_payload == 8 + 5,
          "reader: scaled sizes are rounded to the nearest");
}

static void append(void *stream, struct request request) {
    fprintf(stream, "%s,", request_text(request));
}

static void check_ledger(void) {
    struct text text;
    struct ledger ledger = {append, text_open(&text)};
    ledger_enter(&ledger, 0x900, 0, 0, 0); /* from before the recording */
    ledger_enter(&ledger, 0, 0x100, 8, 0);
    ledger_enter(&ledger, 0, 0x100, 24, 0); /* so its free was missed */
    ledger_enter(&ledger, 0x100, 0x200, 50, 0);
    ledger_enter(&ledger, 0x800, 0x100, 9, 0); /* a realloc of a block from before */
    ledger_enter(&ledger, 0x200, 0, 0, 0);
    check(same(text_close(&text), "a 0 8,f 0,a 1 24,r 1 50,a 2 9,f 1,"),
          "ledger: a missed free is put in, and unknown blocks are left out");
}

int main(void) {
    check_reader();
    check_ledger();
    return 0;
}
