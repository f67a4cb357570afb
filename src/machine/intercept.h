/*
 * Keeps Unicorn from running an instruction that it would get wrong.
 *
 * Unicorn takes some instructions for others and skips some, and says nothing. It does report
 * each block that it has translated, before the block runs, and the core then looks through it.
 * If it finds such an instruction, a two-byte trap is written over it, the block is
 * translated again, and the bytes are put back. Neither the firmware nor the profiler can see the
 * trap in memory. When it fires, the core carries the instruction out or ends the run.
 *
 * So only what is about to run is judged, in flash or RAM, and never data. Code without such an
 * instruction is looked at once and runs with no hook of ours.
 */
#ifndef EMUPROF_MACHINE_INTERCEPT_H
#define EMUPROF_MACHINE_INTERCEPT_H

#include "machine/cpu.h"

/* After the first reset, and before the profiler opens. */
uc_err intercept_open(struct cpu *cpu);

/* Has every block that holds this address translated, and so looked through, again. */
void intercept_forget(struct cpu *cpu, uint32_t address);

/* A row of a table of instructions that Unicorn cannot run. The table ends with an empty row. */
struct lacked_form {
    uint32_t mask;
    uint32_t bits;
    const char *name;
};

/* The name in the first row that matches, or NULL. */
const char *intercept_name(const struct lacked_form *forms, uint32_t instruction);

#endif
