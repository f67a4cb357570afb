#include "machine/counters.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/bytes.h"

bool counters_note(struct counters *counters, uint32_t address, uint32_t difference)
{
    uint32_t index = map_get(&counters->by_address, address);
    if (index == MAP_ABSENT) {
        index = (uint32_t)counters->by_address.count;
        if (!ARRAY_RESERVE(counters->items, counters->capacity, index + 1U) ||
            !map_put(&counters->by_address, address, index))
            return false;
        counters->items[index] = (struct counter){address, (int32_t)difference, 0};
    }
    struct counter *counter = &counters->items[index];
    counter->step = counter->step == (int32_t)difference ? counter->step : 0;
    counter->steps++;
    return true;
}

void counters_advance(const struct counters *counters, struct memory *memory, uint64_t times)
{
    for (size_t i = 0; i < counters->by_address.count; i++) {
        const struct counter *counter = &counters->items[i];
        uint8_t *bytes = memory_writable(memory, counter->address, sizeof(uint32_t));
        int64_t value = little_word(bytes);
        int64_t later = value + counter->step * counter->steps * (int64_t)times;
        if (counter->step < 0 && later <= 0 && value > 0)
            later = -(int64_t)counter->step;
        /* A word that changed only once has not shown that it counts. */
        if (counter->steps > 1 && later > 0 && later <= INT32_MAX)
            little_put_word(bytes, (uint32_t)later);
    }
}

void counters_free(struct counters *counters)
{
    free(counters->items);
    map_free(&counters->by_address);
}
