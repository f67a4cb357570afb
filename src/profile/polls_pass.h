/* The usual pass of a loop, as a straight run of instructions, and what repeating it changes. */
#ifndef EMUPROF_PROFILE_POLLS_PASS_H
#define EMUPROF_PROFILE_POLLS_PASS_H

#include "isa/isa.h"
#include "profile/profile.h"

enum {
    PASS_LONGEST = 256
};

struct pass_step {
    const struct profile_site *site;
    struct operands operands;
    uint8_t guards; /* how many following steps it makes conditional */
    bool decides;   /* it is a conditional branch */
    bool taken;
    uint64_t departures;                  /* how often that went the other way */
    const struct profile_site *other_way; /* where to, or NULL */
};

/* What a function has done with SP before some instruction. */
struct pass_frame {
    uint64_t pointers; /* the registers that it has set from SP */
    uint8_t first;     /* the first of them, which is the frame pointer if it has one */
    uint32_t above_sp; /* how far that points above SP */
};

struct pass {
    uint8_t stack_pointer;
    struct pass_frame frame;
    struct pass_step steps[PASS_LONGEST];
    size_t length;
};

enum pass_kind {
    PASS_WORKS,       /* its own progress ends the loop, or nothing can be told */
    PASS_MAY_WAIT,    /* as far as can be told, only time ends the loop */
    PASS_ONLY_COUNTS, /* only time ends the loop, which does nothing but count */
    PASS_IS_STILL     /* it does not even count */
};

enum pass_kind pass_judge(const struct pass *pass);

#endif
