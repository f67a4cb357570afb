/*
 * A thread ends in mid-call, and its stack is used again: by its own kind, which is the same thread
 * to the user; by another; and by a third whose stack begins further down.
 *
 * with only mark
 * [first] x2
 *   first x2
 *     finish x2
 *       mark x2
 * [second]
 *   second
 *     finish
 *       mark
 * [third]
 *   third
 *     finish
 *       mark
 */
#include "kernel.h"

NOINLINE void finish(void)
{
    mark();
    switch_to(0);
    abort();
}

#define JOB(name)                                                                                  \
    NOINLINE void name(void)                                                                       \
    {                                                                                              \
        finish();                                                                                  \
        STAY();                                                                                    \
    }
JOB(first)
JOB(second)
JOB(third)

NOINLINE void manager(void)
{
    for (int i = 0; i < 3; i++) {
        create(1, i < 2 ? first : second, NULL);
        switch_to(1);
    }
    create_below(1, &stacks[1][STACK_WORDS - 4], third, NULL);
    switch_to(1);
    _Exit(0);
}

int main(void)
{
    create(0, manager, NULL);
    start(0);
}
