/* Searching items that each begin with a key, such as an address, and are sorted by it. */
#ifndef EMUPROF_BASE_SORTED_H
#define EMUPROF_BASE_SORTED_H

#include <stddef.h>
#include <stdint.h>

/* For keys that are uint32_t or uint64_t, as `key_size` says. */
static inline size_t sorted_count_keys_below(const void *items, size_t count, size_t item_size,
                                             size_t key_size, uint64_t key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        const void *item = (const char *)items + middle * item_size;
        if ((key_size == sizeof(uint32_t) ? *(const uint32_t *)item : *(const uint64_t *)item) <
            key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* These two are for a uint32_t address. */
static inline size_t sorted_count_below(const void *items, size_t count, size_t item_size,
                                        uint64_t address)
{
    return sorted_count_keys_below(items, count, item_size, sizeof(uint32_t), address);
}

static inline size_t sorted_count_up_to(const void *items, size_t count, size_t item_size,
                                        uint32_t address)
{
    return sorted_count_below(items, count, item_size, (uint64_t)address + 1);
}

#endif
