/*
 * Threads are started from SVC, and each keeps its own chain through shared code.
 *
 * with only mark
 * [worker] x4
 *   worker
 *     descend x3
 *       mark x3
 * [worker#2] x3
 *   worker
 *     descend x3
 *       mark x2
 *       descend x3
 *         mark x2
 */
#include "kernel.h"

NOINLINE void descend(uint32_t depth)
{
    if (depth)
        descend(depth - 1);
    else
        switch_to(!current);
    mark();
    STAY();
}

NOINLINE void worker(uint32_t depth)
{
    for (int i = 0; i < 3; i++)
        descend(depth);
    _Exit(0);
}

int main(void)
{
    create(0, worker, (void *)0);
    create(1, worker, (void *)1);
    start(0);
}
