/* What an RV32 core does that Unicorn alone would not. It is built without doubles. */
#include <stdio.h>

#include "cases.h"
#include "firmware.h"

#define WORD(address) (*(volatile uint32_t *)(address))

static volatile float total;

/* 5 instructions. */
__attribute__((naked, aligned(4))) static void turn_fpu_on(void)
{
    __asm__("csrw mscratch, t0\n lui t0, 2\n csrs mstatus, t0\n csrr t0, mscratch\n mret");
}

/* 7 instructions, or 6 for a step of 0. The first to need the FPU is then a short one. */
__attribute__((naked)) static void add_to(volatile float *sum, uint32_t step_bits)
{
    __asm__("beqz a1, 1f\n fmv.w.x fa1, a1\n 1: c.flw fa0, 0(a0)\n fmv.w.x fa1, a1\n"
            "fadd.s fa0, fa0, fa1\n c.fsw fa0, 0(a0)\n ret");
}

__attribute__((naked, aligned(4))) static void call_again(void)
{
    __asm__("ecall");
}

static void hold_counters(void)
{
    uint32_t held, cycles, retired, upper;
    __asm__ volatile("csrwi mcountinhibit, 5\n csrwi mcycle, 20\n csrw minstret, %4\n nop\n"
                     "csrr %0, mcycle\n csrci mcountinhibit, 4\n nop\n nop\n csrr %2, minstret\n"
                     "csrr %3, minstreth\n csrr %1, mcycle"
                     : "=&r"(held), "=&r"(cycles), "=&r"(retired), "=&r"(upper)
                     : "r"(UINT32_MAX));
    printf("%lu %lu %lu %lu\n", held, cycles, retired, upper);
}

/* The first call has Unicorn translate other code at that address. */
static void run_from_ram(uint32_t instruction)
{
    static volatile uint16_t code[] = {0x4505, 0x0001, 0x0001, 0x8082}; /* li a0, 1 ... ret */
    int (*function)(void) = (int (*)(void))code;
    function();
    code[1] = instruction;
    code[2] = instruction >> 16;
    __asm__ volatile(".word 0x100f" ::: "memory"); /* fence.i */
    printf("%d %04x%04x\n", function(), code[2], code[1]);
}

int main(void)
{
    switch (WORD(CASE_REGISTER)) {
    case CASE_HAS_ODD_DATA: {
        uint32_t value;
        __asm__ volatile("lw %0, 1f\n j 2f\n .align 2\n 1: .word 0xb862810c, 0xb0002573\n 2:"
                         : "=r"(value));
        printf("%lx\n", value);
        break;
    }
    case CASE_RUNS_FROM_RAM:
        run_from_ram(WORD(CASE_REGISTER + 4));
        break;
    case CASE_HOLDS_COUNTERS:
        hold_counters();
        break;
    case CASE_USES_FPU_LAZILY:
        __asm__ volatile("csrw mtvec, %0" ::"r"(turn_fpu_on));
        /* fall through */
    case CASE_USES_FPU_WHILE_OFF:
        for (int i = 0; i < 10; i++) {
            __asm__ volatile("csrc mstatus, %0" ::"r"(3 << 13));
            add_to(&total, i % 2 ? 0x3fc00000 : 0); /* 1.5 */
        }
        printf("%d\n", (int)total);
        break;
    case CASE_READS_CONSOLE:
        printf("%d\n", getchar());
        break;
    case CASE_CALLS_FROM_VECTOR:
        __asm__ volatile("csrw mtvec, %0\n ecall" ::"r"(call_again));
        break;
    }
    return 0;
}
