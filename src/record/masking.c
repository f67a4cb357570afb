/* Stretches with interrupts masked, by the chain that began them. */
#include "base/array.h"
#include "record/internal.h"

struct profile_masked masking_open_stretch(const struct recorder *recorder)
{
    struct profile_masked stretch = recorder->masking.open;
    stretch.instructions = recorder->now - stretch.start;
    return stretch;
}

static void join(struct profile_masked *kept, const struct profile_masked *stretch)
{
    uint64_t times = kept->times + stretch->times;
    if (!kept->times || stretch->instructions > kept->instructions)
        *kept = *stretch;
    kept->times = times;
}

static void end_stretch(struct recorder *recorder)
{
    struct profile_masked stretch = masking_open_stretch(recorder);
    recorder->masking.open.node = NO_NODE;
    if (stretch.node == NO_NODE)
        return;

    bool is_as_last = recorder->masking.count &&
                      recorder->masking.stretches[recorder->masking.last].node == stretch.node;
    uint32_t index =
        is_as_last ? recorder->masking.last : map_get(&recorder->masking.index, stretch.node);
    if (index == MAP_ABSENT) {
        index = (uint32_t)recorder->masking.count;
        if (!recorder_check(recorder, ARRAY_RESERVE(recorder->masking.stretches,
                                                    recorder->masking.capacity, index + 1U) &&
                                          map_put(&recorder->masking.index, stretch.node, index)))
            return;
        recorder->masking.count++;
    }
    recorder->masking.last = index;
    join(&recorder->masking.stretches[index], &stretch);
}

void masking_update(struct recorder *recorder)
{
    if (!recorder->masking.masks || !recorder->counting)
        end_stretch(recorder);
    else if (recorder->masking.open.node == NO_NODE && !(recorder->top->flags & ACTIVATION_BASE))
        recorder->masking.open = (struct profile_masked){
            .node = recorder->top->node, .start = recorder->now, .times = 1};
}

void record_masks(struct recorder *recorder, uint8_t written, uint8_t set)
{
    recorder->masking.masks = (recorder->masking.masks & ~written) | set;
    masking_update(recorder);
}
