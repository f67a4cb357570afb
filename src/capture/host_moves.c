/*
 * A host that moves PC says only where to. What it stands for follows from the code in between:
 * instructions stepped over, a branch carried out, or a function replaced.
 */
#include "capture/follower.h"

enum {
    MOST_BLOCKS_STEPPED_OVER = 8
};

enum passage {
    PASSAGE_NONE,
    PASSAGE_STRAIGHT, /* no branch is taken */
    PASSAGE_BRANCH,
    PASSAGE_REPLACED_CALLEE /* a direct branch, and a return from where it goes */
};

/* Where a host has put the core. */
struct move {
    uint32_t to;
    uint32_t sp;
    uint32_t link;
    bool by_hook;
};

static enum passage passage_through(struct follower *follower, const struct block *block,
                                    const struct move *move, bool may_be_indirect)
{
    const struct instruction *exit = &block->shape.exit;
    uint32_t to = move->to;
    uint32_t callee_returns_to =
        exit->flow == FLOW_CALL ? block->end : follower->recorder.top->return_address;
    if (block_holds(block, to) && to != block->place.address)
        return PASSAGE_STRAIGHT;
    if (flow_is_direct(exit->flow) && to == exit->target &&
        (exit->flow != FLOW_CALL || move->link == block->end))
        return PASSAGE_BRANCH;
    if (flow_is_direct(exit->flow) && to == callee_returns_to && to == move->link &&
        follower_place(follower, exit->target).is_entry)
        return PASSAGE_REPLACED_CALLEE;
    if (to == block->end)
        return PASSAGE_STRAIGHT;
    return flow_is_indirect(exit->flow) && may_be_indirect ? PASSAGE_BRANCH : PASSAGE_NONE;
}

static void count_passage(struct follower *follower, struct block *block, enum passage passage,
                          const struct move *move)
{
    if (passage == PASSAGE_STRAIGHT && move->to != block->end)
        follower_cut_block(follower, block, move->to, move->sp);
    else if (passage == PASSAGE_REPLACED_CALLEE)
        follower_finish_block(follower, block, block->shape.exit.target, move->sp);
    else
        follower_finish_block(follower, block, passage ? move->to : block->end, move->sp);
}

/* With `counts`, it also counts what lies on the way. */
static enum passage walk(struct follower *follower, uint32_t from, const struct move *move,
                         bool counts)
{
    uint8_t guards = follower_rests(follower) ? follower->at.guards : 0;
    for (int steps = 0; steps < MOST_BLOCKS_STEPPED_OVER; steps++) {
        struct block *block = blocks_get(&follower->blocks, from, BLOCK_TO_BRANCH, guards);
        if (!block)
            break;
        /* On Unicorn 2.0, an earlier hook that carries out BLXNS keeps ours from seeing it. */
        bool hidden = follower->by_instruction && follower->quirks.has_stale_pc &&
                      !follower->at.redirected && block->shape.exit.changes_security;
        bool next_is_exit = block->count == 1 || (block->count == 2 && hidden);
        enum passage passage =
            passage_through(follower, block, move, move->by_hook && !steps && next_is_exit);
        bool may_go_on = block->shape.exit.flow <= FLOW_BARRIER || block->shape.guards_left;
        if (passage == PASSAGE_NONE && !may_go_on)
            break;
        if (counts)
            count_passage(follower, block, passage, move);
        if (passage != PASSAGE_NONE)
            return passage;
        from = block->end;
        guards = block->shape.guards_left;
    }
    return PASSAGE_NONE;
}

void follower_lap(struct follower *follower)
{
    struct position *at = &follower->at;
    struct block *block = blocks_get(&follower->blocks, at->rest, BLOCK_TO_BRANCH, 0);
    if (block && block->shape.exit.needs_host && block->shape.exit.target == at->rest)
        follower_finish_block(follower, block, at->rest, CORES_SP);
}

bool follower_could_move(struct follower *follower, uint32_t from, uint32_t to, uint32_t link)
{
    return walk(follower, from, &(struct move){to, 0, link, true}, false) != PASSAGE_NONE;
}

static void return_to(struct follower *follower, uint32_t to, uint32_t sp)
{
    record_stack_switch(&follower->recorder, follower->at.sp, sp);
    record_branch(
        &follower->recorder,
        &(struct branch){.flow = FLOW_RETURN, .to = follower_place(follower, to), .sp = sp});
}

static void displace(struct follower *follower, uint32_t to, uint32_t sp, uint32_t link)
{
    struct position *at = &follower->at;
    record_stack_move(&follower->recorder, STACK_LOADED, at->sp, sp);
    if (to != at->rest)
        record_displacement(&follower->recorder, at->rest, follower_place(follower, to), sp, link);
}

void follower_move(struct follower *follower, uint32_t to, uint32_t sp, uint32_t link, bool by_hook)
{
    struct position *at = &follower->at;
    struct move move = {to, sp, link, by_hook};
    uint32_t from = at->rest;
    bool special = from >= follower->core->lowest_special_return;
    bool moves = to != from;
    if (to >= follower->core->lowest_special_return) {
        /* A replaced function returns, and the host has yet to say where to. */
    } else if (moves &&
               (special || (to == follower->recorder.top->return_address &&
                            follower_place(follower, from).is_entry && !at->rest_counted))) {
        return_to(follower, to, sp);
    } else if (moves && at->rest_counted && to - from <= ISA_LONGEST_INSTRUCTION) {
        at->guards = 0; /* a short breakpoint may stand for a long instruction */
    } else if (moves && !at->rest_counted && walk(follower, from, &move, false)) {
        if (walk(follower, from, &move, true) == PASSAGE_REPLACED_CALLEE)
            return_to(follower, to, sp);
        else
            record_stack_switch(&follower->recorder, at->sp, sp);
    } else {
        displace(follower, to, sp, link);
        at->guards = moves ? 0 : at->guards;
    }
    at->rest_counted &= at->rest == to;
    at->rest = to;
    at->sp = sp;
}
