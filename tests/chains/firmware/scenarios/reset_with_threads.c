/*
 * A thread calls the reset handler. Every thread ends, and each starts afresh on its old stack.
 *
 * with only mark
 * [boot] x2
 *   Reset_Handler x2
 *     main x2
 *       mark x2
 * [waiter] x2
 *   waiter x2
 *     mark x2
 * [rebooter] x2
 *   rebooter x2
 *     mark x3
 */
#include "kernel.h"

#define BOOTS (*(volatile uint32_t *)0x20100000)

void Reset_Handler(void);

NOINLINE void waiter(void)
{
    mark();
    switch_to(1);
    abort();
}

NOINLINE void rebooter(void)
{
    mark();
    if (BOOTS++)
        _Exit(0);
    __asm__ volatile("msr control, %0" : : "r"(0));
    mark();
    Reset_Handler();
    abort();
}

int main(void)
{
    mark();
    create(0, waiter, NULL);
    create(1, rebooter, NULL);
    start(0);
}
