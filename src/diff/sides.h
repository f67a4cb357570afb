/* Figures of a comparison come in pairs, one for each profile. */
#ifndef EMUPROF_DIFF_SIDES_H
#define EMUPROF_DIFF_SIDES_H

#include <stdint.h>

enum {
    BASE,
    NEW,
    SIDES
};

static inline int64_t sides_change(const uint64_t figure[SIDES])
{
    return (int64_t)(figure[NEW] - figure[BASE]);
}

static inline uint64_t sides_size(int64_t change)
{
    return change < 0 ? -(uint64_t)change : (uint64_t)change;
}

/* 1 for growth, -1 for a fall, or 0. */
static inline int sides_sign(int64_t change)
{
    return (change > 0) - (change < 0);
}

#endif
