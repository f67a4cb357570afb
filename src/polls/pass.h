/* The usual pass of a loop, as a straight run of instructions, and what repeating it changes. */
#ifndef EMUPROF_POLLS_PASS_H
#define EMUPROF_POLLS_PASS_H

#include "isa/wait_pass.h"

enum {
    POLL_LONGEST = 256
};

/* What the counts say of one of the pass's steps. */
struct poll_fork {
    bool decides; /* it is a conditional branch */
    bool taken;
    uint64_t departures; /* how often it went the other way */
    uint32_t other_way;  /* to that address */
};

/* The registers that a function has set from SP, and how far above SP each points. */
struct poll_frame {
    uint64_t pointers;
    uint32_t above_sp[ISA_REGISTERS];
};

struct poll_pass {
    const struct isa *isa;
    struct poll_frame frame;
    bool spans_functions;
    struct pass_step steps[POLL_LONGEST];
    struct poll_fork forks[POLL_LONGEST];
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
