/* Runs a copy of the machine ahead, skipping each wait, until it does more than tick. */
#include "base/array.h"
#include "machine/board.h"

/* In instructions. */
enum {
    CARRY = 16, /* by which a tick may differ from the one before, as when it counts a second */
    QUIET = QUIET_HANDLERS + QUIET_THREADS,
    LONGEST_WAKE = 2 * QUIET, /* until it sleeps again: a kernel's idle code is part of it */
    LONGEST_SEARCH = 8192     /* for a loop that only waits */
};

struct scout {
    struct machine *machine;
    struct visits *visits;
    uint64_t first_period;
    uint64_t period;
    uint64_t last_cost;
    uint64_t round; /* of the loop that this period was found waiting in, or 0 */
    uint64_t reads; /* of peripherals, before its last round */
    bool has_work;
};

/* The first period only shows what ticking looks like. */
static bool is_warm(const struct scout *scout)
{
    return scout->period > scout->first_period;
}

static struct visit *find_visit(struct scout *scout, uint32_t address)
{
    struct visits *visits = scout->visits;
    uint32_t index = map_get(&visits->by_address, address);
    if (index != MAP_ABSENT)
        return &visits->items[index];
    scout->has_work |= is_warm(scout);
    if (!ARRAY_RESERVE(visits->items, visits->capacity, visits->count + 1) ||
        !map_put(&visits->by_address, address, (uint32_t)visits->count))
        return NULL;
    return &visits->items[visits->count++];
}

/* If the registers are as they were the last time round, only an interrupt can end this loop. */
static void revisit(struct scout *scout, struct visit *visit, uint32_t address)
{
    struct machine *machine = scout->machine;
    struct visit here = {scout->period, spin_digest(machine, address), machine_ticks(machine),
                         machine->peripherals.reads};
    if (here.digest == visit->digest && here.tick != visit->tick) {
        scout->round = here.tick - visit->tick;
        scout->reads = visit->reads;
        machine_attend(machine);
    }
    *visit = here;
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc, (void)size;
    struct scout *scout = user;
    struct visit *visit = find_visit(scout, (uint32_t)address);
    if (!visit)
        scout->has_work = true;
    else if (visit->period != scout->period)
        *visit = (struct visit){.period = scout->period};
    else if (scout->round == 0)
        revisit(scout, visit, (uint32_t)address);
}

/* Gives the instructions that it ran before it came to wait. */
static uint64_t run_period(struct scout *scout)
{
    struct machine *machine = scout->machine;
    uint64_t began = machine_instructions(machine);
    uint64_t cost = 0;
    while (machine->periods == scout->period && !machine->result.stop && cost <= LONGEST_SEARCH) {
        uint64_t due = machine->core->next_interrupt(machine);
        if (scout->round != 0 && due != NEVER && due > machine->now) {
            machine_sleep(machine, due - machine->now);
            machine->periods++;
        } else {
            machine_step(machine, LONGEST_SEARCH);
        }
        cost = machine_instructions(machine) - began;
    }
    return cost;
}

static void try_period(struct scout *scout)
{
    struct machine *machine = scout->machine;
    scout->period = machine->periods;
    scout->round = 0;
    uint64_t cost = run_period(scout);
    /* Seeing that a loop repeats takes up to four rounds. */
    uint64_t most = scout->round ? QUIET + 4 * scout->round : LONGEST_WAKE;
    uint64_t change = cost > scout->last_cost ? cost - scout->last_cost : scout->last_cost - cost;
    scout->has_work |= cost > most || cost > LONGEST_SEARCH ||
                       (is_warm(scout) && change > CARRY + scout->round) || machine->result.stop ||
                       machine->printed || machine_counts(machine).frames;
    scout->last_cost = cost;
}

struct outlook scout_ahead(struct machine *machine, uint64_t periods)
{
    struct scout scout = {.machine = machine_clone(machine),
                          .visits = &machine->settle.visits,
                          .first_period = machine->periods,
                          .period = machine->periods};
    for (size_t i = 0; i < scout.visits->count; i++)
        scout.visits->items[i].period = 0;
    uc_hook hook;
    /* With no copy, nothing is known, and running on is the safe side. */
    scout.has_work = !scout.machine || uc_hook_add(scout.machine->uc, &hook, UC_HOOK_BLOCK,
                                                   (void *)on_block, &scout, 1, 0);
    for (uint64_t i = 0; i < periods && !scout.has_work; i++)
        try_period(&scout);
    struct outlook outlook = {.work = scout.has_work ? scout.period : NEVER};
    outlook.is_polling =
        !scout.has_work && scout.round != 0 &&
        peripherals_polled(&scout.machine->peripherals, scout.reads, &outlook.polled);
    machine_close(scout.machine);
    return outlook;
}
