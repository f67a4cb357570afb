/* Prints what it sees of RV32 traps that it raises itself, for comparison with QEMU. */
#include <stdio.h>

#include "firmware.h"

#define CSR(text) ".option push\n .option arch, +zicsr\n" text "\n .option pop"
#define READ(name)                                                                                 \
    ({                                                                                             \
        uint32_t value_;                                                                           \
        __asm__ volatile(CSR("csrr %0, " #name) : "=r"(value_));                                   \
        value_;                                                                                    \
    })
#define DO(operation, name, value)                                                                 \
    __asm__ volatile(CSR(#operation " " #name ", %0")::"r"(value) : "memory")

#define MSIP (*(volatile uint32_t *)0x02000000)
#define MTIMECMP (*(volatile uint64_t *)0x02004000)

static void serve(const char *how)
{
    uint32_t cause = READ(mcause);
    printf(" (%s %lx status=%lx pending=%lx)", how, cause, READ(mstatus) & 0x1888, READ(mip));
    if (cause == 11 || cause == 2)
        DO(csrw, mepc, READ(mepc) + 4);
    else if (cause == 0x80000003)
        MSIP = 0;
    else
        MTIMECMP = UINT64_MAX;
}

__attribute__((interrupt, aligned(4))) void direct(void)
{
    serve("direct");
}

__attribute__((interrupt, aligned(4), used)) void vectored(void)
{
    serve("vectored");
}

__attribute__((naked, aligned(64))) void table(void)
{
    __asm__(
        ".option push\n .option norvc\n j direct\n .rept 11\n j vectored\n .endr\n .option pop");
}

static void raise_all(void)
{
    __asm__ volatile("ecall" ::: "memory");
    __asm__ volatile(".word 0xffffffff" ::: "memory");
    __asm__ volatile("c.unimp\n c.nop\n nop\n nop\n .word 0xffffffff" ::: "memory");
    __asm__ volatile(CSR("csrr zero, 0x7c0")::: "memory");
    MSIP = 1;
    MTIMECMP = 0;
    DO(csrs, mstatus, 8);
    printf(" not enabled");
    DO(csrs, mie, 0x88);
    __asm__ volatile("ecall" ::: "memory");
    DO(csrc, mstatus, 8);
    MSIP = 1;
    __asm__ volatile("wfi");
    printf(" held");
    DO(csrs, mstatus, 8);
    DO(csrc, mstatus, 8);
    DO(csrw, mie, 0);
    printf("\n");
}

int main(void)
{
    MTIMECMP = UINT64_MAX;
    DO(csrw, mtvec, direct);
    raise_all();
    DO(csrw, mtvec, (uintptr_t)table | 1);
    raise_all();
    return 0;
}
