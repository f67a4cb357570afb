/* Putting a table's rows in order. */
#ifndef EMUPROF_BASE_RANKING_H
#define EMUPROF_BASE_RANKING_H

#include <stddef.h>
#include <stdint.h>

struct rank {
    uint64_t weight;
    uint64_t tie_weight;
    uint32_t index;
};

/* The heaviest first; then by the tie's weight, and then by index. */
void ranking_sort(struct rank *ranks, size_t count);

#endif
