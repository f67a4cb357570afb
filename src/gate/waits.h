/* What waits.c has taken out of a comparison. Names are copies, since filters rebuild a profile. */
#ifndef EMUPROF_GATE_WAITS_H
#define EMUPROF_GATE_WAITS_H

#include "profile/profile.h"

enum {
    MOST_TIMERS = 8,
    LONGEST_WAIT_NAME = 1000
};

/* One run's loops that only poll and count. */
struct polls {
    uint64_t instructions;
    uint64_t per_frame;      /* an estimate; 0 if they lie outside frames */
    uint64_t more_per_frame; /* it may be off by this much either way */
    uint64_t less_per_frame;
    char name[LONGEST_WAIT_NAME]; /* of the function that has most of them */
};

/*
 * The runs of a timer's handler that were added to the base; for runs that were cut off, to each of
 * its frames.
 */
struct timer_runs {
    char name[LONGEST_WAIT_NAME];
    uint32_t context;  /* in the base, before any filter */
    double exact_runs; /* a frame may have part of one */
    int64_t runs;
    int64_t cost;
    int64_t unsure; /* they may come to this much more */
};

/* Adds those runs, so many times, to `nodes`, which parallel the base's and may be its own. */
void diff_add_timer_runs(const struct profile *base, const struct timer_runs *timer, uint64_t times,
                         struct profile_node *nodes);

#endif
