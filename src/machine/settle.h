/* Ends the run of firmware that only ticks, a fixed stretch after its last work. */
#ifndef EMUPROF_MACHINE_SETTLE_H
#define EMUPROF_MACHINE_SETTLE_H

#include "machine/machine.h"

/* Periods are numbered as timebase.periods is while they run. */
struct settle {
    uint64_t last_work;  /* the last period that had work, or that a copy says will have */
    uint64_t last_found; /* the last in which a copy found something */
    uint64_t last_look;
    uint64_t effort;       /* of all looks */
    bool is_clear;         /* nothing follows the last work */
    emuprof_counts counts; /* at the end of the last period */
    uint64_t handlers;     /* what that period ran in them */
    uint64_t outputs;
};

/* The timer has just come due, and so ended the period with this number. */
void settle_end_period(struct machine *machine, uint64_t ended);

#endif
