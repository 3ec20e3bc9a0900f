#include "memory/system.h"
#include "platform/platform.h"
#include "runner/calls.h"
#include "runner/runner.h"

#include <math.h>
#include <string.h>

enum { PAST_BREAK_WINDOW = 128 }; /* a first stray write lands this close to the break */
enum { FOOTPRINT_LOOKS = 8 };

static size_t bytes_at_start;

/* An allocator with memory of its own may give pages back at any time, so it is looked at now and
 * then. */
static void look_at_process(void) {
    size_t bytes = platform_private_bytes();
    if (bytes > bytes_at_start + job->outcome.footprint)
        job->outcome.footprint = bytes - bytes_at_start;
}

static bool measures_process(void) {
    return job->task.measures_footprint && is_foreign(&mdriver_allocator);
}

static void look_past_break(uint64_t index) {
    static const char zeros[PAST_BREAK_WINDOW];
    if (job->outcome.past_break_op || job->progress.pass > 0 || job->task.watch ||
        memory_terms()->kind != MEMORY_BREAK || memory_peak() != memory_extent())
        return;
    if (memcmp(memory_start() + memory_extent(), zeros, sizeof zeros) != 0)
        job->outcome.past_break_op = index + 1;
}

void measure_start(void) {
    bytes_at_start = measures_process() ? platform_private_bytes() : 0;
}

void measure_request(const struct live_block *slot, uint64_t index, uint64_t live_bytes) {
    const struct task *task = &job->task;
    look_past_break(index);
    job->outcome.placement_hash = (job->outcome.placement_hash + slot->address -
                                   (slot->address ? (uintptr_t)memory_start() : 0)) *
                                  0x100000001b3;
    if (task->keeps_placements)
        ((struct placement *)job_appendix(job, task))[index] = (struct placement){
            (uintptr_t)slot->address - (uintptr_t)memory_start(), memory_charged()};
    if (mdriver_allocator.is_standalone)
        job->outcome.log_utilization += log((double)(live_bytes + 1) / (double)(memory_held() + 1));
    if (measures_process() &&
        (index == task->peak_op || index % (task->op_count / FOOTPRINT_LOOKS + 1) == 0))
        look_at_process();
    if (index == task->walk_after && mdriver_allocator.walk)
        total_heap_walk();
}

void measure_end(void) {
    struct placement *placements = job_appendix(job, &job->task);
    job->outcome.heap_size = memory_charged();
    job->outcome.sbrk_calls = memory_calls().count;
    if (measures_process())
        look_at_process();
    else if (job->task.measures_footprint && job->progress.pass == 0)
        job->outcome.footprint = memory_footprint();
    for (uint64_t i = 0; job->task.keeps_placements && i < job->task.op_count; i++)
        placements[i].offset = system_dense_offset(placements[i].offset);
}
