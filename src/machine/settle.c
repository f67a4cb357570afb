/*
 * Only a copy that has run far ahead (scout.c) can end a run. This file decides when to send one,
 * and where the run then ends.
 *
 * Ticks after the last work count as busy, so two builds must get the same tail of them: its length
 * depends on nothing but the period of the last work. In a short run, where a few ticks matter,
 * copies go over every period and so know that period exactly. Once they have used up their
 * allowance, the profiler's counts say which periods look like work, and a copy is sent only as a
 * tail nears its end. A wrong guess there costs a look or a longer tail, but never any work.
 */
#include "machine/settle.h"

#include "base/bounds.h"
#include "machine/board.h"

enum {
    LEAST_TAIL = 16,
    RUN_PER_TAIL = 32, /* a tail that grows with the run keeps the looks few */
    ALLOWANCE = 1000000,

    /* Busy instructions that a period may have with no work: a wait's broken passes, and a carry.
     */
    MOST_IN_A_WAIT = 512,
    MOST_IN_A_CARRY = 64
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
    uint64_t acts_before = settle->outward_acts;
    settle->counts = machine_counts(machine);
    settle->handlers = settle->counts.busy_handlers - before.busy_handlers;
    settle->outward_acts = spin_outward_acts(machine);

    /* A wait is known for one only after some passes, so idle can grow by more than has just run.
     */
    uint64_t ran = settle->counts.instructions - before.instructions;
    uint64_t not_threads = settle->counts.idle - before.idle + settle->handlers;
    return settle->outward_acts != acts_before || ran > not_threads + MOST_IN_A_WAIT ||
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
    if (settle->is_clear || machine->periods <= settle->scouted)
        return false;
    /* The last case is for a wait that the profiler counts as busy. */
    return allowance_left(machine) > 0 ||
           machine->periods + SCOUT_LEARNING_PERIODS > end_of_tail(settle) ||
           machine->periods >= 2 * settle->last_look + LEAST_TAIL;
}

static void look_ahead(struct machine *machine)
{
    struct settle *settle = &machine->settle;
    struct outlook outlook = scout_ahead(machine, &settle->lore, allowance_left(machine));
    settle->last_look = machine->periods;
    settle->effort += outlook.effort;
    settle->is_clear = outlook.is_clear && !outlook.is_polling;
    if (outlook.is_polling) {
        peripherals_condemn(machine, outlook.polled);
        outlook.work = machine->periods;
    }
    settle->scouted = most_of(outlook.work, outlook.news);
    settle->last_work = most_of(settle->last_work, outlook.work);
    /* What a tick does for the first time belongs in the profile, and the tail may hold it. */
    if (outlook.news > end_of_tail(settle))
        settle->last_work = outlook.news;
}

void settle_end_period(struct machine *machine)
{
    struct settle *settle = &machine->settle;
    uint64_t ended = machine->periods++;
    if (machine->options.settle_periods == 0)
        return;
    if (looked_like_work(machine) && ended > settle->scouted && !settle->is_clear)
        settle->last_work = ended;
    if (ended <= settle->last_work)
        machine->result.working_ticks = machine->worked_until;
    if (is_time_to_look(machine))
        look_ahead(machine);
    if (settle->is_clear && ended >= end_of_tail(settle))
        machine_stop(machine, EMUPROF_STOP_IDLE, "for the next %llu timer periods it only ticks",
                     (unsigned long long)machine->options.settle_periods);
}

void settle_free(struct settle *settle)
{
    lore_free(&settle->lore);
}
