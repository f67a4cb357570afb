/*
 * Keeps Unicorn from running an instruction that it would get wrong.
 *
 * Unicorn takes some instructions for others and skips some, and says nothing. It does report
 * each block that it has translated, before the block runs, and the core then looks through it.
 * If it finds such an instruction, the screen writes a two-byte trap over it, has the block
 * translated again, and puts the bytes back. Neither the firmware nor the profiler can see the
 * trap in memory. When it fires, the core carries the instruction out or ends the run.
 *
 * So only what is about to run is judged, in flash or RAM, and never data. Code without such an
 * instruction is looked at once and runs with no hook of ours.
 */
#ifndef EMUPROF_MACHINE_SCREEN_H
#define EMUPROF_MACHINE_SCREEN_H

#include "machine/machine.h"

/* An instruction, and what Unicorn is to translate in its place. */
struct diversion {
    uint32_t address;
    uint16_t trap;
};

/* After the first reset, and before the profiler opens. */
uc_err screen_open(struct machine *machine);

/* Has every block that holds this address translated, and so screened, again. */
void screen_forget(struct machine *machine, uint32_t address);

#endif
