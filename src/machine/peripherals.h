/* Registers that the machine knows nothing about, and loops that wait on them. */
#ifndef EMUPROF_MACHINE_PERIPHERALS_H
#define EMUPROF_MACHINE_PERIPHERALS_H

#include "base/map.h"
#include "machine/machine.h"
#include "machine/release.h"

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
    uint32_t reader; /* where the first loop that polled it was */
    bool has_reader;
};

/* One bit of a register. */
struct bus_bit {
    uint32_t address;
    unsigned number;
};

/* One mapping of device space: Unicorn gives its callbacks only an offset. */
struct bus_window {
    struct machine *machine;
    uint32_t start;
};

struct peripherals {
    struct peripheral *items;
    size_t count;
    size_t capacity;
    struct map by_address;
    struct bus_window *windows;

    uint64_t digest; /* of all values */
    uint64_t writes;
    uint64_t reads;
    uint32_t last_polled; /* an index, as are the next three; MAP_ABSENT for none */
    uint32_t releasing;   /* the last whose value was moved on */
    uint32_t unplaced;    /* its reader is to be noted when this run ends */
    uint32_t condemned;   /* its next read ends the run as stuck */
};

/* Maps the device regions, and pins registers. */
bool peripherals_open(struct machine *machine, struct error *error);
void peripherals_free(struct peripherals *peripherals);
bool peripherals_copy(struct peripherals *to, const struct peripherals *from);

void peripherals_after_run(struct machine *machine);

/* A loop is known to poll this address for ever: releases it, or ends the run inside it. */
void peripherals_condemn(struct machine *machine, uint32_t address);

/* Finds the register most polled, and not changed, since there were so many reads. */
bool peripherals_polled(const struct peripherals *peripherals, uint64_t reads, uint32_t *address);

/* Notes each register that was pinned or released, or whose poll may have led to a failure. */
void peripherals_report(struct machine *machine);

#endif
