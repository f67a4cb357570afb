/* Firmware that does random things, and prints what it saw for comparison with QEMU. */
#ifndef DICE_H
#define DICE_H

#include "firmware.h"

#ifdef __riscv
#include <semihost.h>
#else
#define sys_semihost_write0(text) semihost(4, (uintptr_t)(text))
#endif

enum {
    ACTS = 4000
};

/* The test writes its seed here, in the ELF. */
uint32_t dice = 1;

static volatile int acts_left = ACTS;

static NOINLINE uint32_t any(void)
{
    dice ^= dice << 13;
    dice ^= dice >> 17;
    dice ^= dice << 5;
    return dice;
}

static uint32_t below(uint32_t limit)
{
    return (any() >> 8) % limit;
}

/* printf would take most of the time. */
static NOINLINE void note(const char *what, uint32_t value)
{
    char digits[] = " 00000000\n";
    for (int i = 8; i > 0; i--, value >>= 4)
        digits[i] = "0123456789abcdef"[value & 15];
    sys_semihost_write0(what);
    sys_semihost_write0(digits);
}

#endif
