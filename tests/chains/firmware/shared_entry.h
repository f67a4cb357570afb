/* Two threads with one entry function, which switch at different depths of shared code. */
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
