/* Passing changes of chain on to the timeline and the frame log. */
#include "record/internal.h"
#include "record/quick.h"

void recorder_set_next_mark(struct recorder *recorder)
{
    recorder->next_mark = recorder->next_turn   ? 0
                          : recorder->wall_time ? UINT64_MAX
                                                : recorder->timeline.point + 1;
}

static NEVER_INLINE void mark_timeline(struct recorder *recorder, uint32_t left_node)
{
    struct timeline_span span = {.end = recorder->now, .node = left_node};
    if (!recorder->wall_time)
        recorder_check(recorder, timeline_add(&recorder->timeline, span));
    recorder_set_next_mark(recorder);
    if (recorder->next_turn > recorder->last_turn)
        frames_empty_log(recorder);
}

void record_mark(struct recorder *recorder, uint32_t left_node, uint32_t called_node)
{
    struct turn *turn = recorder->next_turn;
    if (turn) {
        *turn = (struct turn){.at = recorder->now, .left = left_node, .called = called_node};
        recorder->next_turn = turn + 1;
        if (turn != recorder->last_turn && recorder->now <= recorder->timeline.point)
            return;
    }
    mark_timeline(recorder, left_node);
}

struct timeline_span recorder_last_span(const struct recorder *recorder)
{
    const struct timeline *timeline = &recorder->timeline;
    uint64_t end = recorder->wall_time ? recorder->wall_now : recorder->now;
    if (end > timeline->point || !timeline->count)
        return (struct timeline_span){.end = end, .node = recorder->top->node};

    /* The last cell has not reached its sample, so the one before stands for it. */
    struct timeline_span last = timeline->spans[timeline->count - 1];
    last.end = end;
    return last;
}
