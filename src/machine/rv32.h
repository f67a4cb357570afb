/* The parts of the RV32 core. */
#ifndef EMUPROF_MACHINE_RV32_H
#define EMUPROF_MACHINE_RV32_H

#include "machine/clint.h"

struct rv32 {
    struct clint clint;
    bool has_trapped;
    bool has_faulted;
};

/*
 * Unicorn answers a read of a counter with the host's time, and of mip with zero. This rewrites
 * each such instruction in the loaded images into one that it refuses.
 */
void rv32_divert_counters(struct machine *machine);

/* Carries out the instruction at PC if it reads a counter or mip, and gives whether it did. */
bool rv32_read_counter(struct machine *machine);

bool rv32_ends_in_jump(struct machine *machine, uint64_t instructions);

/* The one at the address, 16 or 32 bits. */
uint32_t rv32_instruction(const struct machine *machine, uint32_t address);

#endif
