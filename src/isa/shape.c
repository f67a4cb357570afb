#include "isa/shape.h"

static void add_stack_change(struct shape *shape, const struct instruction *instruction)
{
    uint8_t change = instruction->stack;
    if (change == STACK_BY_CONSTANT && instruction->conditional && instruction->stack_delta)
        change = STACK_ADJUSTED;

    if (change != STACK_BY_CONSTANT) {
        shape->stack = change > shape->stack ? change : shape->stack;
        shape->after = (struct stack_steps){0};
        return;
    }
    struct stack_steps *steps = shape->stack == STACK_BY_CONSTANT ? &shape->before : &shape->after;
    steps->delta += instruction->stack_delta;
    if (steps->delta < steps->lowest)
        steps->lowest = steps->delta;
}

struct shape shape_of(const struct code *code, uint8_t guards, bool to_branch)
{
    struct shape shape = {.last_certain = code->address, .guards_left = guards};
    while (shape.size < code->size && !(to_branch && shape.exit.flow != FLOW_NEXT)) {
        struct instruction instruction = code_decode(code, shape.size);
        if (to_branch && shape.count && shape.size + instruction.size > code->size)
            break;

        shape.last = code->address + shape.size;
        if (shape.guards_left) {
            shape.guards_left--;
            instruction.conditional = true;
        } else {
            shape.guards_left = instruction.guards;
            shape.last_certain = shape.last;
        }
        add_stack_change(&shape, &instruction);
        shape.sets_upper_sp |= instruction.sets_upper_sp;
        shape.masks |= instruction.masks;
        shape.exit = instruction;
        shape.size += instruction.size;
        shape.count++;
    }
    return shape;
}

enum {
    REGISTERS = 32
};

/* sources[r] is the set of registers whose values at the loop's top went into r. */
static uint32_t sources_of(const uint32_t *sources, uint32_t registers)
{
    uint32_t all = 0;
    for (; registers; registers &= registers - 1)
        all |= sources[__builtin_ctz(registers)];
    return all;
}

/* A register that feeds itself, over any number of passes, is a counter or a moving pointer. */
static bool feeds_back(const uint32_t *sources, uint32_t written)
{
    uint32_t alive = written;
    for (int pass = 0; pass < REGISTERS && alive; pass++)
        alive = sources_of(sources, alive) & written;
    return alive != 0;
}

/* Whether running [offset, end) in place of jumping over it can only make a pass longer. */
static bool is_detour(const struct code *loop, uint32_t offset, uint32_t end)
{
    while (offset < end) {
        struct instruction instruction = code_decode(loop, offset);
        if (instruction.flow == FLOW_JUMP && instruction.target - loop->address > end)
            return false;
        offset += instruction.size;
    }
    return offset == end;
}

/*
 * Where the shortest pass goes on after an instruction that ends at `offset`: it stays in the loop
 * and skips what it can. Gives UINT32_MAX if its length would not tell it from the others.
 */
static uint32_t shortest_way_on(const struct code *loop, const struct instruction *instruction,
                                uint32_t offset)
{
    uint32_t target = instruction->target - loop->address;
    if (instruction->flow <= FLOW_BARRIER || offset == loop->size)
        return offset;
    if (instruction->flow != FLOW_JUMP || !instruction->conditional)
        return UINT32_MAX;
    if (target >= loop->size)
        return offset;
    return is_detour(loop, offset, target) ? target : UINT32_MAX;
}

uint32_t shape_spin_length(const struct code *loop)
{
    uint32_t sources[REGISTERS];
    for (int number = 0; number < REGISTERS; number++)
        sources[number] = 1U << number;

    uint32_t written = 0;
    uint32_t count = 0;
    uint32_t offset = 0;
    for (; offset < loop->size; count++) {
        struct instruction instruction = code_decode(loop, offset);
        struct operands operands =
            loop->isa->operands(loop->bytes + offset, loop->address + offset);
        offset = shortest_way_on(loop, &instruction, offset + instruction.size);
        if (!operands.pure)
            return 0;

        uint32_t inputs = sources_of(sources, operands.reads);
        for (uint32_t rest = operands.writes; rest; rest &= rest - 1)
            sources[__builtin_ctz(rest)] = inputs;
        written |= operands.writes;
    }
    return offset == loop->size && !feeds_back(sources, written) ? count : 0;
}
