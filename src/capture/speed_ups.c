#include "capture/speed_ups.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/sorted.h"

/* It holds up to the next. */
struct speed_step {
    uint32_t address;
    uint32_t percent;
};

static size_t steps_up_to(const struct speed_ups *speed_ups, uint32_t address)
{
    return sorted_count_up_to(speed_ups->steps, speed_ups->count, sizeof(struct speed_step),
                              address);
}

uint32_t speed_ups_percent_at(const struct speed_ups *speed_ups, uint32_t address)
{
    size_t next = steps_up_to(speed_ups, address);
    return next ? speed_ups->steps[next - 1].percent : 0;
}

bool speed_ups_set(struct speed_ups *speed_ups, uint32_t first, uint32_t last, uint32_t percent)
{
    if (!ARRAY_RESERVE(speed_ups->steps, speed_ups->capacity, speed_ups->count + 2))
        return false;
    bool has_end = last != UINT32_MAX;
    struct speed_step added[] = {{first, percent},
                                 {last + 1, speed_ups_percent_at(speed_ups, last + 1)}};
    size_t added_count = 1 + has_end;
    struct speed_step *steps = speed_ups->steps;
    size_t before = sorted_count_below(steps, speed_ups->count, sizeof *steps, first);
    size_t after = speed_ups->count - steps_up_to(speed_ups, last + has_end);
    memmove(&steps[before + added_count], &steps[speed_ups->count - after], after * sizeof *steps);
    memcpy(&steps[before], added, added_count * sizeof *steps);
    speed_ups->count = before + added_count + after;
    return true;
}

void speed_ups_free(struct speed_ups *speed_ups)
{
    free(speed_ups->steps);
}
