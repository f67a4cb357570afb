/*
 * The copy runs one timer period at a time, and decides of each whether it only ticked. That takes
 * three things, of which none is a matter of size:
 *
 * 1. It comes to a wait: a round of code after which the registers, the peripherals and RAM are all
 *    as before, so that only an interrupt can end it. A sleeping core is woken early to show that.
 *    Further rounds change nothing but the time, and the copy skips them.
 * 2. Threads run no code but that round's. The exception is a tickless kernel's idle thread, which
 *    does the tick's bookkeeping itself, and is judged as a handler.
 * 3. Handlers do nothing new. Each thing that they do is a fact: they went from this block to that
 *    one, this word grew by that much, the peripherals got into this state. A tick that only counts
 *    has a handful of facts and repeats them; a carry into seconds adds a few, once. A handler that
 *    computes or copies makes new ones all the time. One that has a job in only some periods goes
 *    round more loops in those.
 *
 * A delay can outlast any look. So when a look has found nothing, the copy leaps ahead in time by
 * moving on the words that only counted, and sees whether a thread then runs other code.
 */
#include "machine/scout.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/bounds.h"
#include "machine/board.h"
#include "machine/counters.h"

enum {
    SLICE = 1 << 12,          /* instructions in one step */
    LONGEST_SEARCH = 1 << 20, /* the effort of finding a wait; if there is none, the run goes on */
    STACK_PIECE = 64,
    STACK_MARGIN = 256, /* below SP: what a function can use between two blocks */
    SWEEP_GROWTH = 8,
    LEAPS = 9,       /* each as long as all before it: in all, nearly three hours at 1 kHz */
    ROUND_WAKES = 4, /* the most sleeps in one round: compilers unroll `for (;;) __WFI();` too */

    /* Costs, in instructions that would take as long. */
    COPY_EFFORT = 200000,
    PERIOD_EFFORT = 100,
    CHUNK_EFFORT = 10,

    /* A look that has found something cannot end the run, so it need not look far for more. */
    QUIET_AFTER_A_FIND = 2048
};

enum fact_kind {
    FACT_EDGE = 1,
    FACT_WORD,
    FACT_WORD_COUNT,
    FACT_PERIPHERALS
};

/* A block of code, as run by a thread or by a handler. */
struct visit {
    uint64_t last;      /* the number of its last run, among those of all blocks */
    uint64_t runs;      /* in the period */
    uint32_t came_from; /* the visit before the first of those */
    uint32_t address;
    bool in_handler;
};

/* Brent's search for a round: a block is held against an anchor that moves up at each power of 2.
 */
struct search {
    uint64_t anchored; /* the number of the last run before the round */
    uint64_t reach;
    uint32_t address;
    uint64_t digest;
    uint64_t tick;
    uint64_t reads;     /* of peripherals */
    bool is_confirming; /* the registers have repeated, and now RAM is compared too */
    uint64_t ram_digest;
    bool is_found;
    uint64_t round; /* in ticks */
};

/* Starts afresh with each period. */
struct period {
    uint64_t number;
    uint64_t first_run;
    struct search search;
    size_t visit_count;
    size_t fact_count;
    uint64_t changed_words;
    unsigned wakes;
    unsigned handler_entries;
    bool has_left_handler;
    bool has_woken_masked;
    uint64_t due; /* the next interrupt, as the first handler left it */
    bool is_tickless;
};

struct scout {
    struct machine *original;
    struct machine *machine;
    struct lore *lore;
    struct period period;

    struct map visit_index;
    struct visit *visits;
    size_t visit_capacity;
    uint32_t *visited; /* in this period */
    size_t visited_capacity;
    uint64_t *facts; /* of this period */
    size_t fact_capacity;

    uint64_t runs; /* of blocks */
    uint32_t last_visit;
    bool was_in_handler;
    uint64_t last_loops; /* that handlers went round in the last period that had no other work */
    uint64_t chunks_compared;
    uint64_t waits;
    uint64_t round_blocks; /* of the last wait, which is where the next search begins */
    uint64_t next_sweep;   /* in waits */
    struct counters counters;
    bool has_new_thread_code;
    struct outlook outlook;
    bool is_lost; /* it no longer does what the real run will, or memory ran out */
};

static void add_fact(struct scout *scout, enum fact_kind kind, uint64_t subject)
{
    struct period *period = &scout->period;
    if (ARRAY_RESERVE(scout->facts, scout->fact_capacity, period->fact_count + 1))
        scout->facts[period->fact_count++] = map_scatter(subject) + kind;
    else
        scout->is_lost = true;
}

/* ---- RAM ---- */

static void note_stack(struct scout *scout)
{
    struct machine *machine = scout->machine;
    struct map *stacks = &scout->lore->stacks;
    uint32_t top = machine_get(machine, machine->core->sp_register) / STACK_PIECE;
    bool is_known = map_get(stacks, top) == true;
    for (uint32_t below = 0; !is_known && below <= STACK_MARGIN / STACK_PIECE; below++) {
        if (below == 0 || map_get(stacks, top - below) == MAP_ABSENT)
            scout->is_lost |= !map_put(stacks, top - below, below == 0);
    }
}

/* What is left on a stack depends on where the interrupt came, so it is no fact. */
static void on_change(void *user, uint32_t address, uint32_t difference)
{
    struct scout *scout = user;
    if (map_get(&scout->lore->stacks, address / STACK_PIECE) != MAP_ABSENT)
        return;
    scout->period.changed_words++;
    if (!scout->outlook.work && !scout->outlook.news)
        scout->is_lost |= !counters_note(&scout->counters, address, difference);
    add_fact(scout, FACT_WORD, map_pair(address, difference));
}

static uint64_t ram_digest(struct scout *scout)
{
    struct ram_watch *ram = &scout->lore->ram;
    ram_watch_compare(ram, on_change, scout);
    scout->chunks_compared += ram->count;
    return ram->digest;
}

/* What it finds was missed until now, so the next look has to go over these periods again. */
static bool sweep(struct scout *scout)
{
    bool has_found =
        ram_watch_sweep(&scout->lore->ram, &scout->machine->memory, &scout->original->memory);
    if (has_found)
        scout->outlook.news = most_of(scout->outlook.news, scout->original->periods);
    return has_found;
}

/* ---- Finding the wait ---- */

static void drop_anchor(struct scout *scout, uint32_t address, uint64_t reach)
{
    struct machine *machine = scout->machine;
    scout->period.search = (struct search){.anchored = scout->runs,
                                           .reach = reach,
                                           .address = address,
                                           .digest = spin_digest(machine, address),
                                           .tick = machine_ticks(machine),
                                           .reads = machine->peripherals.reads};
}

/* The first waits are checked against all of RAM, and then ever fewer. */
static bool has_round_changed_ram(struct scout *scout)
{
    struct search *search = &scout->period.search;
    if (ram_digest(scout) != search->ram_digest)
        return true;
    if (scout->waits >= scout->next_sweep) {
        search->is_confirming = !sweep(scout);
        if (!search->is_confirming)
            return true;
        scout->next_sweep = SWEEP_GROWTH * scout->waits + 1;
    }
    return false;
}

static bool is_back_at_anchor(struct scout *scout, uint32_t address)
{
    const struct search *search = &scout->period.search;
    return search->reach > 0 && address == search->address &&
           spin_digest(scout->machine, address) == search->digest &&
           machine_ticks(scout->machine) != search->tick;
}

static void begin_to_confirm(struct scout *scout, uint32_t address, uint64_t reach)
{
    drop_anchor(scout, address, reach);
    scout->period.search.ram_digest = ram_digest(scout);
    scout->period.search.is_confirming = true;
}

/* Back at the anchor with the same registers: it is a wait if RAM is the same too. */
static bool confirm(struct scout *scout)
{
    struct search *search = &scout->period.search;
    search->is_found = !has_round_changed_ram(scout);
    search->round = machine_ticks(scout->machine) - search->tick;
    scout->waits += search->is_found;
    if (search->is_found)
        scout->round_blocks = most_of(1, scout->runs - search->anchored);
    return search->is_found;
}

static void search_on(struct scout *scout, uint32_t address)
{
    const struct search *search = &scout->period.search;
    bool is_back = is_back_at_anchor(scout, address);
    if (is_back && !search->is_confirming)
        begin_to_confirm(scout, address, search->reach);
    else if (is_back && confirm(scout))
        machine_attend(scout->machine);
    else if (scout->runs - search->anchored >= search->reach)
        drop_anchor(scout, address, most_of(scout->round_blocks, 2 * search->reach));
}

/* It slept with interrupts masked, let the tick in, switched to no thread, and set the timer anew.
 */
static bool is_tickless(struct scout *scout)
{
    const struct period *period = &scout->period;
    return period->has_woken_masked && period->handler_entries == 1 && period->has_left_handler &&
           scout->machine->core->next_interrupt(scout->machine) != period->due;
}

/* A core may wake for no reason, and firmware that is waiting then goes back to sleep. */
static void question_sleep(struct scout *scout)
{
    struct machine *machine = scout->machine;
    struct period *period = &scout->period;
    bool sleeps_on_exit = scout->was_in_handler && !machine->core->is_in_handler(machine);
    const struct search *search = &period->search;
    if (period->wakes > 0 && is_back_at_anchor(scout, machine->pc) && confirm(scout))
        return;
    /* It gets a second anchor, since the first round may still carry on what the tick brought. */
    scout->is_lost |= period->wakes == 2 * ROUND_WAKES;
    if (period->wakes % ROUND_WAKES == 0 || !search->is_confirming)
        begin_to_confirm(scout, machine->pc, 1);
    period->is_tickless = period->wakes == 0 && is_tickless(scout);
    if (period->is_tickless || sleeps_on_exit) {
        confirm(scout);
    } else {
        period->wakes++;
        machine->is_asleep = false;
    }
}

/* ---- Following the code ---- */

static struct visit *find_visit(struct scout *scout, uint32_t address, bool in_handler)
{
    struct period *period = &scout->period;
    uint64_t key = map_pair(in_handler, address);
    uint32_t index = map_get(&scout->visit_index, key);
    if (index == MAP_ABSENT) {
        index = (uint32_t)scout->visit_index.count;
        scout->has_new_thread_code |= !in_handler;
        if (!ARRAY_RESERVE(scout->visits, scout->visit_capacity, index + 1U) ||
            !ARRAY_RESERVE(scout->visited, scout->visited_capacity, index + 1U) ||
            !map_put(&scout->visit_index, key, index))
            return NULL;
    }
    struct visit *visit = &scout->visits[index];
    if (visit->last <= period->first_run) {
        *visit = (struct visit){
            .came_from = scout->last_visit, .address = address, .in_handler = in_handler};
        scout->visited[period->visit_count++] = index;
        note_stack(scout);
    }
    scout->last_visit = index;
    return visit;
}

static void follow_context(struct scout *scout, bool in_handler)
{
    struct machine *machine = scout->machine;
    struct period *period = &scout->period;
    period->handler_entries += in_handler && !scout->was_in_handler;
    period->has_woken_masked |= machine->is_masking && period->handler_entries == 0;
    if (scout->was_in_handler && !in_handler && !period->has_left_handler) {
        period->has_left_handler = true;
        period->due = machine->core->next_interrupt(machine);
        /* After a long handler, the search would otherwise take as long again. */
        if (period->wakes == 0)
            period->search.reach = 0;
    }
    scout->was_in_handler = in_handler;
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc, (void)size;
    struct scout *scout = user;
    bool in_handler = scout->machine->core->is_in_handler(scout->machine);
    struct visit *visit = find_visit(scout, (uint32_t)address, in_handler);
    scout->is_lost |= !visit;
    if (!visit)
        return;
    visit->last = ++scout->runs;
    visit->runs++;
    follow_context(scout, in_handler);
    if (!scout->period.search.is_found && scout->period.wakes == 0)
        search_on(scout, (uint32_t)address);
}

/* ---- One period ---- */

/* Whole rounds only, so that the interrupt comes just where it will in the real run. */
static void skip_rounds(struct scout *scout)
{
    struct machine *machine = scout->machine;
    uint64_t due = machine->core->next_interrupt(machine);
    uint64_t round = scout->period.search.round;
    scout->is_lost |= due == NEVER;
    if (due != NEVER && due > machine->now && round > 0 && !machine->is_asleep)
        machine_sleep(machine, (due - machine->now - 1) / round * round);
}

static uint64_t effort_of(struct scout *scout)
{
    return COPY_EFFORT + machine_instructions(scout->machine) +
           PERIOD_EFFORT * (scout->machine->periods - scout->original->periods) +
           CHUNK_EFFORT * scout->chunks_compared;
}

static void run_period(struct scout *scout)
{
    struct machine *machine = scout->machine;
    struct period *period = &scout->period;
    *period = (struct period){.number = machine->periods, .first_run = scout->runs};
    uint64_t began = effort_of(scout);
    while (machine->periods == period->number && !scout->is_lost) {
        machine_step(machine, SLICE);
        if (machine->periods != period->number)
            break;
        if (period->search.is_found)
            skip_rounds(scout);
        else if (machine->is_asleep)
            question_sleep(scout);
        scout->is_lost |= machine->result.stop || effort_of(scout) - began > LONGEST_SEARCH;
    }
    /* It was woken early, and went on to something else. */
    scout->is_lost |= period->wakes > 0 && !period->search.is_found;
}

static bool is_in_round(const struct scout *scout, const struct visit *visit)
{
    return visit->last > scout->period.search.anchored;
}

/* Adds the facts about the code that ran outside the wait. Gives false if that was work. */
static bool weigh_code(struct scout *scout)
{
    const struct period *period = &scout->period;
    uint64_t loops = 0;
    for (size_t i = 0; i < period->visit_count; i++) {
        const struct visit *visit = &scout->visits[scout->visited[i]];
        const struct visit *before = &scout->visits[visit->came_from];
        if (is_in_round(scout, visit))
            continue;
        if (!visit->in_handler && !period->is_tickless)
            return false;
        loops += visit->runs - 1;
        add_fact(scout, FACT_EDGE,
                 map_pair(is_in_round(scout, before) ? 0 : before->address, visit->address));
    }
    bool is_steady = scout->last_loops == NEVER || loops == scout->last_loops;
    scout->last_loops = loops;
    return is_steady;
}

/* Gives whether any of the period's facts was new. */
static bool learn_facts(struct scout *scout)
{
    add_fact(scout, FACT_WORD_COUNT, scout->period.changed_words);
    add_fact(scout, FACT_PERIPHERALS, scout->machine->peripherals.digest);
    struct map *known = &scout->lore->facts;
    bool has_news = false;
    for (size_t i = 0; i < scout->period.fact_count; i++) {
        if (map_get(known, scout->facts[i]) == MAP_ABSENT) {
            has_news = true;
            scout->is_lost |= !map_put(known, scout->facts[i], 0);
        }
    }
    return has_news;
}

static void try_period(struct scout *scout)
{
    struct machine *machine = scout->machine;
    uint64_t acts = spin_outward_acts(machine);
    run_period(scout);
    bool only_ticks =
        scout->period.search.is_found && spin_outward_acts(machine) == acts && weigh_code(scout);
    if (only_ticks && learn_facts(scout))
        scout->outlook.news = scout->period.number;
    if (!only_ticks || scout->is_lost)
        scout->outlook.work = scout->period.number;
    scout->outlook.effort = effort_of(scout);
}

/* ---- One look ---- */

static bool should_go_on(const struct scout *scout, uint64_t allowance)
{
    const struct outlook *outlook = &scout->outlook;
    uint64_t start = scout->original->periods;
    uint64_t now = scout->machine->periods;
    uint64_t found = most_of(outlook->work, outlook->news);
    if (scout->is_lost ||
        now - most_of(start, found + 1) >= scout->original->options.settle_periods)
        return false;
    return !found || (!outlook->work && now - start <= SCOUT_LEARNING_PERIODS) ||
           (outlook->effort < allowance && now - found <= QUIET_AFTER_A_FIND);
}

/* Gives a period up to which the real run has to go on, or 0 if no leap brings any work. */
static uint64_t leap(struct scout *scout)
{
    struct machine *machine = scout->machine;
    uint64_t start = scout->original->periods;
    uint64_t span = machine->periods - start;
    scout->has_new_thread_code = false;
    /* What is noted from here on is no longer the firmware's own doing. */
    struct counters counters = scout->counters;
    scout->counters = (struct counters){0};
    uint64_t times = 1;
    for (; times < 1U << LEAPS && !scout->is_lost && !scout->has_new_thread_code; times *= 2) {
        counters_advance(&counters, &machine->memory, times);
        run_period(scout);
    }
    counters_free(&counters);
    return scout->has_new_thread_code ? start + span * (times / 2) : 0;
}

static void look(struct scout *scout, uint64_t allowance)
{
    struct outlook *outlook = &scout->outlook;
    ram_watch_begin(&scout->lore->ram, &scout->machine->memory);
    do
        try_period(scout);
    while (should_go_on(scout, allowance));
    sweep(scout);
    if (outlook->work || outlook->news)
        return;
    outlook->is_polling = peripherals_polled(&scout->machine->peripherals,
                                             scout->period.search.reads, &outlook->polled);
    /* A tickless kernel's periods are as long as its timer allows, so it has been seen far enough.
     */
    if (scout->original->options.looks_beyond && !outlook->is_polling && !scout->period.is_tickless)
        outlook->work = leap(scout);
    outlook->is_clear = !outlook->work;
}

struct outlook scout_ahead(struct machine *machine, struct lore *lore, uint64_t allowance)
{
    struct scout scout = {.round_blocks = 1,
                          .original = machine,
                          .machine = machine_clone(machine),
                          .lore = lore,
                          .last_loops = NEVER};
    uc_hook hook;
    if (scout.machine &&
        !uc_hook_add(scout.machine->uc, &hook, UC_HOOK_BLOCK, (void *)on_block, &scout, 1, 0))
        look(&scout, allowance);
    else /* nothing is known, and running on is the safe side */
        scout.outlook = (struct outlook){.work = machine->periods, .effort = COPY_EFFORT};
    machine_close(scout.machine);
    map_free(&scout.visit_index);
    free(scout.visits);
    free(scout.visited);
    free(scout.facts);
    counters_free(&scout.counters);
    return scout.outlook;
}

void lore_free(struct lore *lore)
{
    ram_watch_free(&lore->ram);
    map_free(&lore->facts);
    map_free(&lore->stacks);
}
