/* The main loop: run, let time pass, deliver interrupts, and know when to stop. */
#include <string.h>

#include "base/bounds.h"
#include "machine/awaited.h"
#include "machine/board.h"

enum {
    PROGRESS_EVERY = 1 << 22,
    MEASURING_SLICE = 1024, /* the most by which working_ticks can be out */
    FREE_CLOCK_READS = 16   /* in one tick: only code that a speed-up made free can do that */
};

/* The profiler counts only inside its window, and the clock leaves out what a speed-up saves. */
uint64_t machine_instructions(struct machine *machine)
{
    uint64_t by_clock = machine->now - machine->epoch - machine->slept;
    uint64_t profiled = emuprof_instructions(machine->profiler);
    return most_of(by_clock, profiled);
}

uint64_t machine_read_clock(struct machine *machine)
{
    uint64_t now = machine_ticks(machine);
    machine->clock_reads++;
    machine->reads_this_tick = now == machine->last_clock_read ? machine->reads_this_tick + 1 : 1;
    machine->last_clock_read = now;
    if (machine->options.is_experiment && machine->reads_this_tick > FREE_CLOCK_READS) {
        machine->wants_tick = true;
        machine_attend(machine);
    }
    return now;
}

void machine_sleep(struct machine *machine, uint64_t ticks)
{
    emuprof_sleep(machine->profiler, ticks);
    machine->slept += ticks;
    machine->now += ticks;
    machine->free_run = 0;
}

static void reset(struct machine *machine)
{
    machine->wants_reset = false;
    uint64_t digest = memory_digest(&machine->memory) + machine->peripherals.digest + 1;
    if (digest == machine->reset_digest) {
        machine_stop(machine, EMUPROF_STOP_STUCK,
                     "the firmware resets itself again and again, each time in the same state");
        return;
    }
    machine->reset_digest = digest;
    machine->is_asleep = false;
    uc_context_restore(machine->uc, machine->reset_context);
    memset(machine->state, 0, machine->core->state_size);
    machine->core->reset(machine);
    emuprof_reset(machine->profiler);
}

static void after_run(struct machine *machine, uc_err status)
{
    emuprof_stop stop = emuprof_stopped(machine->profiler);
    if (stop)
        machine_stop(machine, stop, "%s", "");
    else if (machine->wants_reset) /* whatever followed the request came too late to matter */
        reset(machine);
    else if (status || machine->trap != NO_TRAP)
        machine->core->trap(machine, status);
    else if (machine->pc == machine->until)
        machine_bad_jump(machine, machine->pc);
    else if (!emuprof_ran_out(machine->profiler)) /* only WFI ends a run without a word */
        machine->is_asleep = true;

    peripherals_after_run(machine);
    if (machine->wants_tick) {
        machine_sleep(machine, 1);
        machine->last_clock_read = machine->now;
        machine->wants_tick = false;
    }
}

static void run(struct machine *machine, uint64_t ticks)
{
    emuprof_stop_after(machine->profiler, machine->wants_step ? 0 : ticks);
    if (machine->watches_masks)
        emuprof_stop_at_barrier(machine->profiler);
    machine->wants_step = machine->has_fault_address = false;
    machine->trap = NO_TRAP;
    machine->started = machine->pc;

    uc_err status = emuprof_emu_start(machine->profiler, machine->pc | machine->core->pc_flag,
                                      machine->until, 0, 0);
    machine->pc = machine_get(machine, machine->core->pc_register);
    machine->now = machine_ticks(machine);
    after_run(machine, status);
}

/* Finds where work gave way to idling, on the assumption that within one run it does so once. */
static void run_and_measure(struct machine *machine, uint64_t ticks)
{
    uint64_t began = machine->now;
    emuprof_counts before = machine_counts(machine);
    ticks = least_of(ticks, MEASURING_SLICE);
    run(machine, ticks);
    emuprof_counts after = machine_counts(machine);
    uint64_t idle = after.idle - before.idle;
    if (after.instructions - before.instructions > idle)
        machine->worked_until = machine->now - least_of(idle, machine->now - began);
    if (after.frames > before.frames)
        machine->result.last_frame_ticks =
            (after.frame_ticks - before.frame_ticks) / (after.frames - before.frames);

    /* Outside the profiler's window, all that is known is that something ran. */
    uint64_t ran = after.instructions - before.instructions;
    machine->free_run = machine->now != began ? 0 : machine->free_run + (ran ? ran : ticks);
}

/* Ends the run at a limit, or else gives the ticks that it may still take. */
static uint64_t allowance(struct machine *machine)
{
    const struct machine_options *options = &machine->options;
    uint64_t instructions = machine_instructions(machine);
    if (options->interrupted && *options->interrupted)
        machine_stop(machine, EMUPROF_STOP_INTERRUPTED, "%s", "");
    if (options->max_instructions && instructions >= options->max_instructions)
        machine_stop(machine, EMUPROF_STOP_BUDGET, "--max-instructions %llu",
                     (unsigned long long)options->max_instructions);
    if (options->max_periods && machine->periods >= options->max_periods)
        machine_stop(machine, EMUPROF_STOP_BUDGET,
                     "%llu timer periods, the most unless --max-instructions is given",
                     (unsigned long long)options->max_periods);
    if (options->max_ticks && machine->now >= options->max_ticks)
        machine_stop(machine, EMUPROF_STOP_BUDGET, "it ran far longer than without the speed-up");
    if (options->max_free_run && machine->free_run > options->max_free_run)
        machine_stop(machine, EMUPROF_STOP_BUDGET, "code that takes no time ran on without end");
    if (options->progress && instructions >= machine->next_progress) {
        machine->next_progress = instructions + PROGRESS_EVERY;
        options->progress(options->user, instructions);
    }
    return options->max_instructions ? options->max_instructions - instructions : NEVER;
}

void machine_step(struct machine *machine, uint64_t ticks)
{
    ticks = least_of(ticks, allowance(machine));
    /* A handler that has just been entered runs before another can preempt it. */
    if (!machine->result.stop && !machine->wants_step)
        machine->core->deliver(machine);
    if (machine->result.stop)
        return;

    uint64_t due = machine->core->next_interrupt(machine);
    uint64_t wait = due > machine->now ? due - machine->now : 0;
    if (machine->is_asleep && due == NEVER)
        spin_end_for_good(machine, "sleeps with nothing to wake it");
    else if (machine->is_asleep)
        machine_sleep(machine, wait);
    else if (machine->options.is_experiment)
        run_and_measure(machine, least_of(ticks, wait));
    else
        run(machine, least_of(ticks, wait));

    if (machine->now >= due && !machine->result.stop)
        settle_end_period(machine);
}

/* The profiler has the chains, so it is the one to tell firmware that rests from one that failed.
 */
static void tell_profiler(struct machine *machine)
{
    struct machine_result *result = &machine->result;
    emuprof *profiler = machine->profiler;
    if (result->stop == emuprof_stopped(profiler))
        return;
    emuprof_set_stop(profiler, result->stop, *result->detail ? result->detail : NULL);

    struct awaited awaited;
    bool is_idle = emuprof_stopped(profiler) == EMUPROF_STOP_IDLE;
    if (is_idle && machine->spin.is_deadlocked) {
        result->stop = EMUPROF_STOP_STUCK;
        emuprof_set_stop(profiler, result->stop, result->detail);
    } else if (is_idle && awaited_find(&awaited, machine)) {
        emuprof_set_waiting(profiler, awaited.text);
    }
    if (result->stop != emuprof_stopped(profiler))
        *result->detail = '\0';
    result->stop = emuprof_stopped(profiler);
}

const struct machine_result *machine_run(struct machine *machine)
{
    struct machine_result *result = &machine->result;
    while (!result->stop)
        machine_step(machine, spin_watch(machine));

    tell_profiler(machine);
    result->instructions = machine_instructions(machine);
    result->ticks = machine->now;
    if (result->stop != EMUPROF_STOP_IDLE)
        result->working_ticks = machine->now;
    peripherals_report(machine);
    return result;
}
