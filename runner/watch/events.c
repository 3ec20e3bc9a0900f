/* A hook runs before its access, so what a write wrote is read from memory at the next event. */
#include "memory/memory.h"
#include "runner/allocator.h"
#include "runner/runner.h"
#include "runner/watch/watcher.h"

#include <string.h>

enum { LONG_WRITE = 1024, WIDEST_READ = 16 };

static uint64_t settled;

static struct event *events(void) {
    return (struct event *)((struct stack *)job_appendix(job, &job->task) + MAX_STACKS);
}

static void add_event(struct event event) {
    if (job->outcome.event_count < job->task.event_room)
        events()[job->outcome.event_count++] = event;
}

void log_settle(void) {
    for (; settled < job->outcome.event_count; settled++)
        if (events()[settled].kind == EVENT_WRITE)
            memcpy(&events()[settled].value, (void *)(uintptr_t)events()[settled].address,
                   SHADOW_WORD);
}

/* Most of a long write is payload. Of the rest, only what lands on the allocator's own words
 * matters. */
void log_access(uintptr_t address, size_t size, bool is_write, uint32_t stack) {
    log_settle();
    if (!is_write && size > WIDEST_READ)
        return;
    struct event event = {.stack = (uint16_t)stack,
                          .kind = is_write ? EVENT_WRITE : EVENT_READ,
                          .width = (uint8_t)(size < 255 ? size : 255)};
    for (uintptr_t at = address / SHADOW_WORD * SHADOW_WORD, stop = address + size; at < stop;
         at += SHADOW_WORD) {
        if (at > address + LONG_WRITE && shadow_covers(&watcher.heap, at))
            at = (at + shadow_find(&watcher.heap, at, stop - at, WORD_ALLOCATOR)) / SHADOW_WORD *
                 SHADOW_WORD;
        event.address = at;
        if (at < stop)
            add_event(event);
    }
}

static void log_block(void *start, size_t size, int state) {
    add_event((struct event){(uintptr_t)start, (uint32_t)size, .kind = EVENT_BLOCK,
                             .width = (uint8_t)state});
}

void log_return(const void *result) {
    static uint64_t calls;
    log_settle();
    if (job->task.logs_walk_from && ++calls >= job->task.logs_walk_from)
        mdriver_allocator.walk(log_block);
    add_event((struct event){(uintptr_t)result, (uint32_t)memory_extent(), .kind = EVENT_RETURN});
}
