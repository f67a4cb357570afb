/*
 * Threads behind a trampoline start in turn on one stack, and each keeps its own context.
 *
 * with only mark
 * [even] x20
 *   trampoline x20
 *     even x20
 *       mark x20
 * [odd] x20
 *   trampoline x20
 *     odd x20
 *       mark x20
 */
#include "kernel.h"

#ifndef STARTS
#define STARTS 40
#endif

NOINLINE void trampoline(void (*entry)(void))
{
    entry();
    switch_to(0);
    abort();
}

NOINLINE void even(void)
{
    mark();
    STAY();
}

NOINLINE void odd(void)
{
    mark();
    STAY();
}

NOINLINE void manager(void)
{
    for (int i = 0; i < STARTS; i++) {
        create(1, trampoline, i % 2 ? odd : even);
        switch_to(1);
    }
    _Exit(0);
}

int main(void)
{
    create(0, manager, NULL);
    start(0);
}
