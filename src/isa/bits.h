/* Fields of an instruction's encoding. */
#ifndef EMUPROF_ISA_BITS_H
#define EMUPROF_ISA_BITS_H

#include "base/bytes.h"

/* Bits `high` down to `low`, as the manuals number them. */
static inline uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & ((2U << (high - low)) - 1);
}

static inline uint32_t bit(uint32_t word, unsigned number)
{
    return word >> number & 1;
}

static inline uint32_t sign_extend(uint32_t value, unsigned width)
{
    uint32_t sign = 1U << (width - 1);
    return (value ^ sign) - sign;
}

#endif
