/* Searching items that each begin with a uint32_t address, and are sorted by it. */
#ifndef EMUPROF_BASE_SORTED_H
#define EMUPROF_BASE_SORTED_H

#include <stddef.h>
#include <stdint.h>

static inline size_t sorted_count_below(const void *items, size_t count, size_t item_size,
                                        uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * item_size) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static inline size_t sorted_count_up_to(const void *items, size_t count, size_t item_size,
                                        uint32_t address)
{
    return sorted_count_below(items, count, item_size, (uint64_t)address + 1);
}

#endif
