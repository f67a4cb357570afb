/*
 * Plain calls and returns, inline for the capture's hook. They are for an SP that is not below
 * stack_floor, which also rules out a pending stack move.
 */
#ifndef EMUPROF_RECORD_QUICK_H
#define EMUPROF_RECORD_QUICK_H

#include "record/recorder.h"

/* Tells the timeline, and empties a full frame log. */
void record_mark(struct recorder *recorder, uint32_t left_node);

/* The chain that ended in `left_node` is over; `called_node` is a new call's, or NO_NODE. */
static inline void record_turn(struct recorder *recorder, uint32_t left_node, uint32_t called_node)
{
    struct turn *turn = recorder->next_turn;
    bool log_is_full = false;
    if (__builtin_expect(turn != NULL, 0)) {
        *turn = (struct turn){.at = recorder->now, .left = left_node, .called = called_node};
        recorder->next_turn = turn + 1;
        log_is_full = turn == recorder->last_turn;
    }
    if (__builtin_expect(log_is_full || recorder->now > recorder->next_mark, 0))
        record_mark(recorder, left_node);
}

static inline void call_cost_add(struct profile_call_cost *cost, uint64_t instructions,
                                 uint64_t now)
{
    cost->calls++;
    cost->sum += instructions;
    if (__builtin_expect(instructions >= cost->least && instructions <= cost->most, 1))
        return;
    cost->least = instructions < cost->least ? instructions : cost->least;
    if (instructions > cost->most) {
        cost->most = instructions;
        cost->most_at = now;
    }
}

static inline bool quick_may_call(const struct recorder *recorder)
{
    return __builtin_expect(recorder->top != recorder->top_limit, 1);
}

/* The node for a call of a function that has no role, or NO_NODE if it needs record_branch. */
static inline uint32_t quick_callee(const struct recorder *recorder, uint32_t function)
{
    return quick_may_call(recorder) ? call_tree_find(&recorder->tree, recorder->top->node, function)
                                    : NO_NODE;
}

static inline void quick_call(struct recorder *recorder, uint32_t node, uint32_t function,
                              uint32_t return_address, uint32_t sp, uint32_t flags)
{
    struct activation *called = ++recorder->top;
    called->return_address = return_address;
    called->sp = sp;
    called->node = node;
    called->function = function;
    called->entered = recorder_clock(recorder);
    called->flags = flags;
    recorder->tree.nodes[node].calls++;
    record_turn(recorder, called[-1].node, node);
}

/* The activation that a return goes back to, or NULL if it needs record_branch. */
static inline struct activation *quick_caller(const struct recorder *recorder, uint32_t address,
                                              uint32_t function)
{
    struct activation *ending = recorder->top;
    if (ending->return_address != address)
        return NULL;
    while (ending->flags == ACTIVATION_TAIL)
        ending--;
    return !ending->flags && ending[-1].function == function ? ending - 1 : NULL;
}

static inline void quick_return(struct recorder *recorder, struct activation *caller)
{
    struct activation *ending = recorder->top;
    uint32_t left_node = ending->node;
    uint64_t clock = recorder_clock(recorder);
    do {
        uint64_t instructions = clock - ending->entered;
        recorder->tree.nodes[ending->node].total += instructions;
        call_cost_add(&recorder->functions.items[ending->function].cost, instructions,
                      recorder->now);
    } while (--ending != caller);
    recorder->top = caller;
    record_turn(recorder, left_node, NO_NODE);
}

#endif
