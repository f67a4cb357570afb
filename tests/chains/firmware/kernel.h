/* A kernel for scenarios: threads on PSP, switched in SVC or in SysTick. */
#include <stdlib.h>

#include "scenario.h"

#ifndef FIRST_EXC_RETURN
#define FIRST_EXC_RETURN 0xFFFFFFFD
#endif

enum {
    THREADS = 4,
    STACK_WORDS = 256
};

struct saved {
    uint32_t r4_to_r11[8];
    uint32_t exc_return;
    uint32_t r0_to_r3[4];
    uint32_t r12, lr, pc, xpsr;
};

static _Alignas(8) uint32_t stacks[THREADS + 1][STACK_WORDS];
static struct saved *saved[THREADS + 1];
static volatile uint32_t current = THREADS; /* the last stack takes what the first switch saves */
static volatile uint32_t chosen;

static inline void create_below(uint32_t thread, uint32_t *top, void *entry, void *argument)
{
    saved[thread] = (struct saved *)top - 1;
    *saved[thread] = (struct saved){.exc_return = FIRST_EXC_RETURN,
                                    .r0_to_r3 = {(uintptr_t)argument},
                                    .pc = (uintptr_t)entry & ~1u,
                                    .xpsr = 1u << 24};
}

static inline void create(uint32_t thread, void *entry, void *argument)
{
    create_below(thread, &stacks[thread][STACK_WORDS], entry, argument);
}

__attribute__((used)) struct saved *exchange(struct saved *stack)
{
    saved[current] = stack;
    current = chosen;
    return saved[current];
}

__attribute__((naked)) void SVC_Handler(void)
{
    __asm__("mrs r0, psp\n"
            "stmdb r0!, {r4-r11, lr}\n"
            "bl exchange\n"
            "ldmia r0!, {r4-r11, lr}\n"
            "msr psp, r0\n"
            "bx lr");
}

NOINLINE void switch_to(uint32_t thread)
{
    chosen = thread;
    __asm__ volatile("svc 0" ::: "memory");
}

static inline void start(uint32_t thread)
{
    __asm__ volatile("msr psp, %0" : : "r"(&stacks[THREADS][STACK_WORDS]));
    switch_to(thread);
}
