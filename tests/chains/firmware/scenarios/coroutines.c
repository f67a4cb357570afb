/*
 * Threads with one entry function switch by a plain call, with each other and with main.
 *
 * with only mark
 * [boot] x3
 *   Reset_Handler
 *     main
 *       mark x2
 * [worker] x2
 *   worker
 *     mark x2
 *     pass_on x2
 *       mark
 * [worker#2] x2
 *   worker
 *     mark x2
 *     pass_on x2
 *       mark
 */
#include "coroutines.h"

static uint32_t current;

NOINLINE void pass_on(void)
{
    uint32_t last = current;
    current = (current + 1) % 3;
    swap(&saved[last], &saved[current]);
    mark();
    STAY();
}

NOINLINE void worker(void)
{
    for (;;) {
        mark();
        pass_on();
    }
}

int main(void)
{
    create(1, worker);
    create(2, worker);
    for (int i = 0; i < 2; i++) {
        current = 1;
        swap(&saved[0], &saved[1]);
        mark();
    }
    return 0;
}
