#include "record/timeline.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/hints.h"
#include "base/map.h"

static inline uint64_t point_of(uint64_t cell, unsigned shift)
{
    uint64_t mixed = (cell << 6 | shift) * MAP_GOLDEN_RATIO;
    mixed = (mixed ^ mixed >> 32) * MAP_GOLDEN_RATIO;
    return cell << shift | mixed >> 1 >> (63 - shift);
}

/* The first cell whose point does not come before this time. */
static inline uint64_t cell_after(uint64_t time, unsigned shift)
{
    uint64_t cell = time >> shift;
    return cell + (point_of(cell, shift) < time);
}

static inline uint64_t chain_of(const struct timeline_span *span)
{
    return map_pair(span->idle, span->node);
}

/* Whether a span stays is a coin toss, so the loops take no jump on it. */
static void halve_resolution(struct timeline *timeline)
{
    struct timeline_span *spans = timeline->spans;
    const struct timeline_span *end = spans + timeline->count;
    unsigned shift = ++timeline->shift;
    struct timeline_span *shown = spans;
    uint64_t reached = 0;
    for (const struct timeline_span *span = spans; span < end; span++) {
        uint64_t start = reached;
        reached = cell_after(span->end, shift);
        *shown = *span;
        shown->end = reached << shift;
        shown += reached > start;
    }

    struct timeline_span *joined = spans;
    uint64_t chain = chain_of(spans);
    for (const struct timeline_span *span = spans; span < shown; span++) {
        joined += chain != chain_of(span);
        chain = chain_of(span);
        *joined = *span;
    }
    timeline->count = shown == spans ? 0 : (size_t)(joined - spans) + 1;
    timeline->point = point_of(reached, shift);
}

static NEVER_INLINE void thin_out(struct timeline *timeline, size_t store)
{
    do
        halve_resolution(timeline);
    while (timeline->count > store - store / 4);
}

bool timeline_add(struct timeline *timeline, struct timeline_span span)
{
    if (span.end <= timeline->point)
        return true;
    size_t count = timeline->count;
    if (!ARRAY_RESERVE(timeline->spans, timeline->capacity, count + 1))
        return false;
    unsigned shift = timeline->shift;
    uint64_t cell = cell_after(span.end, shift);
    timeline->point = point_of(cell, shift);
    count -= count && chain_of(&timeline->spans[count - 1]) == chain_of(&span);
    timeline->spans[count] = (struct timeline_span){cell << shift, span.node, span.idle};
    timeline->count = count + 1;

    size_t store = timeline->store ? timeline->store : TIMELINE_STORE;
    if (timeline->count == store)
        thin_out(timeline, store);
    return true;
}

bool timeline_export(const struct timeline *timeline, struct timeline_span last,
                     struct profile_timeline *exported)
{
    *exported = (struct profile_timeline){.resolution = UINT64_C(1) << timeline->shift};
    exported->spans = array_new(timeline->count + 1, sizeof *exported->spans);
    if (!exported->spans)
        return false;

    uint64_t start = 0;
    for (size_t i = 0; i <= timeline->count && start < last.end; i++) {
        struct timeline_span span = i < timeline->count ? timeline->spans[i] : last;
        uint64_t end = span.end < last.end ? span.end : last.end;
        exported->spans[exported->span_count++] =
            (struct profile_span){.weight = end - start, .node = span.node, .idle = span.idle};
        start = end;
    }
    return true;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->spans);
    *timeline = (struct timeline){0};
}
