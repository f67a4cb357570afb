/* Telling exception entries, returns and resets from the core's state. */
#ifndef EMUPROF_CAPTURE_EXCEPTIONS_H
#define EMUPROF_CAPTURE_EXCEPTIONS_H

#include "capture/follower.h"

#define HIDDEN_NUMBER 1 /* what IPSR shows while a secure handler calls non-secure code */

enum event_kind {
    EVENT_NONE,
    EVENT_ENTRY,
    EVENT_RETURN,
    EVENT_CHAIN, /* a return and an entry, with no instruction between them */
    EVENT_RESET
};

struct event {
    enum event_kind kind;
    uint32_t address; /* where the core is now */
    struct core_view view;
    bool framed;
    struct core_frame frame;

    /* Where the code that was running had got to, or NO_ADDRESS; and its SP, as best known. */
    uint32_t goal;
    uint32_t sp;
};

/* A place where the core has been, and how it looked there. */
struct sighting {
    uint32_t address;
    struct core_view view;
    bool framed; /* its frame has been read */
    struct core_frame frame;
};

static inline struct context *running_handler(const struct follower *follower)
{
    struct context *context = follower->recorder.context;
    return context->kind == PROFILE_CONTEXT_EXCEPTION ? context : NULL;
}

/* ---- exceptions.c ---- */

/*
 * A host may take an exception before the last one's handler has begun. Gives whether the frame
 * under this sighting shows such a handler, or a reset.
 */
bool exceptions_look_under(struct follower *follower, struct sighting *sighting,
                           struct sighting *under);

/* What has brought the core there. It changes nothing. */
struct event exceptions_judge(struct follower *follower, const struct sighting *sighting);

/* The SP that the running code had, where the host has since given the core another. */
uint32_t exceptions_last_sp(const struct follower *follower, enum event_kind kind);

/* The exception whose handler is about to begin at this address, or 0 if there is no telling. */
static inline uint32_t exceptions_number(const struct follower *follower,
                                         const struct core_view *view, uint32_t handler)
{
    if (view->active)
        return view->active;
    if (follower->at.has_announcement && follower->at.announced)
        return follower->at.announced;
    return follower->core->cause(follower->uc, follower->recorder.functions.firmware, handler);
}

/* ---- exceptions_record.c ---- */

/* Tells the recorder, once the core rests where the code that was running had got to. */
void exceptions_apply(struct follower *follower, const struct event *event, uint32_t address);

/*
 * Judges and applies in one, for the block capture's commonest cases: an entry from a thread, and a
 * return to one, on a core that shows which. Gives false, having changed nothing, for any other.
 */
bool exceptions_follow_plainly(struct follower *follower, const struct core_view *view,
                               uint32_t address);

/* The profiler came while a handler was running. */
void exceptions_start_in_handler(struct follower *follower, const struct core_view *view,
                                 uint32_t address);

#endif
