/*
 * Only a copy of the machine that has run far ahead (lookahead.c) can show that no work is left.
 * This file decides when to take such a look, and where the run then ends.
 *
 * The run ends with a tail of periods after the last work. Ticks count as busy, so two builds must
 * get the same tail: its length depends on nothing but the period of the last work. In a short run,
 * where a few ticks matter, the looks cover every period and so know that period exactly. Once they
 * have cost ALLOWANCE, the profiler's counts say which periods look like work, and a look is taken
 * only as a tail nears its end. A wrong guess there costs a look or a longer tail, never any work.
 */
#include "machine/settle.h"

#include "base/bounds.h"
#include "machine/parts.h"

enum {
    LEAST_TAIL = 16,
    RUN_PER_TAIL = 32, /* a tail that grows with the run keeps the looks few */
    ALLOWANCE = 1000000,

    /* Busy instructions that a period may have with no work. */
    MOST_IN_A_WAIT = 512, /* the passes of a wait that an interrupt cuts in two */
    MOST_IN_A_CARRY = 64  /* a handler's carry from milliseconds into seconds */
};

static uint64_t end_of_tail(const struct settle *settle)
{
    return settle->last_work + most_of(LEAST_TAIL, settle->last_work / RUN_PER_TAIL);
}

static bool looked_like_work(struct machine *machine)
{
    struct settle *settle = &machine->settle;
    emuprof_counts before = settle->counts;
    uint64_t handlers_before = settle->handlers;
    uint64_t outputs_before = settle->outputs;
    settle->counts = machine_counts(machine);
    settle->handlers = settle->counts.busy_handlers - before.busy_handlers;
    settle->outputs = machine_outputs(machine);

    /* Passes count as idle only once the wait is proven, so idle can grow by more than ran. */
    uint64_t ran = settle->counts.instructions - before.instructions;
    uint64_t not_threads = settle->counts.idle - before.idle + settle->handlers;
    return settle->outputs != outputs_before || ran > not_threads + MOST_IN_A_WAIT ||
           settle->handlers > handlers_before + MOST_IN_A_CARRY;
}

/* An experiment's tail is not measured, and there are hundreds of them. */
static uint64_t allowance_left(const struct machine *machine)
{
    uint64_t effort = machine->settle.effort;
    return machine->options.is_experiment || effort >= ALLOWANCE ? 0 : ALLOWANCE - effort;
}

static bool is_time_to_look(const struct machine *machine)
{
    const struct settle *settle = &machine->settle;
    if (settle->is_clear || machine->time.periods <= settle->last_found)
        return false;
    /* The last case is for a wait that the profiler counts as busy. */
    return allowance_left(machine) > 0 ||
           machine->time.periods + LOOKAHEAD_LEARNING_PERIODS > end_of_tail(settle) ||
           machine->time.periods >= 2 * settle->last_look + LEAST_TAIL;
}

static void take_look(struct machine *machine)
{
    struct settle *settle = &machine->settle;
    struct forecast forecast = look_ahead(machine, allowance_left(machine));
    settle->last_look = machine->time.periods;
    settle->effort += forecast.effort;
    settle->is_clear = forecast.is_clear;
    settle->last_found = most_of(forecast.work, forecast.news);
    settle->last_work = most_of(settle->last_work, forecast.work);
    /* What a tick does for the first time belongs in the profile, and the tail may hold it. */
    if (forecast.news > end_of_tail(settle))
        settle->last_work = forecast.news;
}

void settle_end_period(struct machine *machine, uint64_t ended)
{
    struct settle *settle = &machine->settle;
    if (machine->options.settle_periods == 0)
        return;
    if (looked_like_work(machine) && ended > settle->last_found && !settle->is_clear)
        settle->last_work = ended;
    if (ended <= settle->last_work)
        machine->result.working_ticks = machine->loop.worked_until;
    if (is_time_to_look(machine))
        take_look(machine);
    if (settle->is_clear && ended >= end_of_tail(settle))
        journal_stop(&machine->journal, EMUPROF_STOP_IDLE,
                     "for the next %llu timer periods it only ticks",
                     (unsigned long long)machine->options.settle_periods);
}
