/*
 * Runs instructions on values that are not numbers but names for how they were made.
 *
 * A value is a symbol plus a constant. The symbol stands for what a register held at first, for
 * what memory holds at some address, or for one instruction's result from its inputs. Two values
 * are equal if they were made in the same way from the same things, so `n + 1 - 1` is `n` again,
 * and each reading of a flag or a timer is the same value: only the outside changes those.
 *
 * A value also carries its real number where that is known. Numbers only say which addresses are
 * the same, and what kind of memory is there.
 */
#ifndef EMUPROF_ISA_SYMBOLIC_VALUES_H
#define EMUPROF_ISA_SYMBOLIC_VALUES_H

#include "isa/wait_pass.h"

enum {
    MOST_CELLS = 128
};

enum origin {
    FROM_MEMORY = 1 << 0,
    FROM_DEVICE = 1 << 1
};

struct value {
    uint64_t symbol; /* 0 for a constant */
    uint32_t offset;
    uint32_t number;
    bool has_number;
    uint8_t origins;
};

/* A register or a cell, and how it was last written. */
struct holding {
    struct value value;
    uint8_t depth;
    bool is_certain; /* no branch could have taken the pass round that write */
};

/* A piece of memory that has been stored to. */
struct cell {
    struct value address;
    unsigned bytes;
    enum {
        CELL_STACK,
        CELL_VARIABLE,
        CELL_DEVICE
    } kind;
    struct holding held;
};

struct pass_state {
    struct holding registers[ISA_REGISTERS];
    struct cell cells[MOST_CELLS];
    size_t cell_count;
    uint64_t decisions;         /* a symbol for all that the last pass's branches went by */
    struct value last_decision; /* and what its closing jump did, if that is conditional */
    bool forks;                 /* before its last instruction */

    bool is_lost; /* it did something that cannot be followed */
    bool drives;  /* it gave a device something new, or answered one */
    bool sleeps;
    bool reaches_out; /* to any device or counter */
};

static inline bool values_are_equal(struct value one, struct value other)
{
    return one.symbol == other.symbol && one.offset == other.offset;
}

void pass_state_init(struct pass_state *state, const struct pass_core *core);
void pass_state_run(struct pass_state *state, const struct pass_core *core,
                    const struct pass_step *steps, size_t count);

/* Whether the cell holds what it did before any store. */
bool cell_is_restored(const struct cell *cell);

#endif
