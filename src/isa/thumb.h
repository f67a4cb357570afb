/* What the two halves of the Thumb decoder share. */
#ifndef EMUPROF_ISA_THUMB_H
#define EMUPROF_ISA_THUMB_H

#include "isa/isa.h"

enum {
    THUMB_SP = 13,
    THUMB_LR = 14,
    THUMB_PC = 15
};

/* The bits of instruction.masks. */
enum {
    THUMB_PRIMASK = 1,
    THUMB_BASEPRI = 2,
    THUMB_FAULTMASK = 4
};

static inline bool thumb_is_wide(uint32_t first_halfword)
{
    return first_halfword >= 0xe800;
}

/*
 * Whether a wide instruction writes PC without being a branch, or moves SP by a part of a word.
 * ARMv7-M defines none of these, and the decoder does not follow them.
 */
bool thumb_is_unpredictable(uint32_t high, uint32_t low);

struct operands thumb_operands(const uint8_t *code, uint32_t address);

#endif
