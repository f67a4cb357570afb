/*
 * Which chain ran when, in a fixed store. Time is cut into cells, at first one unit wide, and each
 * shows the chain at one point in it. A full store doubles the width. The points are scattered,
 * so a periodic loop cannot alias. A zeroed timeline is empty.
 */
#ifndef EMUPROF_RECORD_TIMELINE_H
#define EMUPROF_RECORD_TIMELINE_H

#include "profile/profile.h"

#define TIMELINE_STORE 65536

struct timeline_span {
    uint64_t end;
    uint32_t node;
    bool idle;
};

struct timeline {
    uint64_t point; /* of the first cell that shows no chain yet */
    unsigned shift; /* cells are 1 << shift wide */
    size_t store;   /* in spans; 0 means TIMELINE_STORE */
    struct timeline_span *spans;
    size_t count;
    size_t capacity;
};

/*
 * The chain ran from the end of the last span until this one's end. One that ends at or before
 * `point` changes nothing, so a caller may leave it out. Gives false without memory.
 */
bool timeline_add(struct timeline *timeline, struct timeline_span span);

/* Copies it out, closed by `last`, with the recorder's nodes. Gives false without memory. */
bool timeline_export(const struct timeline *timeline, struct timeline_span last,
                     struct profile_timeline *exported);

void timeline_free(struct timeline *timeline);

#endif
