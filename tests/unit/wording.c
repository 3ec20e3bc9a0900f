/* How sizes and places are put into words. */
#include "driver/run/locate.h"
#include "tests/unit/unit.h"

int main(void) {
    check(same(human_bytes(1536), "1.5 KiB") && same(human_bytes(51712), "50.5 KiB"),
          "wording: a size has a decimal below 100");
    check(same(human_bytes(205312), "200 KiB") && same(human_bytes(2 << 20), "2 MiB"),
          "wording: and none above that, or if it is whole");
    struct places places = {{{"f", "a.c", 1}, {"g", "a.c", 2}, {"h", "a.c", 3}}, 3};
    check(same(chain_text(&places, 2), "f() at a.c:1 < g() at a.c:2"),
          "wording: a chain of calls is cut to the length that is asked for");
    return 0;
}
