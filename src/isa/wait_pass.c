/*
 * The pass is run three times on symbolic values (symbolic_values.h). The first two let copies
 * settle, such as `last = now`. Whatever the third still changes feeds on itself:
 *
 * - If it moves by a constant, it is a counter or a pointer, and the loop is working.
 * - Otherwise it may have stopped moving, as `flags |= 1` has, or an IT block may be skipping it.
 *   Only the real core can tell, so it is watched.
 *
 * The firmware's variables are watched whenever they are written, since what a device gave may end
 * up in them. Registers and the stack are the loop's scratch space.
 */
#include "isa/wait_pass.h"

#include "isa/symbolic_values.h"

enum {
    MOST_UNROLLED = 8 /* passes of the source in one of the compiled loop */
};

struct judging {
    const struct pass_core *core;
    struct pass_verdict verdict;
    bool may_tally;
    bool works;
    bool always_works;
    bool is_job;
    bool has_counter;
    bool has_feedback;
};

static void watch(struct judging *judging, struct pass_watch place)
{
    struct pass_verdict *verdict = &judging->verdict;
    if (verdict->watch_count < PASS_MOST_WATCHES)
        verdict->watches[verdict->watch_count++] = place;
    else
        judging->works = true;
}

/* Gives true if it counts, which leaves nothing to watch. */
static bool note_counter(struct judging *judging, const struct holding *before,
                         const struct holding *after)
{
    uint32_t step = after->value.offset - before->value.offset;
    judging->has_feedback |= before->value.symbol != after->value.symbol;
    if (before->value.symbol != after->value.symbol || !step)
        return false;
    judging->has_counter = true;
    if (!(judging->may_tally && step <= MOST_UNROLLED && !after->depth)) {
        judging->works = true;
        judging->always_works |= after->is_certain;
    }
    return true;
}

static void judge_registers(struct judging *judging, const struct pass_state *before,
                            const struct pass_state *after)
{
    for (unsigned number = 0; number < ISA_REGISTERS; number++) {
        const struct holding *old = &before->registers[number];
        const struct holding *new = &after->registers[number];
        if (note_counter(judging, old, new) || values_are_equal(old->value, new->value))
            continue;
        if (judging->core->readable & isa_set_of(number))
            watch(judging, (struct pass_watch){WATCH_REGISTER, number, 0});
        else /* flags only follow from the rest */
            judging->works |= number >= ISA_FIRST_FLOAT;
    }
}

static void judge_cell(struct judging *judging, const struct cell *before, const struct cell *after)
{
    uint32_t sp = judging->core->registers[judging->core->isa->stack_pointer];
    uint32_t address = after->address.number;
    bool is_left_behind = after->kind == CELL_STACK && address < sp;
    if (after->kind == CELL_DEVICE) {
        judging->is_job |= after->held.value.origins != 0;
    } else if (is_left_behind || note_counter(judging, &before->held, &after->held)) {
        /* What a call left below SP is never read again. */
    } else if (after->kind == CELL_STACK) {
        if (!values_are_equal(before->held.value, after->held.value))
            watch(judging, (struct pass_watch){WATCH_STACK, address - sp, after->bytes});
    } else if (!cell_is_restored(after)) {
        watch(judging, (struct pass_watch){WATCH_MEMORY, address, after->bytes});
        judging->is_job = true;
    }
}

static bool jumps_back(const struct pass_step *step)
{
    return step[1].depth == step->depth && step[1].address <= step->address;
}

/* Compilers also jump back from code that they have moved out of the way, but only once. */
static bool has_inner_loop(const struct pass_step *steps, size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        for (size_t j = i + 1; jumps_back(&steps[i]) && j + 1 < count; j++) {
            if (steps[j].address == steps[i].address && jumps_back(&steps[j]))
                return true;
        }
    }
    return false;
}

struct pass_verdict pass_judge(const struct pass_core *core, const struct pass_step *steps,
                               size_t count)
{
    struct pass_state after;
    pass_state_init(&after, core);
    pass_state_run(&after, core, steps, count);
    pass_state_run(&after, core, steps, count);
    struct pass_state before = after;
    pass_state_run(&after, core, steps, count);

    struct judging judging = {.core = core,
                              .may_tally = core->may_tally && before.decisions == after.decisions,
                              .works = after.is_lost || after.drives ||
                                       after.cell_count != before.cell_count};
    if (!after.is_lost) {
        judge_registers(&judging, &before, &after);
        for (size_t i = 0; i < before.cell_count; i++)
            judge_cell(&judging, &before.cells[i], &after.cells[i]);
    }
    struct pass_verdict verdict = judging.verdict;
    verdict.is_only_way = !after.forks && !after.is_lost;
    verdict.is_self_contained = !after.reaches_out && !after.sleeps && !judging.has_counter;
    verdict.only_copies = !judging.has_feedback;
    verdict.is_bounded = !values_are_equal(before.last_decision, after.last_decision);
    if (judging.works)
        verdict.kind = judging.always_works || verdict.is_only_way ? PASS_COUNTS : PASS_WORKS;
    else if (!judging.is_job && !has_inner_loop(steps, count))
        verdict.kind = PASS_WAITS;
    else /* a pass that sleeps comes round only by an interrupt */
        verdict.kind = after.sleeps ? PASS_WORKS : PASS_MAY_WAIT;
    return verdict;
}
