/* Threads that switch without an exception. */
#include <stdlib.h>

#include "scenario.h"

static _Alignas(8) uint32_t stacks[3][128];
static uint32_t *saved[3];

__attribute__((naked, noipa)) void swap(uint32_t **from, uint32_t **to)
{
    __asm__("push {r3-r11, lr}\n"
            "str sp, [r0]\n"
            "ldr r0, [r1]\n"
            "mov sp, r0\n"
            "pop {r3-r11, pc}");
}

static inline void create(uint32_t thread, void *entry)
{
    stacks[thread][127] = (uintptr_t)entry;
    saved[thread] = &stacks[thread][118];
}
