/* What waits.c has taken out of a comparison. Names are copies, since filters rebuild a profile. */
#ifndef EMUPROF_DIFF_WAITS_H
#define EMUPROF_DIFF_WAITS_H

#include "base/map.h"
#include "profile/profile.h"

enum {
    MOST_TIMERS = 8,
    LONGEST_WAIT_NAME = 1000
};

/* One run's loops that only poll and count. */
struct polls {
    uint64_t instructions;
    uint64_t per_frame;           /* 0 if they lie outside frames */
    char name[LONGEST_WAIT_NAME]; /* of the function that has most of them */
    struct map suspects;          /* by polls_key, the functions in loops that may be waits */
};

/* The runs of a timer's handler that were added to the base, or to each of its frames if it was
 * cut. */
struct timer_runs {
    char name[LONGEST_WAIT_NAME];
    int64_t runs;
    int64_t instructions;
    int64_t unsure; /* they may come to this much more */
};

static inline uint64_t polls_key(const struct profile_function *function)
{
    return map_pair(function->image, function->address);
}

#endif
