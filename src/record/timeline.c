#include "record/timeline.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"

static inline uint64_t point_of(uint64_t cell, unsigned shift)
{
    return cell << shift | (map_scatter(cell << 6 | shift) & ((UINT64_C(1) << shift) - 1));
}

/* There is room for one more span. Its choices are coin tosses, so they are made without jumps. */
static inline void append(struct timeline *timeline, struct timeline_span span)
{
    unsigned shift = timeline->shift;
    uint64_t cell = span.end >> shift;
    cell += point_of(cell, shift) < span.end;
    bool shows = span.end > timeline->point;
    span.end = cell << shift;
    timeline->point = shows ? point_of(cell, shift) : timeline->point;

    size_t count = timeline->count;
    const struct timeline_span *last = &timeline->spans[count - (count != 0)];
    bool continues = (count != 0) & (last->node == span.node) & (last->idle == span.idle);
    count -= shows & continues;
    timeline->spans[count] = span;
    timeline->count = count + shows;
}

static void halve_resolution(struct timeline *timeline)
{
    size_t count = timeline->count;
    timeline->count = 0;
    timeline->point = point_of(0, ++timeline->shift);
    for (size_t i = 0; i < count; i++)
        append(timeline, timeline->spans[i]);
}

bool timeline_add(struct timeline *timeline, struct timeline_span span)
{
    if (!ARRAY_RESERVE(timeline->spans, timeline->capacity, timeline->count + 1))
        return false;
    append(timeline, span);

    size_t store = timeline->store ? timeline->store : TIMELINE_STORE;
    if (timeline->count == store) {
        while (timeline->count > store - store / 4)
            halve_resolution(timeline);
    }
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
