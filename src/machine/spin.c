#include "machine/spin.h"

#include "base/bounds.h"
#include "base/bytes.h"
#include "isa/isa.h"
#include "machine/board.h"

/* A look costs under 1% of the run, and an endless loop adds little to a run of any length. */
enum {
    LOOKS_PER_DOUBLING = 16,
    LEAST_INTERVAL = 512,
    MOST_INTERVAL = 1 << 21,
    INSTRUCTIONS_PER_STEP = 8192,
    LEAST_STEPS = 24,
    SAMPLE_GAP = 4096, /* in ticks */
    FIRST_ANCHOR = 4,
    LONGEST_STRAIGHT_LOOP = 512, /* in instructions */
    MOST_STEPS = MOST_INTERVAL / INSTRUCTIONS_PER_STEP
};

static const char endless[] = "is in an endless loop that nothing can interrupt";

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
    return most_of(low, least_of(value, high));
}

uint64_t spin_digest(const struct machine *machine, uint32_t pc)
{
    uint64_t digest = map_scatter(map_pair(pc, machine->clock_reads + machine->printed)) ^
                      machine->peripherals.digest;
    for (const struct register_run *run = machine->core->registers; run->count > 0; run++) {
        for (int i = 0; i < run->count; i++) {
            uint64_t value = 0;
            uc_reg_read(machine->uc, run->first + i, &value);
            digest = map_scatter(digest ^ value);
        }
    }
    return digest;
}

/* Whether the code from PC on comes back there with no choice and no call, as `for (;;);` does. */
static bool is_in_straight_loop(const struct machine *machine)
{
    const struct isa *isa = machine->core == &cortex_m_core ? &isa_thumb : &isa_rv32;
    uint32_t address = machine->pc;
    unsigned guards = 0;
    for (int i = 0; i < LONGEST_STRAIGHT_LOOP; i++) {
        uint8_t bytes[ISA_LONGEST_INSTRUCTION];
        little_put_word(bytes, memory_word(&machine->memory, address));
        struct instruction instruction = isa->decode(bytes, address);
        bool is_jump = instruction.flow == FLOW_JUMP && !instruction.conditional && guards == 0;
        if (!is_jump && instruction.flow > FLOW_BARRIER)
            return false;
        guards = guards ? guards - 1 : instruction.guards;
        address = is_jump ? instruction.target : address + instruction.size;
        if (address == machine->pc)
            return true;
    }
    return false;
}

void spin_end_for_good(struct machine *machine, const char *doing)
{
    uint32_t exit_address;
    machine->result.working_ticks = machine->worked_until;
    machine->spin.is_deadlocked = machine->is_masking && !is_in_straight_loop(machine);
    /* With no system to return to, a C library's _exit spins with the status still in hand. */
    if (image_symbol(machine->options.images[0], "_exit", &exit_address) &&
        machine->pc == exit_address)
        semihosting_exit(machine, machine_get(machine, machine->core->argument_register));
    else
        machine_stop(machine, EMUPROF_STOP_IDLE, "%s%s %s",
                     machine->spin.is_deadlocked ? "with a pending interrupt masked, " : "",
                     machine_place(machine, machine->pc).text, doing);
}

/* Gives false once the machine is no longer simply running on within one timer period. */
static bool step(struct machine *machine)
{
    uint64_t periods = machine->periods;
    machine_step(machine, 0);
    return !machine->result.stop && machine->periods == periods;
}

/* Gives the branches in a cycle of register states, or 0. */
static size_t find_cycle(struct machine *machine, size_t steps)
{
    uint64_t seen[MOST_STEPS];
    for (size_t i = 0; i < steps && step(machine); i++) {
        seen[i] = spin_digest(machine, machine->pc);
        for (size_t j = 0; j < i; j++) {
            if (seen[j] == seen[i])
                return i - j;
        }
    }
    return 0;
}

static uint64_t whole_digest(struct machine *machine)
{
    return spin_digest(machine, machine->pc) + memory_digest(&machine->memory) +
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
    machine->spin.next_look = 2 * machine_instructions(machine);
    return false;
}

/* A wait for an interrupt, in code that a speed-up has made free, lasts until that interrupt. */
static void wait_in_no_time(struct machine *machine, size_t length)
{
    struct map *proven = &machine->spin.proven;
    if (map_get(proven, machine->pc) == MAP_ABSENT && !repeats_in_full(machine, length))
        return;
    map_put(proven, machine->pc, 0);
    machine->is_asleep = true;
}

uint64_t spin_outward_acts(struct machine *machine)
{
    return machine->printed + machine_counts(machine).frames;
}

/* `for (;;) count++;` never repeats, but has no way out unless a pointer walks off its memory. */
static bool has_no_way_out(struct machine *machine)
{
    const struct register_run *integers = machine->core->registers;
    uint32_t before[CORE_MAX_INTEGERS];
    for (int i = 0; i < integers->count; i++)
        before[i] = machine_get(machine, integers->first + i);
    uint32_t pc = machine->pc;
    uint32_t sp = machine_get(machine, machine->core->sp_register);
    uint64_t acts = spin_outward_acts(machine) + machine->device_writes;
    if (!step(machine) || machine->pc != pc ||
        machine_get(machine, machine->core->sp_register) != sp ||
        spin_outward_acts(machine) + machine->device_writes != acts)
        return false;

    for (int i = 0; i < integers->count; i++) {
        uint32_t value = machine_get(machine, integers->first + i);
        if (value != before[i] && memory_writable(&machine->memory, value, 1))
            return false;
    }
    return is_in_straight_loop(machine);
}

/* The state has come round again since there were so many reads of peripherals. */
static void end_cycle(struct machine *machine, uint64_t reads)
{
    uint32_t address;
    if (peripherals_polled(&machine->peripherals, reads, &address))
        peripherals_condemn(machine, address);
    else
        spin_end_for_good(machine, endless);
}

static void look(struct machine *machine, size_t steps)
{
    uint64_t began = machine->now;
    size_t length = find_cycle(machine, steps);
    if (machine->result.stop)
        return;

    uint64_t reads = machine->peripherals.reads;
    if (machine->core->next_interrupt(machine) != NEVER) {
        if (length > 0 && machine->now == began)
            wait_in_no_time(machine, length);
    } else if (length == 0) {
        if (has_no_way_out(machine))
            spin_end_for_good(machine, endless);
    } else if (repeats_in_full(machine, length)) {
        end_cycle(machine, reads);
    }
}

void spin_notice_write(struct machine *machine)
{
    uint64_t now = machine_ticks(machine);
    if (now >= machine->spin.next_sample && machine->core->next_interrupt(machine) == NEVER) {
        machine->spin.next_sample = now + SAMPLE_GAP;
        machine->spin.has_sample = true;
        machine_attend(machine);
    }
}

/* Brent's method: the anchor moves up at each power of two. */
static void take_sample(struct machine *machine)
{
    struct spin *spin = &machine->spin;
    uint64_t digest = spin_digest(machine, machine->pc);
    spin->has_sample = false;
    if (digest == spin->anchor) {
        spin->anchor = 0;
        if (whole_digest(machine) == spin->whole_anchor) {
            end_cycle(machine, spin->anchor_reads);
            spin->samples = 0;
        }
    }
    spin->samples++;
    if (spin->samples >= FIRST_ANCHOR && (spin->samples & (spin->samples - 1)) == 0) {
        spin->anchor = digest;
        spin->whole_anchor = whole_digest(machine);
        spin->anchor_reads = machine->peripherals.reads;
    }
}

uint64_t spin_watch(struct machine *machine)
{
    struct spin *spin = &machine->spin;
    if (spin->has_sample)
        take_sample(machine);
    uint64_t instructions = machine_instructions(machine);
    bool is_frozen = machine->free_run >= LEAST_INTERVAL;
    if (instructions < spin->next_look && !is_frozen)
        return clamp(spin->next_look - instructions, 0, MOST_INTERVAL);

    uint64_t interval = clamp(instructions / LOOKS_PER_DOUBLING, LEAST_INTERVAL, MOST_INTERVAL);
    spin->next_look = instructions + interval;
    if ((instructions > 0 || is_frozen) && !machine->is_asleep)
        look(machine, clamp(interval / INSTRUCTIONS_PER_STEP, LEAST_STEPS, MOST_STEPS));
    return interval;
}

void spin_free(struct spin *spin)
{
    map_free(&spin->proven);
}
