/*
 * The state of a core for which Unicorn has no register, such as the exclusive monitor.
 *
 * A saved context is a copy of QEMU's structure for the core, and restoring it copies that back.
 * So the machine saves a context, reads or changes words of it, and restores it. Each core finds
 * its words when it opens: it plants a value in a register that is known to lie beside them, and
 * refuses a Unicorn in which the neighbours are not what it expects.
 */
#ifndef EMUPROF_MACHINE_HIDDEN_H
#define EMUPROF_MACHINE_HIDDEN_H

#include "machine/machine.h"

struct hidden {
    uc_context *context;
    size_t size;    /* in words, as are the two places below */
    size_t system;  /* Cortex-M: where the system registers begin */
    size_t monitor; /* the address that an exclusive load has reserved; all ones for none */
};

uc_err hidden_open(struct hidden *hidden, uc_engine *uc);
void hidden_free(struct hidden *hidden);

/* The place of a register, or 0 if there is none. */
size_t hidden_find(struct hidden *hidden, uc_engine *uc, int reg);

/* The context's words. Write no register from here until hidden_restore, which would undo it. */
uint32_t *hidden_save(struct hidden *hidden, uc_engine *uc);
void hidden_restore(struct hidden *hidden, uc_engine *uc);

#endif
