/* Finds loops that go nowhere, by stepping a few branches now and then until the state repeats. */
#ifndef EMUPROF_MACHINE_SPIN_H
#define EMUPROF_MACHINE_SPIN_H

#include "base/map.h"
#include "machine/machine.h"

struct spin {
    uint64_t next_look; /* in instructions */
    bool is_deadlocked; /* the run ended in a wait that holds a pending interrupt back */
    struct map proven;  /* addresses in loops that were seen to change no memory */

    /* A long cycle shows in the state after writes to peripherals, compared with an early one. */
    uint64_t next_sample; /* the first tick at which such a write counts */
    bool has_sample;
    uint64_t samples;
    uint64_t anchor;       /* of the registers; 0 once it has been tried */
    uint64_t whole_anchor; /* of everything */
    uint64_t anchor_reads;
};

/* Looks for a loop if it is time to. Gives the ticks to run next: few enough to heed Ctrl-C. */
uint64_t spin_watch(struct machine *machine);

/* A peripheral register has just been changed. */
void spin_notice_write(struct machine *machine);

/* Of all that a loop can change, other than RAM. */
uint64_t spin_digest(const struct machine *machine, uint32_t pc);

/* Grows with each byte that is printed and each frame that ends. */
uint64_t spin_outward_acts(struct machine *machine);

/* Ends a run in which nothing more can happen. `doing` is what the firmware is left doing. */
void spin_end_for_good(struct machine *machine, const char *doing);

void spin_free(struct spin *spin);

#endif
