/* Telling idle from work: idle functions, spin loops and sleep. */
#include "record/internal.h"

static void mark_spin(struct recorder *recorder, uint64_t length)
{
    uint32_t node = recorder->top->node;
    if (recorder->next_turn)
        frames_log_spin(recorder, length);
    if (recorder->wall_time || recorder->now <= recorder->timeline.point)
        return;
    struct timeline_span before = {.end = recorder->now - length, .node = node};
    struct timeline_span spin = {.end = recorder->now, .node = node, .idle = true};
    mark_span(recorder, before);
    mark_span(recorder, spin);
    recorder_set_next_mark(recorder);
}

/* One pass proves nothing: it may be a shared tail. The second makes both idle. */
void record_spin(struct recorder *recorder, uint32_t address, uint32_t length)
{
    struct context *context = recorder->context;
    uint64_t clock = recorder_clock(recorder);
    bool again = context->spin_address == address && clock - context->spin_clock == length;
    uint64_t spun = context->spinning ? length : 2 * (uint64_t)length;
    context->spin_address = address;
    context->spin_clock = clock;
    context->spinning = again;
    if (!again || context->idle_depth)
        return;

    if (spun > clock - recorder->top->entered) /* the first pass began in mid-loop */
        spun = length;
    context->idle += spun;
    if (!(recorder->top->flags & ACTIVATION_FOLDED))
        recorder->tree.extras[recorder->top->node].spun += spun;
    mark_spin(recorder, spun);
}

void record_sleep(struct recorder *recorder, uint64_t ticks)
{
    recorder->reports_sleep = true;
    recorder->slept += ticks;
    recorder->counted_sleep += recorder->counting ? ticks : 0;
}
