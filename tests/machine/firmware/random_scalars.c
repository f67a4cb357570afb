/* Armv8.1-M's scalar instructions on random operands, in flash and in RAM. */
#include "dice.h"

__asm__(".arch armv8.1-m.main\n .arch_extension mve");

/* It begins with random flags, and notes what is left in them, r0, r1 and LR. */
#define TRY(text)                                                                                  \
    do {                                                                                           \
        register uint32_t r0 __asm__("r0") = low;                                                  \
        register uint32_t r1 __asm__("r1") = high;                                                 \
        register uint32_t r2 __asm__("r2") = count;                                                \
        register uint32_t r3 __asm__("r3") = flags;                                                \
        __asm__ volatile("mov lr, r0\n msr apsr_nzcvq, r3\n" text "\n mrs r3, apsr\n mov r2, lr"   \
                         : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3)::"lr", "cc");                    \
        note(text, r0 + 3 * r1 + 5 * r2 + r3);                                                     \
    } while (0)

#define SELECT(condition)                                                                          \
    TRY("csel r0, r1, r2, " condition "; csinc r1, r0, r2, " condition);                           \
    TRY("csinv r0, zr, r1, " condition "; csneg lr, r2, r1, " condition "; cset r1, " condition)

static inline __attribute__((always_inline)) void try_all(void)
{
    uint32_t low = any();
    uint32_t high = any();
    uint32_t count = below(2) ? any() : below(140) - 70;
    uint32_t flags = any();
    TRY("lsll r0, r1, r2");
    TRY("asrl r0, r1, r2");
    TRY("lsll r0, r1, #1; lsrl r0, r1, #31");
    TRY("asrl r0, r1, #7; lsll lr, r1, #19");
    TRY("lsll r0, r1, #32");
    TRY("lsrl r0, r1, #32");
    TRY("asrl r0, r1, #32");
    TRY("itete mi; lsllmi r0, r1, #3; asrlpl r0, r1, r2; addmi r0, #1; lsrlpl r0, r1, #9");
    SELECT("eq");
    SELECT("cc");
    SELECT("mi");
    SELECT("vc");
    SELECT("hi");
    SELECT("lt");
    SELECT("gt");
    SELECT("le");
    TRY("and r2, #3; wls lr, r2, 2f; 1: add r0, lr; le lr, 1b; 2:");
    TRY("and r2, #3; dls lr, r2; 1: add r0, lr; le lr, 1b");
    TRY("1: lsrs r0, #9; beq 2f; add r1, r0; le 1b; 2:");
}

NOINLINE void in_flash(void)
{
    try_all();
}

RAM_FUNCTION void in_ram(void)
{
    try_all();
}

int main(void)
{
    for (int round = 0; round < 150; round++) {
        in_flash();
        in_ram();
    }
    return 0;
}
