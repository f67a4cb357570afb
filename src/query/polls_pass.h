/* The usual pass of a loop, as a straight run of instructions, and what repeating it changes. */
#ifndef EMUPROF_QUERY_POLLS_PASS_H
#define EMUPROF_QUERY_POLLS_PASS_H

#include "isa/isa.h"
#include "profile/profile.h"

enum {
    POLL_LONGEST = 256
};

struct poll_step {
    const struct profile_site *site;
    struct operands operands;
    uint8_t guards; /* how many following steps it makes conditional */
    bool decides;   /* it is a conditional branch */
    bool taken;
    uint64_t departures;                  /* how often that went the other way */
    const struct profile_site *other_way; /* where to, or NULL */
};

/* What a function has done with SP before some instruction. */
struct poll_frame {
    uint64_t pointers; /* the registers that it has set from SP */
    uint8_t first;     /* the first of them, which is the frame pointer if it has one */
    uint32_t above_sp; /* how far that points above SP */
};

struct poll_pass {
    uint8_t stack_pointer;
    struct poll_frame frame;
    struct poll_step steps[POLL_LONGEST];
    size_t length;
};

enum poll_kind {
    POLL_WORKS,       /* its own progress ends the loop, or nothing can be told */
    POLL_MAY_WAIT,    /* as far as can be told, only time ends the loop */
    POLL_ONLY_COUNTS, /* only time ends the loop, which does nothing but count */
    POLL_IS_STILL     /* it does not even count */
};

enum poll_kind poll_judge(const struct poll_pass *pass);

#endif
