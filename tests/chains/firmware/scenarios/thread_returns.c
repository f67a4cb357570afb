/*
 * A thread's entry function returns to the kernel's clean-up, which is no callee of it and does not
 * name the thread.
 *
 * with only mark
 * [job]
 *   job
 *     mark
 *   clean_up
 *     mark
 */
#include "kernel.h"

NOINLINE void job(void)
{
    mark();
    STAY();
}

NOINLINE void clean_up(void)
{
    mark();
    _Exit(0);
}

int main(void)
{
    create(0, job, NULL);
    saved[0]->lr = (uintptr_t)clean_up;
    start(0);
}
