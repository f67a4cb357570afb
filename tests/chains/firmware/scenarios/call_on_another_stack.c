/*
 * A function is called on a stack of its own, twice, and returns to its caller's thread.
 *
 * with only mark
 * [boot] x3
 *   Reset_Handler
 *     main
 *       mark x2
 *       call_on x2
 *         mark x2
 * [job] x2
 *   job x2
 *     mark x2
 */
#include "coroutines.h"

__attribute__((naked, noipa)) void call_on(uint32_t *stack, void (*function)(void))
{
    __asm__("push {r4, lr}\n"
            "mov r4, sp\n"
            "mov sp, r0\n"
            "blx r1\n"
            "mov sp, r4\n"
            "bl mark\n"
            "pop {r4, pc}");
}

NOINLINE void job(void)
{
    mark();
    STAY();
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        call_on(&stacks[0][128], job);
        mark();
    }
    return 0;
}
