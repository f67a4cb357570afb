#include "isa/symbolic_values.h"

#include "base/map.h"

#define NO_FORK UINT8_MAX

enum condition {
    CONDITION_HOLDS,
    CONDITION_FAILS,
    CONDITION_UNKNOWN
};

/* One run through the pass. */
struct runner {
    struct pass_state *state;
    const struct pass_core *core;
    const struct pass_step *steps;
    size_t count;

    const struct pass_step *step;
    struct operands operands;
    enum condition condition;
    uint8_t fork_depth; /* of the outermost open call that has come to a conditional branch */

    /* Of the IT block in progress. */
    struct value guard;
    unsigned slots_left;
    enum condition slots[4]; /* the last first */
};

/* ---- Values ---- */

static struct value constant(uint32_t number)
{
    return (struct value){.offset = number, .number = number, .has_number = true};
}

static struct value named(uint64_t name)
{
    return (struct value){.symbol = map_scatter(name + MAP_GOLDEN_RATIO) | 1};
}

static struct value combined(struct value one, struct value other)
{
    struct value both =
        named(map_scatter(map_scatter(one.symbol + one.offset) + other.symbol) + other.offset);
    both.origins = one.origins | other.origins;
    return both;
}

static struct value shifted(struct value value, unsigned shift)
{
    if (!value.symbol || !shift)
        return value.symbol ? value : constant(value.offset << shift);
    struct value result = combined(value, named(shift));
    result.number = value.number << shift;
    result.has_number = value.has_number;
    return result;
}

static struct value added(struct value one, struct value other)
{
    struct value sum = one.symbol ? one : other;
    if (one.symbol && other.symbol)
        sum = combined(one, other);
    else
        sum.offset = one.offset + other.offset;
    sum.number = one.number + other.number;
    sum.has_number = one.has_number && other.has_number;
    return sum;
}

static struct value first_content(struct value address)
{
    return combined(address, constant(0));
}

bool cell_is_restored(const struct cell *cell)
{
    return values_are_equal(cell->held.value, first_content(cell->address));
}

/* ---- Registers ---- */

void pass_state_init(struct pass_state *state, const struct pass_core *core)
{
    state->cell_count = 0;
    state->last_decision = constant(0);
    state->reaches_out = state->forks = state->is_lost = state->drives = state->sleeps = false;
    for (unsigned number = 0; number < ISA_REGISTERS; number++) {
        struct value value = named(number);
        value.number = core->registers[number];
        value.has_number = core->readable & isa_set_of(number);
        state->registers[number] = (struct holding){.value = value};
    }
}

static struct value in_register(const struct runner *runner, uint8_t number)
{
    return number == ISA_NO_REGISTER ? constant(0) : runner->state->registers[number].value;
}

static struct value result_of(const struct runner *runner, uint64_t reads)
{
    struct value result = named(runner->step->address);
    for (; reads; reads &= reads - 1)
        result = combined(result, in_register(runner, (uint8_t)__builtin_ctzll(reads)));
    return result;
}

static struct value sum_of(const struct runner *runner)
{
    const struct operands *operands = &runner->operands;
    return added(added(in_register(runner, operands->base), constant((uint32_t)operands->offset)),
                 shifted(in_register(runner, operands->index), operands->shift));
}

static void hold(const struct runner *runner, struct holding *holding, struct value value)
{
    if (runner->condition == CONDITION_UNKNOWN)
        value = combined(combined(value, holding->value), runner->guard);
    *holding = (struct holding){value, runner->step->depth, runner->fork_depth == NO_FORK};
}

static void set_register(const struct runner *runner, uint8_t number, struct value value)
{
    if (number != ISA_NO_REGISTER)
        hold(runner, &runner->state->registers[number], value);
}

/* ---- Memory ---- */

static bool is_on_stack(const struct runner *runner, struct value address)
{
    struct value sp = in_register(runner, runner->core->isa->stack_pointer);
    uint32_t pushed = runner->operands.writeback < 0 ? (uint32_t)-runner->operands.writeback : 0;
    return address.symbol == sp.symbol || (sp.has_number && address.number >= sp.number - pushed &&
                                           address.number < runner->core->stack_top);
}

static bool overlaps(const struct cell *cell, struct value address, unsigned bytes)
{
    return cell->address.number - address.number < bytes ||
           address.number - cell->address.number < cell->bytes;
}

static bool is_exactly(const struct cell *cell, struct value address, unsigned bytes)
{
    return cell->address.number == address.number && cell->bytes == bytes;
}

static struct value untouched(const struct runner *runner, struct value address, unsigned bytes)
{
    const struct pass_core *core = runner->core;
    struct value value = first_content(address);
    value.has_number = address.has_number && bytes <= sizeof value.number &&
                       core->read(core->user, address.number, bytes, &value.number) == MEMORY_PLAIN;
    bool is_literal = value.has_number && !runner->operands.reads && bytes == sizeof value.number;
    value.origins |= value.has_number ? FROM_MEMORY : FROM_DEVICE;
    return is_literal ? constant(value.number) : value;
}

/* An address with no number may be that of any cell but a device's. */
static struct value load(const struct runner *runner, struct value address, unsigned bytes)
{
    struct pass_state *state = runner->state;
    struct value value = untouched(runner, address, bytes);
    state->reaches_out |= !value.has_number && !is_on_stack(runner, address);
    for (const struct cell *cell = state->cells; cell < state->cells + state->cell_count; cell++) {
        if (address.has_number ? !overlaps(cell, address, bytes) : cell->kind == CELL_DEVICE)
            continue;
        state->drives |= cell->kind == CELL_DEVICE;
        value = address.has_number && is_exactly(cell, address, bytes)
                    ? cell->held.value
                    : combined(value, cell->held.value);
    }
    /* A short load may extend the sign. */
    value.has_number &= bytes == sizeof value.number || value.number <= INT8_MAX;
    return value;
}

static struct cell *cell_for(const struct runner *runner, struct value address, unsigned bytes)
{
    struct pass_state *state = runner->state;
    for (struct cell *cell = state->cells; cell < state->cells + state->cell_count; cell++) {
        if (is_exactly(cell, address, bytes))
            return cell;
    }
    if (state->cell_count == MOST_CELLS)
        return NULL;
    struct cell *cell = &state->cells[state->cell_count++];
    *cell = (struct cell){address, bytes, .held.value = untouched(runner, address, bytes)};
    if (!is_on_stack(runner, address))
        cell->kind = cell->held.value.has_number ? CELL_VARIABLE : CELL_DEVICE;
    return cell;
}

/* The same word over and over, as to a watchdog, tells a device nothing new. */
static void store(const struct runner *runner, struct value address, unsigned bytes,
                  struct value value)
{
    struct pass_state *state = runner->state;
    struct cell *cell = address.has_number ? cell_for(runner, address, bytes) : NULL;
    state->is_lost |= !cell;
    if (!cell)
        return;
    if (cell->kind == CELL_DEVICE) {
        state->reaches_out = true;
        state->drives |= (value.origins & FROM_DEVICE) ||
                         !(cell_is_restored(cell) || values_are_equal(cell->held.value, value));
        cell->held.value = value;
    } else {
        hold(runner, &cell->held, value);
    }
}

static void transfer(const struct runner *runner)
{
    const struct operands *operands = &runner->operands;
    struct value address = sum_of(runner);
    struct value moved_base =
        added(in_register(runner, operands->base), constant((uint32_t)operands->writeback));
    unsigned bytes = operands->data_count ? operands->bytes / operands->data_count : 0;
    uint64_t others = operands->writes & ~(operands->writeback ? isa_set_of(operands->base) : 0);
    for (unsigned i = 0; i < operands->data_count; i++) {
        if (operands->stores)
            store(runner, address, bytes, in_register(runner, operands->data[i]));
        else
            set_register(runner, operands->data[i], load(runner, address, bytes));
        address = added(address, constant(bytes));
    }
    if (operands->stores && others) /* whether an exclusive store succeeded, or what was swapped */
        set_register(runner, (uint8_t)__builtin_ctzll(others), named(runner->step->address));
    if (operands->writeback)
        set_register(runner, operands->base, moved_base);
}

/* ---- Instructions ---- */

static void compute(const struct runner *runner)
{
    const struct operands *operands = &runner->operands;
    struct value result = result_of(runner, operands->reads);
    struct value exact = result;
    if (operands->operation == OPERATION_SUMS)
        exact = sum_of(runner);
    if (operands->operation == OPERATION_SETS_TOP && !in_register(runner, operands->base).symbol)
        exact = constant((uint32_t)operands->offset |
                         (uint16_t)in_register(runner, operands->base).offset);
    for (uint64_t writes = operands->writes; writes; writes &= writes - 1) {
        uint8_t number = (uint8_t)__builtin_ctzll(writes);
        bool is_target = operands->data_count && number == operands->data[0];
        set_register(runner, number, is_target ? exact : combined(result, constant(number)));
    }
}

static bool is_taken(const struct runner *runner, const struct pass_step *step, unsigned size)
{
    return step + 1 == runner->steps + runner->count || step[1].address != step->address + size;
}

/* If an IT block ends in a branch, the way that the pass went shows which of its slots ran. */
static void open_guard(struct runner *runner, unsigned slots)
{
    const struct isa *isa = runner->core->isa;
    runner->guard = result_of(runner, runner->operands.reads);
    runner->slots_left = slots;
    const struct pass_step *last = runner->step + slots;
    bool is_known = last < runner->steps + runner->count &&
                    flow_is_branch(isa->decode(last->code, last->address).flow);
    for (const struct pass_step *slot = runner->step + 1; is_known && slot < last; slot++) {
        struct operands inner = isa->operands(slot->code, slot->address);
        uint64_t flags = isa_set_of(ISA_ZERO_AND_SIGN) | isa_set_of(ISA_CARRY_AND_OVERFLOW);
        is_known = !inner.writes || (inner.writes & ~flags); /* no comparison changes the flags */
    }
    bool last_ran = is_known && is_taken(runner, last, isa->decode(last->code, last->address).size);
    uint32_t inverted = (uint32_t)runner->operands.offset;
    for (unsigned i = 0; i < slots; i++) {
        bool is_like_last = !((inverted >> i ^ inverted >> (slots - 1)) & 1);
        enum condition known = is_like_last == last_ran ? CONDITION_HOLDS : CONDITION_FAILS;
        runner->slots[slots - 1 - i] = is_known ? known : CONDITION_UNKNOWN;
    }
}

static void note_fork(struct runner *runner, struct value decided_by)
{
    struct pass_state *state = runner->state;
    state->decisions = combined(named(state->decisions), decided_by).symbol;
    if (runner->step + 1 < runner->steps + runner->count)
        state->forks = true;
    else
        state->last_decision = decided_by;
    if (runner->step->depth < runner->fork_depth)
        runner->fork_depth = runner->step->depth;
}

static void run_step(struct runner *runner)
{
    const struct pass_step *step = runner->step;
    struct instruction instruction = runner->core->isa->decode(step->code, step->address);
    runner->operands = runner->core->isa->operands(step->code, step->address);
    bool is_guarded = runner->slots_left;
    runner->condition = is_guarded ? runner->slots[--runner->slots_left] : CONDITION_HOLDS;
    if (step->depth < runner->fork_depth)
        runner->fork_depth = NO_FORK;

    if (is_guarded && flow_is_branch(instruction.flow))
        note_fork(runner, runner->guard);
    else if (instruction.conditional || instruction.flow == FLOW_INDIRECT_JUMP ||
             instruction.flow == FLOW_INDIRECT_CALL)
        note_fork(runner, result_of(runner, runner->operands.reads));
    if (runner->condition == CONDITION_FAILS)
        return;

    enum operation operation = runner->operands.operation;
    runner->state->is_lost |= operation == OPERATION_UNKNOWN || instruction.stack >= STACK_LOADED;
    runner->state->reaches_out |= runner->operands.samples;
    runner->state->sleeps |= operation == OPERATION_SLEEPS;
    if (instruction.guards)
        open_guard(runner, instruction.guards);
    else if (operation == OPERATION_LOADS || operation == OPERATION_STORES)
        transfer(runner);
    else
        compute(runner);
}

void pass_state_run(struct pass_state *state, const struct pass_core *core,
                    const struct pass_step *steps, size_t count)
{
    struct runner runner = {state, core, steps, count, .fork_depth = NO_FORK};
    state->decisions = 0;
    for (runner.step = steps; runner.step < steps + count && !state->is_lost; runner.step++)
        run_step(&runner);
}
