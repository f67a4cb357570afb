/*
 * Works out what has happened since the last block began, given where the core is now.
 *
 * Usually that block ran to its end and went where its last instruction can go. Any other place is
 * a surprise. Then the core's registers are read, and exceptions.c says whether a handler began or
 * ended, and where the interrupted code had got to: the "goal". What is left is to count the block
 * up to there. The block capture has only the goal to go by, and the code capture also has its
 * cursor. If the code cannot have reached the goal by itself, the host moved it (host_moves.c), and
 * if that was unannounced it is a doubt.
 */
#include "base/hints.h"
#include "capture/exceptions.h"
#include "capture/follower.h"

static bool is_stack_as_expected(const struct follower *follower, const struct block *block)
{
    return block->shape.stack == STACK_BY_CONSTANT &&
           core_read(follower->uc, follower->core->sp) ==
               follower->at.sp + (uint32_t)block->shape.before.delta;
}

/* Such a return is made to a special address, and the host completes it. */
static bool returns_across(const struct follower *follower, uint32_t address)
{
    struct activation *top = follower->recorder.top;
    return address == top->return_address && (tail_run_start(top)->flags & ACTIVATION_CROSSING);
}

/* A switch's table, or a helper that returns past one. Vectored handlers begin in mid-function. */
static bool is_nearby(const struct follower *follower, const struct block *block, uint32_t function)
{
    const struct recorder *recorder = &follower->recorder;
    const struct instruction *exit = &block->shape.exit;
    if (!recorder->functions.items[function].size)
        return function == block->place.function && exit->flow == FLOW_INDIRECT_JUMP &&
               !exit->reaches_far;
    return function == block->place.function ||
           (!(recorder->top->flags & ACTIVATION_BASE) && function == recorder->top[-1].function);
}

/* An indirect branch can go anywhere, so it hides an exception unless its target is known. */
static bool is_expected_target(struct follower *follower, const struct block *block,
                               uint32_t address)
{
    const struct recorder *recorder = &follower->recorder;
    enum flow flow = block->shape.exit.flow;
    if (flow == FLOW_TRAP_RETURN || returns_across(follower, address))
        return false;
    if (address == recorder->top->return_address ||
        address >= follower->core->lowest_special_return)
        return true;
    if (recorder->context->kind == PROFILE_CONTEXT_EXCEPTION && flow != FLOW_INDIRECT_CALL &&
        (flow == FLOW_RETURN || block->shape.exit.reaches_far) &&
        !follower_may_have_passed_exit(follower, address))
        return false;

    struct place to = follower_place(follower, address);
    if (to.function == NO_FUNCTION)
        return false;
    const struct function *function = &recorder->functions.items[to.function];
    if (!to.is_entry)
        return is_nearby(follower, block, to.function);
    return function->seen_indirectly && !(function->roles & (ROLE_HANDLER | ROLE_RESET)) &&
           (!follower->by_instruction || is_stack_as_expected(follower, block));
}

static bool is_ordinary(struct follower *follower, const struct block *block, uint32_t address)
{
    enum flow flow = block->shape.exit.flow;
    if (flow == FLOW_TRAP || flow == FLOW_BREAK || !block_can_reach(block, address) ||
        (follower->by_instruction && !follower_ran_through(follower, address, CORES_SP)))
        return false;
    return !flow_is_indirect(flow) || is_expected_target(follower, block, address);
}

static bool is_cut_at(const struct follower *follower, const struct block *block, uint32_t address,
                      uint32_t sp)
{
    return block_holds(block, address) &&
           (!follower->by_instruction ||
            (address >= follower->at.cursor && !follower_ran_through(follower, address, sp)));
}

/* Where the core would be if the block had just run to its end, or NO_ADDRESS. */
static uint32_t likely_successor(const struct block *block)
{
    const struct instruction *exit = &block->shape.exit;
    if (flow_is_indirect(exit->flow))
        return NO_ADDRESS;
    return flow_is_direct(exit->flow) && !exit->conditional ? exit->target : block->end;
}

static void finish_unseen(struct follower *follower, struct block *block, uint32_t sp)
{
    if (block->shape.exit.flow == FLOW_BREAK)
        follower_cut_block(follower, block, block->shape.last, sp);
    else
        follower_finish_block(follower, block, likely_successor(block), sp);
}

static void leave_at(struct follower *follower, struct block *block, uint32_t pc, uint32_t sp)
{
    if (is_cut_at(follower, block, pc, sp))
        follower_cut_block(follower, block, pc, sp);
    else if (block_can_reach(block, pc))
        follower_finish_block(follower, block, pc, sp);
    else
        finish_unseen(follower, block, sp);
}

static void doubt_edge(struct follower *follower, uint32_t address, uint64_t bound)
{
    if (!follower->bare.is_on) /* there, all is in doubt already */
        record_doubt(&follower->recorder, PROFILE_DOUBT_IMPOSSIBLE_EDGE, address, bound);
}

/* An indirect branch can go anywhere, but it cannot leave SP anywhere. */
static bool moves_sp_too(const struct follower *follower, const struct event *event)
{
    const struct shape *shape = &follower->at.block->shape;
    return event->kind == EVENT_NONE && flow_is_indirect(shape->exit.flow) &&
           shape->stack == STACK_BY_CONSTANT && !follower->recorder.context->open_ended &&
           event->sp != follower->at.sp + (uint32_t)shape->before.delta;
}

/* The block hook has only the next address to go by. */
static void infer_from_block(struct follower *follower, struct block *block, uint32_t goal,
                             const struct event *event)
{
    enum flow flow = block->shape.exit.flow;
    bool trapped = flow == FLOW_TRAP || flow == FLOW_BREAK;
    bool holds = block_holds(block, goal);
    bool reaches = goal != NO_ADDRESS ? block_can_reach(block, goal) : flow_is_indirect(flow);
    bool stacked = event->kind == EVENT_ENTRY && goal != NO_ADDRESS;
    if (holds && stacked ? reaches : (!reaches || moves_sp_too(follower, event)) && !trapped)
        doubt_edge(follower, block->place.address, block->count);

    if (holds && (stacked || !reaches))
        follower_cut_block(follower, block, goal, event->sp);
    else if (reaches)
        follower_finish_block(follower, block, goal, event->sp);
    else if (!trapped && block->place.is_entry && goal == follower->recorder.top->return_address)
        follower_cut_block(follower, block, block->place.address, event->sp);
    else
        finish_unseen(follower, block, event->sp);
}

static void pass_cursor(struct follower *follower, struct block *block, uint32_t sp)
{
    if (follower->at.cursor == block->shape.last)
        finish_unseen(follower, block, sp);
    else
        follower_cut_block(follower, block, follower_after_cursor(follower), sp);
}

static bool was_replaced(const struct follower *follower, const struct event *event)
{
    uint32_t goal = event->goal;
    bool returns = goal == NO_ADDRESS ? event->kind == EVENT_RETURN || event->kind == EVENT_CHAIN
                                      : goal == follower->recorder.top->return_address ||
                                            goal >= follower->core->lowest_special_return;
    return returns && follower_may_be_replaced(follower) &&
           follower->at.cursor != follower->at.block->shape.last;
}

/* A hook has moved the core from the cursor, and no instruction explains it. */
static void doubt_cursor(struct follower *follower, struct block *block, uint32_t sp)
{
    uint32_t cursor = follower_cursor(follower);
    enum flow flow = follower->at.cursor == block->shape.last ? block->shape.exit.flow : FLOW_NEXT;
    if (flow != FLOW_BREAK)
        doubt_edge(follower, cursor, 1);
    if (flow_is_direct(flow)) /* it would have gone elsewhere */
        follower_cut_block(follower, block, cursor, sp);
    else
        pass_cursor(follower, block, sp);
}

/* The code hook saw every instruction begin; only the last may not have ended. */
static void infer_from_cursor(struct follower *follower, struct block *block, uint32_t goal,
                              const struct event *event)
{
    uint32_t cursor = follower_cursor(follower);
    bool trapped = follower->at.cursor == block->shape.last && block->shape.exit.flow == FLOW_TRAP;
    if (was_replaced(follower, event)) {
        follower_cut_block(follower, block, cursor, event->sp);
        return;
    }

    if (goal == NO_ADDRESS || trapped) {
        pass_cursor(follower, block, event->sp);
    } else if (is_cut_at(follower, block, goal, event->sp)) {
        follower_cut_block(follower, block, goal, event->sp);
    } else if (follower_ran_through(follower, goal, event->sp) && block_can_reach(block, goal)) {
        if (moves_sp_too(follower, event))
            doubt_edge(follower, cursor, 1);
        follower_finish_block(follower, block, goal, event->sp);
    } else if (follower_could_move(follower, cursor, goal, event->view.link & ~1U)) {
        follower_cut_block(follower, block, cursor, event->sp);
    } else {
        doubt_cursor(follower, block, event->sp);
    }
}

/* The instruction at the event's goal raised the exception, so no hook has carried it out. */
static bool is_trap(const struct follower *follower, const struct event *event)
{
    return event->kind == EVENT_ENTRY &&
           follower->core->is_trap(exceptions_number(follower, &event->view, event->address));
}

static void leave_block(struct follower *follower, const struct event *event, bool halted)
{
    struct position *at = &follower->at;
    struct block *block = at->block;
    /* Unicorn discards a write to PC among conditional instructions. */
    bool discarded = at->redirected && event->kind == EVENT_NONE &&
                     event->goal != at->redirected_to && block_holds(block, at->cut) &&
                     (block_holds(block, event->goal) || block_can_reach(block, event->goal));
    bool laps = at->redirected ? at->laps && block_holds(block, at->cut)
                               : follower->by_instruction && !halted && event->goal == at->cursor &&
                                     !is_trap(follower, event);
    if (at->redirected)
        leave_at(follower, block, discarded ? event->goal : at->cut, event->sp);
    else if (returns_across(follower, event->goal) && !follower_may_be_replaced(follower))
        leave_at(follower, block, follower->core->lowest_special_return, event->sp);
    else if (follower->by_instruction)
        infer_from_cursor(follower, block, event->goal, event);
    else if (halted && event->kind == EVENT_NONE && block_holds(block, event->goal))
        follower_cut_block(follower, block, event->goal, event->sp);
    else
        infer_from_block(follower, block, event->goal, event);
    if (laps)
        follower_lap(follower);
}

/* Counts what ran, up to where the code that was running had got to. */
static void follow_to_goal(struct follower *follower, const struct event *event, bool halted)
{
    struct recorder *recorder = &follower->recorder;
    struct profile_doubt *doubt = &recorder->doubts[PROFILE_DOUBT_IMPOSSIBLE_EDGE];
    uint64_t doubted = doubt->events;
    bool by_hook =
        follower->at.redirected || (follower->by_instruction && !follower_rests(follower));
    if (!follower_rests(follower))
        leave_block(follower, event, halted);
    if (event->goal == NO_ADDRESS)
        return;

    /* What follows from a guess is in doubt too. */
    bool guessed = doubt->events != doubted;
    uint64_t before = recorder->now;
    follower_move(follower, event->goal, event->sp, event->view.link & ~1U, by_hook && !guessed);
    doubt->bound += guessed ? recorder->now - before : 0;
}

static void trust_target(struct follower *follower, uint32_t address)
{
    struct place to = follower_place(follower, address);
    if (to.function != NO_FUNCTION && to.is_entry)
        follower->recorder.functions.items[to.function].seen_indirectly = true;
}

/* A breakpoint counts once, even if handlers run between the rest on it and the resume. */
static void carry_counted_rest(struct follower *follower, const struct event *event,
                               uint32_t address)
{
    struct position *at = &follower->at;
    struct map *rests = &follower->counted_rests;
    if (event->kind == EVENT_ENTRY && at->rest_counted)
        follower->recorder.failed |= !map_put(rests, map_pair(at->rest, at->sp), 1);
    else if (event->kind == EVENT_ENTRY && rests->count)
        map_remove(rests, map_pair(at->rest, at->sp));
    if (event->kind != EVENT_NONE)
        at->rest_counted = event->kind == EVENT_RETURN && rests->count &&
                           map_get(rests, map_pair(address, event->view.sp)) != MAP_ABSENT;
}

static void settle(struct position *at, uint32_t address, uint32_t sp, uint8_t guards)
{
    at->rest = address;
    at->sp = sp;
    at->guards = guards;
    at->redirected = at->returned = at->resets = at->has_announcement = false;
}

static void explain(struct follower *follower, const struct sighting *sighting, bool halted)
{
    struct position *at = &follower->at;
    uint32_t address = sighting->address;
    struct event event = exceptions_judge(follower, sighting);
    bool indirect = flow_is_indirect(at->block->shape.exit.flow);

    if (event.kind == EVENT_ENTRY && follower->by_instruction && !is_trap(follower, &event))
        follower_doubt_stale_pc(follower, event.goal);
    follow_to_goal(follower, &event, halted);
    if (event.kind == EVENT_NONE && indirect)
        trust_target(follower, address);
    if (event.kind == EVENT_ENTRY && event.goal != NO_ADDRESS && at->rest == follower->stop.address)
        stop_address_reach_before_handler(follower);
    exceptions_apply(follower, &event, address);

    carry_counted_rest(follower, &event, address);
    settle(at, address, event.view.sp,
           event.kind != EVENT_NONE || event.view.guards ? event.view.guards : at->guards);
}

static NEVER_INLINE void explain_all(struct follower *follower, const struct core_view *view,
                                     uint32_t address, bool halted)
{
    struct sighting stacked[MOST_STACKED_AT_ONCE];
    stacked[0] = (struct sighting){.address = address, .view = *view};
    size_t count = 1;
    while (count < MOST_STACKED_AT_ONCE &&
           exceptions_look_under(follower, &stacked[count - 1], &stacked[count]))
        count++;
    struct announcements told = follower->announcements;
    follower->announcements.count = 0;
    while (count--) {
        follower->at.has_announcement = count < told.count;
        follower->at.announced = count < told.count ? told.numbers[told.count - 1 - count] : 0;
        explain(follower, &stacked[count], halted);
    }
}

static NEVER_INLINE void start(struct follower *follower, uint32_t address)
{
    struct core_view view = follower->core->look(follower->uc);
    struct recorder *recorder = &follower->recorder;
    follower->started = true;
    follower->at = (struct position){
        .block = &follower->blocks.none, .sp = view.sp, .rest = address, .guards = view.guards};
    if (view.active)
        exceptions_start_in_handler(follower, &view, address);
    else
        record_start(recorder, address, view.sp, view.link & ~1U);
}

bool follower_arrive(struct follower *follower, uint32_t address, bool halted)
{
    struct position *at = &follower->at;
    struct block *block = at->block;
    if (!follower->started) {
        start(follower, address);
        return false;
    }

    if (!at->redirected && !at->resets && !at->has_announcement) {
        if (follower_rests(follower)) {
            if (address == at->rest && core_read(follower->uc, follower->core->sp) == at->sp)
                return false;
        } else if (halted && is_cut_at(follower, block, address, CORES_SP)) {
            follower_cut_block(follower, block, address, CORES_SP);
            return false;
        } else if (is_ordinary(follower, block, address)) {
            follower_finish_block(follower, block, address, CORES_SP);
            return true;
        }
    }
    struct core_view view = follower->core->look(follower->uc);
    if (exceptions_follow_plainly(follower, &view, address))
        settle(at, address, view.sp, view.guards);
    else
        explain_all(follower, &view, address, halted);
    return false;
}

void follower_leave_block(struct follower *follower, uint32_t pc)
{
    leave_at(follower, follower->at.block, pc, CORES_SP);
}
