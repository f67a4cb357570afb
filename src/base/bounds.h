/* Arithmetic on counts that stays within bounds. */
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

/* `whole` less `part`, or 0 if the part is greater. */
static inline uint64_t rest_after(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

#endif
