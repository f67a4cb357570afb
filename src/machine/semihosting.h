/* Arm semihosting, which RISC-V shares: a console, a clock and exit, and nothing of the host. */
#ifndef EMUPROF_MACHINE_SEMIHOSTING_H
#define EMUPROF_MACHINE_SEMIHOSTING_H

#include "machine/machine.h"

struct semihosting {
    uint32_t error_number;
    uint32_t features_read;
    bool has_refused;
};

/* Gives the value for the result register. */
uint32_t semihosting_call(struct machine *machine, uint32_t operation, uint32_t argument);

/* Ends the run as a C program's exit does. */
void semihosting_exit(struct machine *machine, uint32_t status);

#endif
