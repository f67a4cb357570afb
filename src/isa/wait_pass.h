/*
 * Judges one pass of a loop by what it does: whether going the same way again and again would get
 * anywhere, unless an interrupt or a device steps in.
 */
#ifndef EMUPROF_ISA_WAIT_PASS_H
#define EMUPROF_ISA_WAIT_PASS_H

#include <stddef.h>

#include "isa/isa.h"

enum {
    PASS_MOST_WATCHES = 8
};

/* One instruction that ran. A pass ends with the jump back to its first. */
struct pass_step {
    uint32_t address;
    uint8_t code[ISA_LONGEST_INSTRUCTION];
    uint8_t depth; /* in calls, from the loop's own function */
};

enum memory_kind {
    MEMORY_PLAIN, /* the firmware's code or variables, which can be read without effect */
    MEMORY_OTHER  /* perhaps a device */
};

/* The core, as it stands between two passes. */
struct pass_core {
    const struct isa *isa;
    uint32_t stack_top;
    uint64_t readable; /* the registers that have values below */
    uint32_t registers[ISA_REGISTERS];

    /* It reads `bytes` of plain memory into `value`, and never any other. */
    enum memory_kind (*read)(void *user, uint32_t address, unsigned bytes, uint32_t *value);
    void *user;

    bool may_tally; /* the loop's own function may count its passes, as some kernels' idle does */
};

/* A place that the pass writes, though perhaps only with what is there already. */
struct pass_watch {
    enum {
        WATCH_REGISTER,
        WATCH_STACK,
        WATCH_MEMORY
    } kind;
    uint32_t where; /* a register's number, an offset from SP, or an address */
    unsigned bytes;
};

struct pass_verdict {
    enum {
        PASS_WORKS,
        PASS_COUNTS, /* it works, and so does every other way round the loop */
        PASS_WAITS,  /* so long as the watched places stay as they are */

        /*
         * The same, but it writes variables or has loops of its own, as a job does that an
         * interrupt sets off. It is a wait only if it comes round again with no interrupt.
         */
        PASS_MAY_WAIT
    } kind;
    bool is_only_way;       /* no branch but the last could have gone otherwise */
    bool is_bounded;        /* the last goes by something that the pass keeps changing */
    bool is_self_contained; /* it uses no device, does not sleep and keeps no tally */
    bool only_copies;       /* no watched place feeds on itself */
    size_t watch_count;
    struct pass_watch watches[PASS_MOST_WATCHES];
};

struct pass_verdict pass_judge(const struct pass_core *core, const struct pass_step *steps,
                               size_t count);

#endif
