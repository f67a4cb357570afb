/* Why a recorded frame was slow: what it did beyond the typical frame, and who delayed it. */
#ifndef EMUPROF_QUERY_SLOW_FRAME_H
#define EMUPROF_QUERY_SLOW_FRAME_H

#include "profile/profile.h"

/* A call path that cost more in this frame. None lies below another. */
struct culprit {
    uint32_t node;
    uint32_t hottest; /* the node in its subtree whose own excess is greatest */
    uint64_t busy;    /* with everything below it */
    uint64_t typical_busy;
    uint64_t calls;
    uint64_t typical_calls;
};

/* Another context that ran during the frame. */
struct intruder {
    uint32_t context;
    uint64_t instructions;
    uint64_t typical_instructions;
};

enum {
    CULPRITS_MOST = 3
};

struct culprits {
    struct culprit paths[CULPRITS_MOST]; /* by excess, the greatest first */
    size_t path_count;
    struct intruder others[CULPRITS_MOST]; /* by instructions, the most first */
    size_t other_count;
    uint32_t wait_node; /* where the frame's thread was kept out longest; NONE if not known */
    uint64_t waited;    /* instructions that other contexts ran while it stood there */
};

/* `flight` is one of profile->frames.worst. Gives false without memory. */
bool culprits_find(struct culprits *culprits, const struct profile *profile,
                   const struct profile_flight *flight);

#endif
