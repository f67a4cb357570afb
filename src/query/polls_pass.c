/*
 * Runs a pass three times on symbols in place of values, and compares the last two. A branch that
 * tests the same symbol both times cannot change its way by anything that the loop does. If the
 * loop made many passes and was left only by such branches, then an interrupt or a device ended it.
 *
 * A value is a symbol plus a constant. That is enough to tell one stack slot or variable from
 * another, and a counter from any other arithmetic.
 */
#include "query/polls_pass.h"

#include "base/hash.h"

enum {
    ROUNDS = 3,
    MOST_CELLS = 64,
    OUTSIDE_EXITS_PER_OWN = 16 /* a timeout may expire now and then */
};

struct value {
    uint64_t symbol; /* 0 for a plain constant */
    uint32_t plus;
    bool on_stack; /* as an address */
    bool opaque;   /* made from another symbol by more than adding, so it may equal any */
};

/* Memory that the pass has read or written. */
struct cell {
    struct value address;
    uint8_t bytes;
    uint32_t function; /* that first used it */
    bool written;
    struct value value;
};

/* What a step's decision rested on, in one round. */
struct test {
    uint64_t value;
    size_t short_cut;
    uint64_t short_cut_value;
};

struct state {
    const struct poll_pass *pass;
    struct value registers[ISA_REGISTERS];
    struct cell cells[MOST_CELLS];
    size_t cell_count;
    uint64_t guard; /* what decides the guarded steps */
    uint8_t guards_left;
    bool may_skip; /* the step in hand */
};

static uint64_t mixed(uint64_t hash, struct value value)
{
    return hash_number(hash_number(hash, value.symbol), value.plus);
}

static bool same(struct value a, struct value b)
{
    return a.symbol == b.symbol && a.plus == b.plus;
}

static uint64_t mix_of(const struct state *state, uint64_t hash, uint64_t registers)
{
    for (; registers; registers &= registers - 1)
        hash = mixed(hash, state->registers[__builtin_ctzll(registers)]);
    return hash;
}

static struct value value_of(const struct state *state, uint8_t number)
{
    return number == ISA_NO_REGISTER ? (struct value){0} : state->registers[number];
}

static void inherit(struct value *result, struct value input)
{
    result->on_stack |= input.on_stack;
    result->opaque |= input.symbol != 0;
}

/* A guarded step may leave the old value. */
static void assign(const struct state *state, struct value *place, struct value value)
{
    if (state->may_skip) {
        value.symbol = mixed(mixed(state->guard, *place), value);
        inherit(&value, *place);
    }
    *place = value;
}

static void set_register(struct state *state, uint8_t number, struct value value)
{
    if (number != ISA_NO_REGISTER)
        assign(state, &state->registers[number], value);
}

static bool overlaps(const struct cell *cell, struct value address, uint8_t bytes)
{
    return cell->address.symbol == address.symbol &&
           (address.plus - cell->address.plus < cell->bytes ||
            cell->address.plus - address.plus < bytes);
}

/* NULL if there are too many, or if it spans two. */
static struct cell *cell_at(struct state *state, struct value address, uint8_t bytes,
                            uint32_t function)
{
    struct cell *found = NULL;
    for (struct cell *cell = state->cells; cell < state->cells + state->cell_count; cell++) {
        if (overlaps(cell, address, bytes) && found)
            return NULL;
        found = overlaps(cell, address, bytes) ? cell : found;
    }
    if (found || state->cell_count == MOST_CELLS)
        return found;
    struct cell *cell = &state->cells[state->cell_count++];
    *cell = (struct cell){address, bytes, function, false, {.symbol = mixed(0, address)}};
    return cell;
}

static struct value sum_of(const struct state *state, const struct operands *operands)
{
    struct value sum = value_of(state, operands->base);
    struct value index = value_of(state, operands->index);
    uint32_t plus = sum.plus + (index.plus << operands->shift) + (uint32_t)operands->offset;
    if (!sum.symbol && !operands->shift) {
        sum = index;
    } else if (index.symbol) {
        sum.symbol = hash_number(hash_number(sum.symbol, operands->shift), index.symbol);
        inherit(&sum, index);
    }
    sum.plus = plus;
    return sum;
}

static bool transfer(struct state *state, const struct poll_step *step)
{
    const struct operands *operands = &step->operands;
    struct value address = sum_of(state, operands);
    struct value base = value_of(state, operands->base);
    for (size_t i = 0; i < operands->data_count; i++) {
        uint8_t bytes = operands->bytes / operands->data_count;
        struct cell *cell = cell_at(state, address, bytes, step->site->function);
        if (!cell)
            return false;
        cell->written |= operands->stores;
        struct value value = operands->stores ? value_of(state, operands->data[i]) : cell->value;
        if (!same(cell->address, address) || cell->bytes != bytes)
            value = (struct value){.symbol = mixed(mixed(address.plus, cell->value), value)};
        if (operands->stores)
            assign(state, &cell->value, value);
        else
            set_register(state, operands->data[i], value);
        address.plus += bytes;
    }
    base.plus += (uint32_t)operands->writeback;
    if (operands->writeback)
        set_register(state, operands->base, base);
    return true;
}

static void compute(struct state *state, const struct poll_step *step)
{
    const struct operands *operands = &step->operands;
    uint64_t others = operands->writes;
    struct value result = {.symbol = mix_of(state, step->site->encoding, operands->reads)};
    for (uint64_t rest = operands->reads; rest; rest &= rest - 1)
        inherit(&result, state->registers[__builtin_ctzll(rest)]);
    if (operands->operation == OPERATION_SUMS) {
        set_register(state, operands->data[0], sum_of(state, operands));
        others &= ~isa_set_of(operands->data[0]);
    } else if (operands->operation == OPERATION_SETS_TOP &&
               !value_of(state, operands->data[0]).symbol) {
        result = (struct value){.plus = (uint32_t)operands->offset << 16 |
                                        (value_of(state, operands->data[0]).plus & 0xffff)};
    }
    for (; others; others &= others - 1)
        set_register(state, (uint8_t)__builtin_ctzll(others), result);
}

static bool run_step(struct state *state, const struct poll_step *step)
{
    enum operation operation = step->operands.operation;
    if (step->decides && !step->taken) /* a conditional return that is skipped pops nothing */
        return true;
    if (operation == OPERATION_LOADS || operation == OPERATION_STORES)
        return transfer(state, step);
    compute(state, step);
    return operation != OPERATION_UNKNOWN;
}

static bool advance(struct state *state, const struct poll_step *step, uint64_t *tested)
{
    *tested = state->guards_left ? state->guard : mix_of(state, 0, step->operands.reads);
    state->may_skip = state->guards_left && !step->decides;
    bool known = run_step(state, step);
    state->guard = *tested;
    state->guards_left = state->guards_left ? state->guards_left - 1 : step->guards;
    return known;
}

/*
 * Unoptimised code for `a && b` leaves by one branch, which `a` reaches by a short cut when it is
 * false. Gives the branch that this step's other way leads to, or 0, and what it then tests.
 */
static size_t follow_short_cut(const struct state *from, size_t index, uint64_t *tested)
{
    const struct poll_pass *pass = from->pass;
    size_t at = index + 1;
    while (at < pass->length && pass->steps[at].site != pass->steps[index].other_way)
        at++;
    struct state state = *from;
    for (; at < pass->length && advance(&state, &pass->steps[at], tested); at++) {
        if (pass->steps[at].decides)
            return at;
    }
    return 0;
}

static bool run_round(struct state *state, struct test *tests)
{
    for (size_t i = 0; i < state->pass->length; i++) {
        const struct poll_step *step = &state->pass->steps[i];
        tests[i] = (struct test){0};
        if (!advance(state, step, &tests[i].value))
            return false;
        if (step->departures)
            tests[i].short_cut = follow_short_cut(state, i, &tests[i].short_cut_value);
    }
    return true;
}

/* Below SP lie the frames of the pass's own calls, which are dead between passes. */
static bool is_scratch(const struct state *state, const struct cell *cell)
{
    struct value top = state->registers[state->pass->stack_pointer];
    return cell->address.symbol == top.symbol && (int32_t)(cell->address.plus - top.plus) < 0;
}

/*
 * Whether two symbols may be one address. Within a function a compiler reaches a variable in one
 * way. Each function has its own literals, though, and a slot can be reached from two registers.
 */
static bool may_be_one(const struct cell *a, const struct cell *b)
{
    if (a->address.symbol == b->address.symbol || a->address.on_stack != b->address.on_stack)
        return false;
    return a->address.on_stack || a->address.opaque || b->address.opaque ||
           a->function != b->function;
}

static bool may_be_polled(const struct state *state, const struct cell *changed)
{
    for (const struct cell *cell = state->cells; cell < state->cells + state->cell_count; cell++) {
        if (!cell->written && may_be_one(changed, cell))
            return true;
    }
    return false;
}

struct progress {
    bool counts;
    bool computes;  /* changes a variable by more than counting, or walks through memory */
    bool may_alias; /* what it changes might be what it polls */
    bool tests_own; /* some branch depends on what it changes */
    uint64_t own_exits;
    uint64_t outside_exits;
};

static void compare_memory(const struct state *before, const struct state *after,
                           struct progress *progress)
{
    for (size_t i = 0; i < after->cell_count; i++) {
        const struct cell *cell = &after->cells[i];
        if (i >= before->cell_count) {
            progress->computes = true;
            progress->may_alias |= cell->written;
        } else if (!same(cell->value, before->cells[i].value) && !is_scratch(after, cell)) {
            progress->counts = true;
            progress->computes |=
                !cell->address.on_stack && cell->value.symbol != before->cells[i].value.symbol;
            progress->may_alias |= may_be_polled(after, cell);
        }
    }
}

static void compare_tests(const struct poll_pass *pass, const struct test *before,
                          const struct test *after, struct progress *progress)
{
    uint64_t by_short_cuts[POLL_LONGEST] = {0};
    for (size_t i = 0; i < pass->length; i++) {
        uint64_t departures = pass->steps[i].departures;
        if (before[i].value != after[i].value) {
            progress->tests_own |= pass->steps[i].decides;
            progress->own_exits +=
                departures > by_short_cuts[i] ? departures - by_short_cuts[i] : 0;
            continue;
        }
        progress->outside_exits += departures;
        if (after[i].short_cut && before[i].short_cut_value == after[i].short_cut_value)
            by_short_cuts[after[i].short_cut] += departures;
    }
}

enum poll_kind poll_judge(const struct poll_pass *pass)
{
    struct state state = {.pass = pass};
    uint64_t stack_registers = pass->frame.pointers | isa_set_of(pass->stack_pointer);
    for (uint32_t i = 0; i < ISA_REGISTERS; i++)
        state.registers[i] = (struct value){.symbol = i + 1, .on_stack = stack_registers >> i & 1};
    if (pass->frame.first != ISA_NO_REGISTER) {
        state.registers[pass->frame.first] = state.registers[pass->stack_pointer];
        state.registers[pass->frame.first].plus = pass->frame.above_sp;
    }
    struct state before;
    struct test tests[ROUNDS][POLL_LONGEST];
    for (int round = 0; round < ROUNDS; round++) {
        before = state;
        if (!run_round(&state, tests[round]))
            return POLL_WORKS;
    }

    struct progress progress = {0};
    compare_memory(&before, &state, &progress);
    compare_tests(pass, tests[ROUNDS - 2], tests[ROUNDS - 1], &progress);
    for (size_t i = 0; i < ISA_REGISTERS; i++)
        progress.counts |= !same(before.registers[i], state.registers[i]);

    /* A loop that was never left is a counted one cut short, unless it has no count to test. */
    if (progress.own_exits > progress.outside_exits / OUTSIDE_EXITS_PER_OWN ||
        (!progress.outside_exits && progress.tests_own))
        return POLL_WORKS;
    if (progress.may_alias && progress.outside_exits)
        return progress.computes ? POLL_WORKS : POLL_MAY_WAIT;
    if (progress.computes)
        return POLL_MAY_WAIT;
    return progress.counts ? POLL_ONLY_COUNTS : POLL_IS_STILL;
}
