/*
 * A switch loads SP from memory and leaves the rest to a second function.
 *
 * with only mark
 * [boot] x3
 *   Reset_Handler
 *     main
 *       mark x2
 * [worker] x2
 *   restore
 *     worker
 *       mark x2
 */
#include "coroutines.h"

__attribute__((naked, noipa)) void restore(void)
{
    __asm__("pop {r3-r11, pc}");
}

__attribute__((naked, noipa)) void transfer(uint32_t **from, uint32_t **to)
{
    __asm__("push {r3-r11, lr}\n"
            "str sp, [r0]\n"
            "ldr sp, [r1]\n"
            "b restore");
}

NOINLINE void worker(void)
{
    for (;;) {
        mark();
        transfer(&saved[1], &saved[0]);
    }
}

int main(void)
{
    create(1, worker);
    for (int i = 0; i < 2; i++) {
        transfer(&saved[0], &saved[1]);
        mark();
    }
    return 0;
}
