/* Pushing and popping the running context's shadow stack. */
#include <string.h>

#include "base/array.h"
#include "record/internal.h"
#include "record/quick.h"

/* Calls that never return, and that use no stack or reset it, would pile up without end. */
enum {
    MOST_CALLS_AT_ONE_SP = 64
};

void record_mark(struct recorder *recorder, uint32_t left_node)
{
    if (!recorder->wall_time) {
        struct timeline_span span = {.end = recorder->now, .node = left_node};
        recorder_check(recorder, timeline_add(&recorder->timeline, span));
        recorder->next_mark = recorder->timeline.point;
    }
    if (recorder->next_turn && recorder->next_turn > recorder->last_turn)
        frames_empty_log(recorder);
}

struct timeline_span recorder_last_span(const struct recorder *recorder)
{
    const struct timeline *timeline = &recorder->timeline;
    uint64_t end = recorder->wall_time ? recorder->wall_now : recorder->now;
    if (end > timeline->point || !timeline->count)
        return (struct timeline_span){.end = end, .node = recorder->top->node};

    /* The last cell has not reached its sample, so the one before stands for it. */
    struct timeline_span last = timeline->spans[timeline->count - 1];
    last.end = end;
    return last;
}

static void drop_endless_calls(struct recorder *recorder, uint32_t sp)
{
    int calls = 0;
    struct activation *oldest = NULL;
    for (struct activation *open = recorder->top; !(open->flags & ACTIVATION_BASE); open--) {
        if (open->sp == sp && !(open->flags & ACTIVATION_TAIL)) {
            calls++;
            oldest = open;
        }
    }
    if (calls > MOST_CALLS_AT_ONE_SP)
        activations_unwind(recorder, oldest - 1);
}

static bool make_room(struct recorder *recorder, uint32_t sp, uint32_t flags)
{
    if (recorder->top == recorder->top_limit && !(flags & ACTIVATION_TAIL))
        drop_endless_calls(recorder, sp);

    struct context *context = recorder->context;
    size_t depth = recorder_depth(recorder);
    if (!recorder_check(recorder,
                        ARRAY_RESERVE(context->activations, context->capacity, depth + 2)))
        return false;
    recorder->top = &context->activations[depth];
    recorder->top_limit = &context->activations[context->capacity - 1];
    return true;
}

static bool find_node(struct recorder *recorder, struct activation *activation)
{
    const struct activation *caller = recorder->top;
    if (!(caller->flags & ACTIVATION_FOLDED)) {
        activation->node = call_tree_find(&recorder->tree, caller->node, activation->function);
        if (activation->node != NO_NODE)
            return true;
        if (folding_allows(recorder, recorder_depth(recorder) + 1)) {
            activation->node = call_tree_add(&recorder->tree, caller->node, activation->function);
            return activation->node != NO_NODE;
        }
    }
    return folding_enter(recorder, activation);
}

void activation_push(struct recorder *recorder, uint32_t function, uint32_t return_address,
                     uint32_t sp, uint32_t flags)
{
    if (!recorder_check(recorder, function != NO_FUNCTION) || !make_room(recorder, sp, flags))
        return;
    uint8_t roles = recorder_function(recorder, function)->roles;
    if (roles && !(flags & ACTIVATION_PARTIAL))
        window_enter_function(recorder, roles);

    struct context *context = recorder->context;
    struct activation activation = {.return_address = return_address,
                                    .sp = sp,
                                    .function = function,
                                    .entered = recorder_clock(recorder),
                                    .flags = flags | (recorder->counting ? 0 : ACTIVATION_PARTIAL)};
    if (!recorder_check(recorder, find_node(recorder, &activation)))
        return;
    if ((roles & ROLE_IDLE) && !context->idle_depth) {
        activation.flags |= ACTIVATION_IDLE;
        context->idle_depth = recorder_depth(recorder) + 1;
    }

    bool counts = !(activation.flags & ACTIVATION_PARTIAL);
    bool new_node = activation.node != recorder->top->node;
    if (activation.flags & ACTIVATION_FOLDED)
        recorder->folds[activation.fold].figures.calls += counts;
    recorder->tree.nodes[activation.node].calls += counts && new_node;
    if (new_node)
        record_turn(recorder, recorder->top->node, counts ? activation.node : NO_NODE);
    *++recorder->top = activation;
}

void activation_credit(struct recorder *recorder, const struct context *context,
                       const struct activation *activation, int sign)
{
    if (activation->flags & ACTIVATION_FOLDED)
        folding_credit(recorder, context, activation, sign);
    if (activation->node != activation[-1].node)
        recorder->tree.nodes[activation->node].total +=
            (context_clock(recorder, context) - activation->entered) * (uint64_t)sign;
}

static void pop(struct recorder *recorder)
{
    struct context *context = recorder->context;
    const struct activation *ending = recorder->top;
    uint64_t instructions = recorder_clock(recorder) - ending->entered;
    activation_credit(recorder, context, ending, 1);
    if (!(ending->flags & ACTIVATION_PARTIAL))
        call_cost_add(&recorder_function(recorder, ending->function)->cost, instructions,
                      recorder->now);
    if (ending->flags & ACTIVATION_FOLDED)
        recorder->folds[ending->fold].active--;
    if (ending->flags & ACTIVATION_IDLE) {
        context->idle += instructions;
        context->idle_depth = 0;
    }
    recorder->top--;
}

void activations_unwind(struct recorder *recorder, struct activation *to)
{
    if (recorder->top->node != to->node)
        record_turn(recorder, recorder->top->node, NO_NODE);
    while (recorder->top > to)
        pop(recorder);
}

void activation_reveal_caller(struct recorder *recorder, uint32_t function)
{
    struct context *context = recorder->context;
    struct activation *base = context->activations;
    uint32_t node = base->node;
    folding_reveal_caller(recorder, function);
    uint32_t root = call_tree_add_above(&recorder->tree, node, function);
    if (!recorder_check(recorder, root != NO_NODE && function != NO_FUNCTION))
        return;
    base->node = root;
    context->entry_node = node;
    base[1] = (struct activation){.return_address = NO_ADDRESS,
                                  .sp = UINT32_MAX,
                                  .node = node,
                                  .function = function,
                                  .flags = ACTIVATION_PARTIAL};
    recorder->top = &base[1];

    /* All that the context has run turns out to have been inside an idle function. */
    if (recorder_function(recorder, function)->roles & ROLE_IDLE) {
        base[1].flags |= ACTIVATION_IDLE;
        context->idle_depth = 1;
        context->idle = 0;
    }
}
