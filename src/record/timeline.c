#include "record/timeline.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"

static inline uint64_t point_of(uint64_t cell, unsigned shift)
{
    return cell << shift | (map_scatter(cell << 6 | shift) & ((UINT64_C(1) << shift) - 1));
}

/* The end of the last cell whose point comes before this time. */
static inline uint64_t cells_end(uint64_t time, unsigned shift)
{
    uint64_t cell = time >> shift;
    return (cell + (point_of(cell, shift) < time)) << shift;
}

/* Whether a span stays is a coin toss, so this takes no jump. Gives the new count. */
static inline size_t keep(struct timeline_span *spans, size_t count, struct timeline_span *last,
                          struct timeline_span span)
{
    bool shows = span.end > last->end;
    bool continues = shows & (count != 0) & (last->node == span.node) & (last->idle == span.idle);
    spans[count - continues] = span;
    last->end = span.end;
    last->node = shows ? span.node : last->node;
    last->idle = shows ? span.idle : last->idle;
    return count + shows - continues;
}

static void halve_resolution(struct timeline *timeline)
{
    struct timeline_span *spans = timeline->spans;
    struct timeline_span last = {0};
    unsigned shift = ++timeline->shift;
    size_t kept = 0;
    for (size_t i = 0, count = timeline->count; i < count; i++) {
        struct timeline_span span = spans[i];
        span.end = cells_end(span.end, shift);
        kept = keep(spans, kept, &last, span);
    }
    timeline->count = kept;
}

bool timeline_add(struct timeline *timeline, struct timeline_span span)
{
    if (span.end <= timeline->point)
        return true;
    if (!ARRAY_RESERVE(timeline->spans, timeline->capacity, timeline->count + 1))
        return false;
    struct timeline_span last = timeline->spans[timeline->count - (timeline->count != 0)];
    span.end = cells_end(span.end, timeline->shift);
    timeline->count = keep(timeline->spans, timeline->count, &last, span);

    size_t store = timeline->store ? timeline->store : TIMELINE_STORE;
    if (timeline->count == store) {
        while (timeline->count > store - store / 4)
            halve_resolution(timeline);
    }
    uint64_t end = timeline->count ? timeline->spans[timeline->count - 1].end : 0;
    timeline->point = point_of(end >> timeline->shift, timeline->shift);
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
