/* Ends the run of firmware that is in a loop which nothing can end. */
#ifndef EMUPROF_MACHINE_ENDLESS_H
#define EMUPROF_MACHINE_ENDLESS_H

#include "base/map.h"
#include "machine/machine.h"

struct endless {
    uint64_t next_look; /* in instructions */
    bool is_deadlocked; /* the run ended in a wait that holds a pending interrupt back */
    struct map proven;  /* addresses in loops that were seen to change no memory */

    uint64_t last_sample;  /* peripherals.samples, when one was last taken */
    uint64_t samples;      /* since the last cycle was found */
    uint64_t anchor;       /* the digest of an earlier sample; 0 once it has been tried */
    uint64_t whole_anchor; /* the same, with RAM */
    uint64_t anchor_reads;
};

/* Looks for a loop if it is time to. Gives the ticks to run next: few enough to heed Ctrl-C. */
uint64_t endless_watch(struct machine *machine);

/* Ends a run in which nothing more can happen. `doing` is what the firmware is left doing. */
void endless_stop(struct machine *machine, const char *doing);

void endless_free(struct endless *endless);

#endif
