#include "capture/exceptions.h"

enum {
    HIDDEN_NUMBER = 1 /* what IPSR shows while a secure handler calls non-secure code */
};

static struct context *running_handler(const struct follower *follower)
{
    struct context *context = follower->recorder.context;
    return context->kind == PROFILE_CONTEXT_EXCEPTION ? context : NULL;
}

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
    bool cut = at->redirected ? block_holds(at->block, at->cut)
                              : follower->by_instruction && at->cursor < at->block->certain;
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

static bool may_have_returned(const struct follower *follower)
{
    enum flow exit = possible_exit(follower);
    return exit == FLOW_RETURN || exit == FLOW_INDIRECT_JUMP || follower_may_be_replaced(follower);
}

static void read_frame(const struct follower *follower, struct event *event, uint32_t address)
{
    event->framed = follower->core->read_frame(follower->uc, &event->view, address, &event->frame);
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
        return has_returned(follower) || (event->framed && may_have_returned(follower))
                   ? EVENT_CHAIN
                   : EVENT_NONE;
    }
    if (handler && is_active(handler, number))
        return EVENT_RETURN;

    read_frame(follower, event, address);
    bool over_another = event->framed && handler && event->frame.active != handler->exception &&
                        event->frame.active != HIDDEN_NUMBER;
    return handler && (has_returned(follower) || (over_another && may_have_returned(follower)))
               ? EVENT_CHAIN
               : EVENT_ENTRY;
}

/* A frame left by an earlier entry, or mere data, does not end at the SP that the code had. */
static bool is_frame_new(struct follower *follower, const struct core_frame *frame)
{
    const struct position *at = &follower->at;
    struct block *ran = at->block;
    uint32_t pc = at->redirected ? at->cut : frame->pc;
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
    if (handler && address == handler->preempted->resume_address &&
        event->view.sp == handler->preempted->resume_sp)
        return EVENT_RETURN;

    read_frame(follower, event, address);
    if (handler && (has_returned(follower) || (possible_exit(follower) == FLOW_RETURN &&
                                               recorder_is_outermost(&follower->recorder) &&
                                               address != follower->at.block->end)))
        return event->framed || follower->at.has_announcement ? EVENT_CHAIN : EVENT_RETURN;
    event->framed = event->framed && is_frame_new(follower, &event->frame);
    return event->framed || follower->at.has_announcement ? EVENT_ENTRY : EVENT_NONE;
}

static bool is_reset(const struct follower *follower, const struct core_view *view,
                     uint32_t address)
{
    const struct position *at = &follower->at;
    const struct firmware *firmware = follower->recorder.functions.firmware;
    if (at->resets)
        return true;
    if (address != image_contents(firmware->images[0])->entry || view->active)
        return false;
    if (follower_rests(follower))
        return address != at->rest;
    return !flow_is_direct(possible_exit(follower)) || at->block->shape.exit.target != address;
}

/* Whether the core is about to begin a handler, and shows its number. */
static bool is_new(const struct follower *follower, const struct sighting *sighting)
{
    const struct context *handler = running_handler(follower);
    uint32_t number = sighting->view.active;
    if (number <= HIDDEN_NUMBER || sighting->view.link < follower->core->lowest_exception_return)
        return false;
    if (handler && number == handler->exception)
        return sighting->address == handler->handler &&
               (has_returned(follower) || may_have_returned(follower));
    return !handler || !is_active(handler, number);
}

bool exceptions_look_under(const struct follower *follower, const struct sighting *sighting,
                           struct sighting *under)
{
    const struct core *core = follower->core;
    struct core_frame frame;
    if (!is_new(follower, sighting) ||
        !core->read_frame(follower->uc, &sighting->view, sighting->address, &frame))
        return false;
    *under = (struct sighting){frame.pc, {frame.sp, frame.link, frame.active, 0}};
    return is_new(follower, under);
}

struct event exceptions_judge(struct follower *follower, const struct sighting *sighting)
{
    uint32_t address = sighting->address;
    struct event event = {.view = sighting->view, .goal = NO_ADDRESS};
    event.sp = event.view.sp;
    if (is_reset(follower, &event.view, address))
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
    }
    return event;
}

static void enter_handler(struct follower *follower, const struct core_view *view,
                          struct exception_entry *entry)
{
    const struct core *core = follower->core;
    entry->number = view->active;
    entry->shows_number = view->active != 0;
    entry->sp = view->sp;
    if (!entry->number && follower->at.has_announcement)
        entry->number = follower->at.announced;
    if (!entry->number)
        entry->number =
            core->cause(follower->uc, follower->recorder.functions.firmware, entry->handler);

    if (entry->number)
        entry->name = core->name_exception;
    else
        entry->number = CORE_UNNUMBERED + entry->handler;
    record_exception_entry(&follower->recorder, entry);
}

static void leave_handlers(struct recorder *recorder, const struct core_view *view)
{
    bool shows_number = recorder->context->shows_number;
    do
        record_exception_exit(recorder);
    while (shows_number && recorder->context->kind == PROFILE_CONTEXT_EXCEPTION &&
           recorder->context->exception != view->active);
}

void exceptions_apply(struct follower *follower, const struct event *event, uint32_t address)
{
    struct recorder *recorder = &follower->recorder;
    struct exception_entry entry = {.handler = address,
                                    .resume_address = follower->at.rest,
                                    .resume_sp = follower->at.sp,
                                    .frame = event->framed ? event->frame.address : NO_ADDRESS};
    switch (event->kind) {
    case EVENT_NONE:
        break;
    case EVENT_RESET:
        record_reset(recorder, address, event->view.sp);
        break;
    case EVENT_RETURN:
        leave_handlers(recorder, &event->view);
        record_resume(recorder, address, event->view.sp);
        break;
    case EVENT_CHAIN:
        record_exception_exit(recorder);
        if (event->framed) { /* the same as for a host that unstacks and stacks again */
            entry.resume_address = event->frame.pc;
            entry.resume_sp = event->frame.sp;
            record_resume(recorder, event->frame.pc, event->frame.sp);
        }
        enter_handler(follower, &event->view, &entry);
        break;
    case EVENT_ENTRY:
        enter_handler(follower, &event->view, &entry);
        break;
    }
}

void exceptions_start_in_handler(struct follower *follower, const struct core_view *view,
                                 uint32_t address)
{
    struct exception_entry entry = {
        .handler = address, .resume_address = NO_ADDRESS, .frame = NO_ADDRESS};
    enter_handler(follower, view, &entry);
}
