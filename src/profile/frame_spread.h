/* The summary figures of frames. */
#ifndef EMUPROF_PROFILE_FRAME_SPREAD_H
#define EMUPROF_PROFILE_FRAME_SPREAD_H

#include "profile/profile.h"

/* Sorts the values in place. All zero for none. */
struct profile_spread spread_of(uint64_t *values, size_t count);

/* Sets `count`, `late` and the spreads from the listed frames. Gives false without memory. */
bool spread_listed_frames(struct profile_frames *frames);

/* Then sets the spreads of the other metrics. */
bool spread_other_metrics(struct profile *profile);

/* Whether two runs mean the same by a frame. */
bool spread_same_markers(const struct profile_frames *a, const struct profile_frames *b);

#endif
