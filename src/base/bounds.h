/* The lesser or the greater of two counts. */
#ifndef EMUPROF_BASE_BOUNDS_H
#define EMUPROF_BASE_BOUNDS_H

#include <stdint.h>

static inline uint64_t least_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t most_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
