/* The count of each instruction, whatever chain ran it. */
#include "base/array.h"
#include "base/bytes.h"
#include "record/internal.h"

void record_instruction(struct recorder *recorder, uint32_t function, uint32_t address,
                        const uint8_t *code, uint8_t size, uint64_t count)
{
    uint64_t key = map_pair(function, address);
    uint32_t index = map_get(&recorder->sites.index, key);
    if (index == MAP_ABSENT) {
        index = (uint32_t)recorder->sites.count;
        if (!recorder_check(recorder, ARRAY_RESERVE(recorder->sites.items, recorder->sites.capacity,
                                                    index + 1U) &&
                                          map_put(&recorder->sites.index, key, index)))
            return;
        recorder->sites.count++;
    }
    recorder->sites.items[index] =
        (struct profile_site){.address = address,
                              .function = function,
                              .encoding = little_word(code) & UINT32_MAX >> (32 - 8 * size),
                              .size = size,
                              .count = recorder->sites.items[index].count + count};
}
