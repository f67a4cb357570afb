/* Counts that need no chain: by address, of wall time, and of doubts. */
#include "base/array.h"
#include "base/bytes.h"
#include "record/internal.h"

void record_instruction(struct recorder *recorder, uint32_t function, uint32_t address,
                        const uint8_t *code, uint8_t size, uint64_t count)
{
    uint64_t key = map_pair(function, address);
    uint32_t index = map_get(&recorder->site_index, key);
    if (index == MAP_ABSENT) {
        index = (uint32_t)recorder->site_count;
        if (!recorder_check(recorder,
                            ARRAY_RESERVE(recorder->sites, recorder->site_capacity, index + 1U) &&
                                map_put(&recorder->site_index, key, index)))
            return;
        recorder->site_count++;
    }
    recorder->sites[index] =
        (struct profile_site){.address = address,
                              .function = function,
                              .encoding = little_word(code) & UINT32_MAX >> (32 - 8 * size),
                              .size = size,
                              .count = recorder->sites[index].count + count};
}

void recorder_use_wall_time(struct recorder *recorder)
{
    recorder->wall_time = true;
    recorder_set_next_mark(recorder);
}

static uint32_t host_node(struct recorder *recorder)
{
    if (recorder->host_node == NO_NODE) {
        struct context *host = context_new(recorder, PROFILE_CONTEXT_HOST);
        uint32_t function = functions_special(&recorder->functions, PROFILE_FUNCTION_HOST);
        if (host && function != NO_FUNCTION)
            recorder->host_node =
                call_tree_add(&recorder->tree, host->activations[0].node, function);
    }
    return recorder->host_node;
}

void record_wall_time(struct recorder *recorder, uint64_t microseconds, bool between_runs)
{
    const struct activation *top = recorder->top;
    if (!recorder->counting)
        return;
    between_runs |= (top->flags & ACTIVATION_BASE) != 0;
    uint32_t node = between_runs ? host_node(recorder) : top->node;
    if (!recorder_check(recorder,
                        node != NO_NODE &&
                            ARRAY_RESERVE(recorder->wall, recorder->wall_capacity, node + 1U)))
        return;

    recorder->wall[node] += microseconds;
    if (!between_runs && (top->flags & ACTIVATION_FOLDED))
        recorder->folds[top->fold].wall += microseconds;
    recorder->wall_now += microseconds;
    struct timeline_span span = {.end = recorder->wall_now, .node = node};
    recorder_check(recorder, timeline_add(&recorder->timeline, span));
}

void doubt_add(struct profile_doubt *sum, const struct profile_doubt *doubt)
{
    if (!sum->events && doubt->events)
        sum->first_address = doubt->first_address;
    sum->events += doubt->events;
    sum->bound += doubt->bound;
}

void record_doubt(struct recorder *recorder, enum profile_doubt_kind kind, uint32_t address,
                  uint64_t bound)
{
    if (recorder->counting && !recorder->wall_time)
        doubt_add(&recorder->doubts[kind], &(struct profile_doubt){1, bound, address});
}
