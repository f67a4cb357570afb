/*
 * Registers that the machine knows nothing about, and loops that wait on them.
 *
 * Such a register holds what was last written, or the value that --mmio pins it to. Many reads of
 * one in quick succession are a poll. With --release-polls, values are tried until the loop ends
 * (poll_release.h). Otherwise a poll that is found to be endless ends the run as stuck.
 */
#ifndef EMUPROF_MACHINE_UNKNOWN_PERIPHERALS_H
#define EMUPROF_MACHINE_UNKNOWN_PERIPHERALS_H

#include "base/map.h"
#include "machine/device_bus.h"
#include "machine/journal.h"
#include "machine/poll_release.h"
#include "machine/timebase.h"

struct peripheral {
    uint32_t address;
    uint32_t value;
    bool is_pinned;
    bool is_named; /* it has been accessed or pinned by its own address, not only by an alias */
    bool was_released;
    bool is_hopeless; /* no value that was tried ended its loop */

    uint64_t streak; /* reads in quick succession, with no write to any register between them */
    uint64_t last_read;
    uint64_t writes;  /* to all registers, at that read */
    uint64_t period;  /* of the timer, likewise */
    uint64_t read_at; /* this and the next are counts of all reads */
    uint64_t changed_at;
    struct release release;
    uint32_t reader; /* where the first loop that polled it was, or 0 */
};

struct peripherals {
    const struct machine_options *options;
    struct timebase *time;
    struct journal *journal;
    const struct bus *bus;
    bool has_bit_band;

    struct peripheral *items;
    size_t count;
    size_t capacity;
    struct map by_address;

    uint64_t digest; /* of all values */
    uint64_t writes;
    uint64_t reads;
    uint32_t last_polled; /* an index, as are the next three; MAP_ABSENT for none */
    uint32_t releasing;   /* the last whose value was moved on */
    uint32_t unplaced;    /* its reader is to be noted when this run ends */
    uint32_t stuck;       /* its next read ends the run as stuck */

    uint64_t next_sample; /* the first tick at which a write ends the run for a sample */
    uint64_t samples;     /* runs that were ended so; see endless.c */
};

/* The first comes before every other device on the bus, and the second after. */
extern const struct device pinned_registers;
extern const struct device unknown_registers;

/* With the first five members set. */
bool peripherals_open(struct peripherals *all, const struct memory *memory, struct error *error);
void peripherals_free(struct peripherals *all);

void peripherals_after_run(struct peripherals *all, uint32_t pc);

/*
 * A loop that never ends began when `twin->reads` was `reads`; `twin` is these registers, or their
 * copy. If it polls one, this releases that or ends the run inside the loop, and gives true.
 */
bool peripherals_blame_poll(struct peripherals *all, const struct peripherals *twin,
                            uint64_t reads);

/* Notes each register that was pinned or released, or whose poll may have led to a failure. */
void peripherals_report(struct peripherals *all);

#endif
