/*
 * A small RTOS. Each SysTick wakes three workers, which do WORK steps each and then sleep by SVC.
 * An idle thread spins for the rest: on a list as FreeRTOS's does, or with MASKED_IDLE as ThreadX's
 * does, masking interrupts on every pass.
 */
#include <stdio.h>
#include <stdlib.h>

#include "firmware.h"

enum {
    WORKERS = 3,
    IDLE = WORKERS,
    BOOT, /* its stack takes what the first switch saves */
    STACK_WORDS = 512,
    FRAME_WORDS = 16, /* r4 to r11, then what the core stacks */
    FRAME_R0 = 8,
    FRAME_PC = 14,
    FRAME_XPSR = 15
};

/* In flash, for the benchmark to change. */
__attribute__((used)) const uint32_t workload_rounds = 10, workload_tick_period = 100000;

static _Alignas(8) uint32_t stacks[BOOT + 1][STACK_WORDS];
static uint32_t *saved[BOOT + 1];
static uint32_t current = BOOT, ready, samples[WORKERS][64];
static volatile uint32_t idle_work, idle_seen;

static uint32_t setting(const volatile uint32_t *word)
{
    return *word;
}

__attribute__((used)) uint32_t *schedule(uint32_t *stack, uint32_t is_tick)
{
    saved[current] = stack;
    ready = is_tick ? (1u << WORKERS) - 1 : ready & ~(1u << current);
    current = __builtin_ctz(ready | 1u << IDLE);
    return saved[current];
}

#define SWITCH(is_tick)                                                                            \
    __asm__("movs r1, #" #is_tick "\n"                                                             \
            "mrs r0, psp\n"                                                                        \
            "stmdb r0!, {r4-r11}\n"                                                                \
            "bl schedule\n"                                                                        \
            "ldmia r0!, {r4-r11}\n"                                                                \
            "msr psp, r0\n"                                                                        \
            "mvn lr, #2\n"                                                                         \
            "bx lr")

__attribute__((naked)) void SVC_Handler(void)
{
    SWITCH(0);
}

__attribute__((naked)) void SysTick_Handler(void)
{
    SWITCH(1);
}

static NOINLINE void sleep_until_tick(void)
{
    __asm__ volatile("svc 0" ::: "memory");
}

static NOINLINE uint32_t smooth(uint32_t *history, uint32_t sample)
{
    history[sample >> 26] += sample;
    return (history[sample >> 26] ^ history[sample >> 20 & 63]) + sample * 1664525u + 1;
}

static void worker(uint32_t number)
{
    uint32_t sample = number;
    for (uint32_t round = 0; number || round < setting(&workload_rounds); round++) {
        for (int i = 0; i < WORK; i++)
            sample = smooth(samples[number], sample);
        sleep_until_tick();
    }
    SYST_CSR = 0;
    printf("%08lx\n", (unsigned long)sample);
    exit(EXIT_SUCCESS);
}

static void idle(uint32_t number)
{
    (void)number;
#ifdef MASKED_IDLE
    __asm__ volatile("1: cpsid i\n"
                     "ldr r1, [%0]\n"
                     "str r1, [%1]\n"
                     "cbnz r1, 2f\n"
                     "cpsie i\n"
                     "b 1b\n"
                     "2:"
                     :
                     : "r"(&idle_work), "r"(&idle_seen)
                     : "r1", "memory");
#else
    while (!idle_work && idle_seen < 2)
        continue;
#endif
    abort();
}

int main(void)
{
    for (uint32_t i = 0; i <= IDLE; i++) {
        saved[i] = &stacks[i][STACK_WORDS - FRAME_WORDS];
        saved[i][FRAME_R0] = i;
        saved[i][FRAME_PC] = (uintptr_t)(i == IDLE ? idle : worker) & ~1u;
        saved[i][FRAME_XPSR] = 1u << 24;
    }
    __asm__ volatile("msr psp, %0" : : "r"(&stacks[BOOT][STACK_WORDS]));
    systick_start(setting(&workload_tick_period));
    sleep_until_tick();
    abort();
}
