/*
 * Tells from the core's state whether a handler has begun or ended. Nothing here changes the
 * profile.
 *
 * Unicorn has no interrupt controller, so the host stacks frames and sets registers, and need not
 * say so. Most hosts set IPSR, and then a change of that number shows the event. Otherwise an entry
 * shows by EXC_RETURN in LR over a frame that ends at the SP which the code had, and a return by
 * the core being back where a preempted context was left. Two events may come with no instruction
 * between them, as in a tail chain, and then the frames on the stack are read from the top down.
 */
#include "capture/exceptions.h"

static bool is_active(const struct context *context, uint32_t number)
{
    for (; context->kind == PROFILE_CONTEXT_EXCEPTION; context = context->preempted) {
        if (context->exception == number)
            return true;
    }
    return number == 0;
}

/* The last instruction of the block in progress, if that can have run; otherwise FLOW_NEXT. */
static enum flow possible_exit(const struct follower *follower)
{
    const struct position *at = &follower->at;
    bool cut = at->redirected
                   ? block_holds(at->block, at->cut)
                   : follower->by_instruction && at->cursor < at->block->shape.last_certain;
    return cut ? FLOW_NEXT : at->block->shape.exit.flow;
}

static bool has_returned(const struct follower *follower)
{
    const struct position *at = &follower->at;
    uint32_t pc = follower_rests(follower) ? at->rest : at->cut;
    return at->returned || possible_exit(follower) == FLOW_TRAP_RETURN ||
           ((follower_rests(follower) || at->redirected) && pc != NO_ADDRESS &&
            pc >= follower->core->lowest_exception_return);
}

/* Given that the core is, or was interrupted, at this address. */
static bool may_have_returned(const struct follower *follower, uint32_t address)
{
    const struct block *block = follower->at.block;
    enum flow exit = possible_exit(follower);
    if (exit == FLOW_RETURN || exit == FLOW_INDIRECT_JUMP)
        return !follower_may_have_passed_exit(follower, address);
    return follower_may_be_replaced(follower) && !block_holds(block, address) &&
           !(follower_ran_through(follower, address, CORES_SP) && block_can_reach(block, address));
}

/* For a core that shows no number: whether a handler has made its last return. */
static bool has_ended(const struct follower *follower, uint32_t address)
{
    return running_handler(follower) &&
           (has_returned(follower) ||
            (possible_exit(follower) != FLOW_INDIRECT_JUMP &&
             may_have_returned(follower, address) && recorder_is_outermost(&follower->recorder)));
}

/* Whether code that a running handler has interrupted would go on there. */
static bool is_awaited(const struct follower *follower, uint32_t address, uint32_t sp)
{
    const struct context *context = follower->recorder.context;
    while (context->kind == PROFILE_CONTEXT_EXCEPTION) {
        context = context->preempted;
        if (address == context->resume_address && sp == context->resume_sp)
            return true;
    }
    return false;
}

static void read_frame(const struct follower *follower, struct event *event, uint32_t address)
{
    event->framed = event->framed ||
                    follower->core->read_frame(follower->uc, &event->view, address, &event->frame);
}

/* The core shows which exception it handles, and that is not none. */
static enum event_kind judge_by_number(const struct follower *follower, struct event *event,
                                       uint32_t address)
{
    const struct context *handler = running_handler(follower);
    uint32_t number = event->view.active;
    if (handler && (number == HIDDEN_NUMBER || number == handler->exception)) {
        if (address != handler->handler || event->view.sp != handler->first_sp)
            return EVENT_NONE;
        read_frame(follower, event, address);
        return has_returned(follower) || (event->framed && may_have_returned(follower, address))
                   ? EVENT_CHAIN
                   : EVENT_NONE;
    }
    if (handler && is_active(handler, number))
        return EVENT_RETURN;

    read_frame(follower, event, address);
    bool over_another = event->framed && handler && event->frame.active != handler->exception &&
                        event->frame.active != HIDDEN_NUMBER;
    return handler && (has_returned(follower) ||
                       (over_another && may_have_returned(follower, address)))
               ? EVENT_CHAIN
               : EVENT_ENTRY;
}

/* A frame left by an earlier entry, or mere data, does not end at the SP that the code had. */
static bool is_frame_new(struct follower *follower, const struct core_frame *frame)
{
    const struct position *at = &follower->at;
    struct block *ran = at->block;
    uint32_t pc = at->redirected ? at->cut : frame->pc;
    if (frame->pc == follower->recorder.top->return_address) /* which may be on another stack */
        return true;
    if (follower_rests(follower) || pc == ran->place.address)
        return frame->sp == at->sp;
    if (block_holds(ran, pc) &&
        !(ran = blocks_part(&follower->blocks, ran, ran->place.address, pc, ran->guards)))
        return false;
    return ran->shape.stack != STACK_BY_CONSTANT ||
           frame->sp == at->sp + (uint32_t)ran->shape.before.delta ||
           frame->sp == at->sp + (uint32_t)at->block->shape.before.delta;
}

/* The core, or its host, does not show whether a handler is running. */
static enum event_kind judge_by_frame(struct follower *follower, struct event *event,
                                      uint32_t address)
{
    const struct context *handler = running_handler(follower);
    if (handler && handler->shows_number)
        return EVENT_RETURN;
    if (is_awaited(follower, address, event->view.sp))
        return EVENT_RETURN;

    read_frame(follower, event, address);
    bool is_new = event->framed && is_frame_new(follower, &event->frame);
    if (has_ended(follower, is_new ? event->frame.pc : address))
        return event->framed || follower->at.has_announcement ? EVENT_CHAIN : EVENT_RETURN;
    event->framed = is_new;
    return event->framed || follower->at.has_announcement ? EVENT_ENTRY : EVENT_NONE;
}

static bool is_reset(const struct follower *follower, const struct core_view *view,
                     uint32_t address)
{
    const struct position *at = &follower->at;
    if (at->resets)
        return true;
    if (address != follower->reset_address || view->active ||
        is_awaited(follower, address, view->sp))
        return false;
    if (follower_rests(follower))
        return address != at->rest;
    if (address == at->block->place.address && follower_may_be_replaced(follower))
        return false;
    return !flow_is_direct(possible_exit(follower)) || at->block->shape.exit.target != address;
}

/* Whether the core may be about to begin a handler. */
static bool is_fresh(struct follower *follower, const struct sighting *sighting)
{
    const struct context *handler = running_handler(follower);
    uint32_t number = sighting->view.active;
    if (sighting->view.link < follower->core->lowest_exception_return || number == HIDDEN_NUMBER ||
        is_awaited(follower, sighting->address, sighting->view.sp))
        return false;
    if (!number)
        return !(handler && handler->shows_number) &&
               follower_place(follower, sighting->address).is_entry;
    if (handler && number == handler->exception)
        return sighting->address == handler->handler &&
               (has_returned(follower) || may_have_returned(follower, sighting->address));
    return !handler || !is_active(handler, number);
}

bool exceptions_look_under(struct follower *follower, struct sighting *sighting,
                           struct sighting *under)
{
    sighting->framed = is_fresh(follower, sighting) &&
                       follower->core->read_frame(follower->uc, &sighting->view, sighting->address,
                                                  &sighting->frame);
    if (!sighting->framed)
        return false;
    struct core_frame frame = sighting->frame;
    *under =
        (struct sighting){.address = frame.pc, .view = {frame.sp, frame.link, frame.active, 0}};
    if (is_reset(follower, &under->view, under->address))
        return true;
    if (sighting->view.active)
        return frame.active && is_fresh(follower, under);
    return is_fresh(follower, under) &&
           (has_ended(follower, frame.pc) || !is_frame_new(follower, &frame)) &&
           follower->core->read_frame(follower->uc, &under->view, under->address, &frame);
}

uint32_t exceptions_last_sp(const struct follower *follower, enum event_kind kind)
{
    const struct shape *shape = &follower->at.block->shape;
    if (kind == EVENT_RETURN || kind == EVENT_CHAIN) /* a handler leaves its stack as it was */
        return follower->recorder.context->first_sp;
    return follower->at.sp + (uint32_t)shape->before.delta + (uint32_t)shape->after.delta;
}

struct event exceptions_judge(struct follower *follower, const struct sighting *sighting)
{
    uint32_t address = sighting->address;
    struct event event = {.address = address,
                          .view = sighting->view,
                          .framed = sighting->framed,
                          .frame = sighting->frame,
                          .goal = NO_ADDRESS};
    event.sp = event.view.sp;
    if (address >= follower->core->lowest_special_return)
        event.kind = EVENT_NONE;
    else if (is_reset(follower, &event.view, address))
        event.kind = EVENT_RESET;
    else if (event.view.active)
        event.kind = judge_by_number(follower, &event, address);
    else
        event.kind = judge_by_frame(follower, &event, address);

    if (event.kind == EVENT_NONE) {
        event.goal = address;
    } else if (event.kind == EVENT_ENTRY && event.framed) {
        event.goal = event.frame.pc;
        bool sp_known = follower_rests(follower) && event.goal == follower->at.rest;
        event.sp = sp_known ? follower->at.sp : event.frame.sp;
    } else if (event.kind == EVENT_RESET || follower->core->stacks_frames) {
        event.sp = exceptions_last_sp(follower, event.kind);
    }
    return event;
}
