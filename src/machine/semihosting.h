/* Arm semihosting, which RISC-V shares: a console, a clock and exit, and nothing of the host. */
#ifndef EMUPROF_MACHINE_SEMIHOSTING_H
#define EMUPROF_MACHINE_SEMIHOSTING_H

#include <stdbool.h>
#include <stdint.h>

struct cpu;

struct semihosting {
    uint32_t error_number;
    uint32_t features_read;
    bool has_refused;
};

/* Serves the request in the argument registers, and steps over the trap, which has this size. */
void semihosting_call(struct cpu *cpu, uint32_t trap_size);

/* Ends the run as a C program's exit does. */
void semihosting_exit(struct cpu *cpu, uint32_t status);

#endif
