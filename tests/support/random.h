/* Random numbers that are the same on every run. The state starts as any seed. */
#ifndef EMUPROF_TESTS_RANDOM_H
#define EMUPROF_TESTS_RANDOM_H

#include <stdint.h>

#include "base/map.h"

static inline uint64_t random_next(uint64_t *state)
{
    *state += 0x9E3779B97F4A7C15;
    return map_scatter(*state);
}

/* From 0 to limit - 1. */
static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((random_next(state) >> 32) * limit >> 32);
}

#endif
