/* The timer and software interrupt of a RISC-V core, where SiFive's chips and QEMU have them. */
#ifndef EMUPROF_MACHINE_CLINT_H
#define EMUPROF_MACHINE_CLINT_H

#include "machine/board.h"

enum {
    CLINT_START = 0x02000000,
    CLINT_END = 0x02010000,
    INTERRUPT_SOFTWARE = 3,
    INTERRUPT_TIMER = 7
};

struct clint {
    uint64_t time_offset; /* mtime less the ticks */
    uint64_t compare;
    uint32_t software;
};

void clint_reset(struct clint *clint, uint64_t now);

/* The bits of mip. */
uint32_t clint_pending(const struct clint *clint, uint64_t now);

/* The tick at which the timer's interrupt will become pending, or NEVER. */
uint64_t clint_next(const struct clint *clint, uint64_t now);

/* Both give false for an address that is not the CLINT's. */
bool clint_read(struct machine *machine, const struct clint *clint, uint32_t address,
                uint32_t *value);
bool clint_write(struct machine *machine, struct clint *clint, uint32_t address, uint32_t value,
                 uint32_t mask);

#endif
