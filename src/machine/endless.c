/*
 * With no timer running, a loop is endless if the machine's whole state comes round again. A short
 * cycle is found by a look: now and then the machine is stepped a few branches, until its registers
 * repeat, and then once more round to see that RAM does too. A long one, such as an LED and a delay
 * loop, is found from samples: the state just after a write to a peripheral is compared with an
 * earlier such state. A loop that only counts never repeats, and is endless if it has no way out.
 */
#include "machine/endless.h"

#include "base/bounds.h"
#include "machine/parts.h"

/* A look costs under 1% of the run, and an endless loop adds little to a run of any length. */
enum {
    LOOKS_PER_DOUBLING = 16,
    LEAST_INTERVAL = 512,
    MOST_INTERVAL = 1 << 21,
    INSTRUCTIONS_PER_STEP = 8192,
    LEAST_STEPS = 24,
    FIRST_ANCHOR = 4,
    LONGEST_STRAIGHT_LOOP = 512, /* in instructions */
    MOST_STEPS = MOST_INTERVAL / INSTRUCTIONS_PER_STEP
};

static const char in_a_loop[] = "is in an endless loop that nothing can interrupt";

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
    return most_of(low, least_of(value, high));
}

/* Whether the code from PC on comes back there with no choice and no call, as `for (;;);` does. */
static bool is_in_straight_loop(const struct machine *machine)
{
    uint32_t address = machine->cpu.pc;
    unsigned guards = 0;
    for (int i = 0; i < LONGEST_STRAIGHT_LOOP; i++) {
        struct instruction instruction = cpu_decode(&machine->cpu, address);
        bool is_jump = instruction.flow == FLOW_JUMP && !instruction.conditional && guards == 0;
        if (!is_jump && instruction.flow > FLOW_BARRIER)
            return false;
        guards = guards ? guards - 1 : instruction.guards;
        address = is_jump ? instruction.target : address + instruction.size;
        if (address == machine->cpu.pc)
            return true;
    }
    return false;
}

void endless_stop(struct machine *machine, const char *doing)
{
    uint32_t exit_address;
    machine->result.working_ticks = machine->loop.worked_until;
    machine->endless.is_deadlocked = machine->cpu.is_masking && !is_in_straight_loop(machine);
    /* With no system to return to, a C library's _exit spins with the status still in hand. */
    if (image_symbol(machine->options.images[0], "_exit", &exit_address) &&
        machine->cpu.pc == exit_address)
        cpu_end_program(&machine->cpu,
                        cpu_get(&machine->cpu, machine->cpu.kind->argument_register));
    else
        journal_stop(&machine->journal, EMUPROF_STOP_IDLE, "%s%s %s",
                     machine->endless.is_deadlocked ? "with a pending interrupt masked, " : "",
                     journal_name(&machine->journal, machine->cpu.pc).text, doing);
}

/* Gives false once the machine is no longer simply running on within one timer period. */
static bool step(struct machine *machine)
{
    uint64_t periods = machine->time.periods;
    machine_step(machine, 0);
    return !machine->journal.stop && machine->time.periods == periods;
}

/* Gives the branches in a cycle of register states, or 0. */
static size_t find_cycle(struct machine *machine, size_t steps)
{
    uint64_t seen[MOST_STEPS];
    for (size_t i = 0; i < steps && step(machine); i++) {
        seen[i] = machine_digest(machine, machine->cpu.pc, true);
        for (size_t j = 0; j < i; j++) {
            if (seen[j] == seen[i])
                return i - j;
        }
    }
    return 0;
}

static uint64_t whole_digest(struct machine *machine)
{
    return machine_digest(machine, machine->cpu.pc, true) + memory_digest(&machine->memory) +
           machine_counts(machine).frames;
}

static bool repeats_in_full(struct machine *machine, size_t length)
{
    uint64_t before = whole_digest(machine);
    bool is_running = true;
    for (size_t i = 0; i < length && is_running; i++)
        is_running = step(machine);
    if (is_running && whole_digest(machine) == before)
        return true;
    /* Reading all of RAM is dear, and a loop that makes its progress there will go on doing so. */
    machine->endless.next_look = 2 * timebase_instructions(&machine->time);
    return false;
}

/* A wait for an interrupt, in code that a speed-up has made free, lasts until that interrupt. */
static void wait_in_no_time(struct machine *machine, size_t length)
{
    struct map *proven = &machine->endless.proven;
    if (map_get(proven, machine->cpu.pc) == MAP_ABSENT && !repeats_in_full(machine, length))
        return;
    map_put(proven, machine->cpu.pc, 0);
    machine->cpu.is_asleep = true;
}

/* Grows with each output, and each write to a device that the machine models. */
static uint64_t effects(struct machine *machine)
{
    return machine_outputs(machine) + machine->bus.writes - machine->peripherals.writes;
}

/* `for (;;) count++;` never repeats, but has no way out unless a pointer walks off its memory. */
static bool has_no_way_out(struct machine *machine)
{
    const struct register_run *integers = machine->cpu.kind->registers;
    uint32_t before[CPU_MOST_REGISTERS];
    for (int i = 0; i < integers->count; i++)
        before[i] = cpu_get(&machine->cpu, integers->first + i);
    uint32_t pc = machine->cpu.pc;
    uint32_t sp = cpu_get(&machine->cpu, machine->cpu.kind->sp_register);
    uint64_t acts = effects(machine);
    if (!step(machine) || machine->cpu.pc != pc ||
        cpu_get(&machine->cpu, machine->cpu.kind->sp_register) != sp || effects(machine) != acts)
        return false;

    for (int i = 0; i < integers->count; i++) {
        uint32_t value = cpu_get(&machine->cpu, integers->first + i);
        if (value != before[i] && memory_writable(&machine->memory, value, 1))
            return false;
    }
    return is_in_straight_loop(machine);
}

/* The state has come round again. `reads` is peripherals.reads as the cycle began. */
static void end_cycle(struct machine *machine, uint64_t reads)
{
    if (!peripherals_blame_poll(&machine->peripherals, &machine->peripherals, reads))
        endless_stop(machine, in_a_loop);
}

static void look(struct machine *machine, size_t steps)
{
    uint64_t began = machine->time.now;
    size_t length = find_cycle(machine, steps);
    if (machine->journal.stop)
        return;

    uint64_t reads = machine->peripherals.reads;
    if (bus_next_event(&machine->bus) != NEVER) {
        if (length > 0 && machine->time.now == began)
            wait_in_no_time(machine, length);
    } else if (length == 0) {
        if (has_no_way_out(machine))
            endless_stop(machine, in_a_loop);
    } else if (repeats_in_full(machine, length)) {
        end_cycle(machine, reads);
    }
}

/* Brent's method: the anchor moves up at each power of two. */
static void take_sample(struct machine *machine)
{
    struct endless *endless = &machine->endless;
    uint64_t digest = machine_digest(machine, machine->cpu.pc, true);
    endless->last_sample = machine->peripherals.samples;
    if (digest == endless->anchor) {
        endless->anchor = 0;
        if (whole_digest(machine) == endless->whole_anchor) {
            end_cycle(machine, endless->anchor_reads);
            endless->samples = 0;
        }
    }
    endless->samples++;
    if (endless->samples >= FIRST_ANCHOR && (endless->samples & (endless->samples - 1)) == 0) {
        endless->anchor = digest;
        endless->whole_anchor = whole_digest(machine);
        endless->anchor_reads = machine->peripherals.reads;
    }
}

uint64_t endless_watch(struct machine *machine)
{
    struct endless *endless = &machine->endless;
    if (endless->last_sample != machine->peripherals.samples)
        take_sample(machine);
    uint64_t instructions = timebase_instructions(&machine->time);
    bool is_frozen = machine->loop.free_run >= LEAST_INTERVAL;
    if (instructions < endless->next_look && !is_frozen)
        return clamp(endless->next_look - instructions, 0, MOST_INTERVAL);

    uint64_t interval = clamp(instructions / LOOKS_PER_DOUBLING, LEAST_INTERVAL, MOST_INTERVAL);
    endless->next_look = instructions + interval;
    /* In a long run, most looks are for short loops only. */
    bool is_brief = interval == MOST_INTERVAL && instructions / interval % LOOKS_PER_DOUBLING != 0;
    uint64_t steps = is_brief ? 0 : interval / INSTRUCTIONS_PER_STEP;
    if ((instructions > 0 || is_frozen) && !machine->cpu.is_asleep)
        look(machine, clamp(steps, LEAST_STEPS, MOST_STEPS));
    return interval;
}

void endless_free(struct endless *endless)
{
    map_free(&endless->proven);
}
