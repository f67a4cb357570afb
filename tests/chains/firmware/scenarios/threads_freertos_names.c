/*
 * FreeRTOS keeps a task's name in its control block.
 *
 * with only mark
 * [blink]
 *   task
 *     mark
 * [IDLE]
 *   prvIdleTask
 *     mark
 * [Tmr Svc]
 *   task
 *     mark
 */
#include "kernel.h"

struct tskTaskControlBlock {
    uint32_t *pxTopOfStack;
    uint32_t lists[5];
    char pcTaskName[12];
} blocks[] = {{.pcTaskName = "blink"}, {.pcTaskName = "IDLE"}, {.pcTaskName = "Tmr Svc"}};

struct tskTaskControlBlock *volatile pxCurrentTCB = blocks;

NOINLINE void next(void)
{
    if (++pxCurrentTCB == &blocks[3])
        _Exit(0);
    switch_to(current + 1);
}

NOINLINE void task(void)
{
    mark();
    next();
}

__attribute__((naked)) void prvIdleTask(void)
{
    __asm__("nop\n nop\n nop\n bl mark\n bl next");
}

int main(void)
{
    create(0, task, NULL);
    create(1, prvIdleTask, NULL);
    create(2, task, NULL);
    start(0);
}
