/*
 * Which function of one run is which of another. There are two questions, with different answers.
 * A merge sums runs of the *same* code, so it needs only the keys here, and keeps a function's
 * clones apart. A comparison is of two builds that differ, so it gathers clones (routines.h) and
 * then pairs what is left by every sign that it has (match.h). A baseline is matched as any profile
 * is.
 */
#ifndef EMUPROF_IDENTITY_LIKENESS_H
#define EMUPROF_IDENTITY_LIKENESS_H

#include "profile/profile.h"

/* The ways to know a function again, the surest first. */
enum likeness {
    SAME_ADDRESS,
    SAME_PATH,
    SAME_CODE, /* in another build folder */
    LIKENESSES
};

/* Equal for functions that are alike in that way. */
uint64_t likeness_key(const struct profile *profile, const struct profile_function *function,
                      enum likeness likeness);

#endif
