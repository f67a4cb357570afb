/*
 * Tells firmware that only ticks from firmware that is waiting for its next job. After some quiet
 * timer periods, a copy of the machine runs far ahead; the profile gets none of that.
 */
#ifndef EMUPROF_MACHINE_SETTLE_H
#define EMUPROF_MACHINE_SETTLE_H

#include "base/map.h"
#include "machine/machine.h"

/* The most instructions that a quiet period spends outside idle code. */
enum {
    QUIET_HANDLERS = 400,
    QUIET_THREADS = 64
};

/* When a block of code last ran, in the copy. */
struct visit {
    uint64_t period;
    uint64_t digest; /* of the registers then; taken from the second visit in a period on */
    uint64_t tick;
    uint64_t reads; /* of peripherals */
};

/* It outlives each copy, so that a rare path counts as news only once. */
struct visits {
    struct map by_address;
    struct visit *items;
    size_t count;
    size_t capacity;
};

struct settle {
    emuprof_counts counts; /* at the end of the last period */
    uint64_t activity;
    uint64_t quiet;      /* periods in a row */
    uint64_t work_ahead; /* the period in which the copy found some */
    struct visits visits;
};

struct outlook {
    uint64_t work; /* the period in which the firmware next does something, or NEVER */
    bool is_polling;
    uint32_t polled; /* the peripheral register that it reads while it waits */
};

/* The timer has just come due. */
void settle_end_period(struct machine *machine);
void settle_free(struct settle *settle);

struct outlook scout_ahead(struct machine *machine, uint64_t periods);

#endif
