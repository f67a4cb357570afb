#include "machine/settle.h"

#include <stdlib.h>

#include "machine/board.h"

/* Waiting longer as the run goes on keeps the looks few, and the idle tail a small share of it. */
enum {
    LEAST_QUIET = 16,
    RUN_PER_QUIET = 16
};

static bool was_quiet(struct machine *machine)
{
    struct settle *settle = &machine->settle;
    emuprof_counts before = settle->counts;
    uint64_t activity = settle->activity;
    settle->counts = machine_counts(machine);
    settle->activity = machine->printed + settle->counts.frames;

    uint64_t idle = settle->counts.idle - before.idle;
    uint64_t handlers = settle->counts.busy_handlers - before.busy_handlers;
    uint64_t threads = settle->counts.instructions - before.instructions - idle - handlers;
    /* A main loop that asks several functions for work is not idle code to the profiler. */
    bool only_spins = idle == 0 && machine->spin.is_spinning;
    return settle->activity == activity && handlers <= QUIET_HANDLERS &&
           (threads <= QUIET_THREADS || only_spins);
}

static void look_ahead(struct machine *machine)
{
    struct settle *settle = &machine->settle;
    uint64_t periods = machine->options.settle_periods;
    struct outlook outlook = scout_ahead(machine, periods);
    if (outlook.work != NEVER) {
        settle->work_ahead = outlook.work;
    } else if (outlook.is_polling) {
        peripherals_condemn(machine, outlook.polled);
    } else {
        machine_stop(machine, EMUPROF_STOP_IDLE, "for the next %llu timer periods it only ticks",
                     (unsigned long long)periods);
    }
    settle->quiet = 0;
}

void settle_end_period(struct machine *machine)
{
    struct settle *settle = &machine->settle;
    machine->periods++;
    if (machine->options.settle_periods == 0)
        return;
    settle->quiet = was_quiet(machine) ? settle->quiet + 1 : 0;
    if (machine->periods <= settle->work_ahead + 1)
        settle->quiet = 0;
    if (settle->quiet == 0)
        machine->result.working_ticks = machine->worked_until;
    else if (settle->quiet >= LEAST_QUIET && settle->quiet * RUN_PER_QUIET >= machine->periods)
        look_ahead(machine);
}

void settle_free(struct settle *settle)
{
    map_free(&settle->visits.by_address);
    free(settle->visits.items);
}
