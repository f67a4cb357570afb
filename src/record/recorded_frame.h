/* One frame in full, made from a log of every change of chain. */
#ifndef EMUPROF_RECORD_RECORDED_FRAME_H
#define EMUPROF_RECORD_RECORDED_FRAME_H

#include "base/map.h"
#include "record/timeline.h"

/* A bit of turn.called: the time that ends here was spent in a wait. */
#define TURN_IDLE (1U << 31)

struct turn {
    uint64_t at;
    uint32_t left;   /* the node that ran until then */
    uint32_t called; /* the node that a call then entered, or 0 */
};

struct flight {
    struct profile_flight record; /* its timeline is kept apart until it is exported */
    size_t share_capacity;
    struct map share_index;
    struct timeline timeline;
    struct timeline_span last;
    uint64_t reached; /* how far its turns have been read */
    bool begun;
};

/* Takes a little of what came before the frame. These give false without memory. */
bool flight_begin(struct flight *flight, const struct turn *before, size_t count,
                  uint64_t longest_lead_in);
bool flight_add(struct flight *flight, const struct turn *turns, size_t count);
bool flight_copy(struct flight *copy, const struct flight *flight);
bool flight_export(const struct flight *flight, struct profile_flight *exported);

void flight_free(struct flight *flight);

#endif
