/* The words of RAM that only count, as a tick count does, and what time would make of them. */
#ifndef EMUPROF_MACHINE_COUNTERS_H
#define EMUPROF_MACHINE_COUNTERS_H

#include "base/map.h"
#include "machine/memory.h"

struct counter {
    uint32_t address;
    int32_t step; /* 0 once it has changed by another amount */
    int64_t steps;
};

/* A zeroed one is empty. */
struct counters {
    struct counter *items;
    size_t capacity;
    struct map by_address;
};

/* The word has changed by so much. Gives false without memory. */
bool counters_note(struct counters *counters, uint32_t address, uint32_t difference);

/* Moves each on by `times` all that was noted. None overflows, and a countdown stops short of 0. */
void counters_advance(const struct counters *counters, struct memory *memory, uint64_t times);

void counters_free(struct counters *counters);

#endif
