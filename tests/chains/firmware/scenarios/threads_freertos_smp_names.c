/*
 * FreeRTOS SMP has a running task for each core. This is the middle core of three, and the others'
 * tasks have the stacks on either side.
 *
 * with only mark
 * [first]
 *   task
 *     mark
 * [second]
 *   task
 *     mark
 */
#include "kernel.h"

struct tskTaskControlBlock {
    uint32_t *pxTopOfStack;
    uint32_t *pxStack;
    int32_t xTaskRunState;
    char pcTaskName[12];
} blocks[] = {{.pxStack = stacks[0], .pcTaskName = "below"},
              {.pxStack = stacks[1], .pcTaskName = "first"},
              {.pxStack = stacks[2], .pcTaskName = "second"},
              {.pxStack = stacks[3], .pcTaskName = "above"}};

struct tskTaskControlBlock *volatile pxCurrentTCBs[] = {&blocks[3], &blocks[1], &blocks[0]};

NOINLINE void task(void)
{
    mark();
    if (current == 2)
        _Exit(0);
    pxCurrentTCBs[1] = &blocks[2];
    switch_to(2);
    STAY();
}

int main(void)
{
    create(1, task, NULL);
    create(2, task, NULL);
    start(1);
}
