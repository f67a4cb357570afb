/*
 * A throw runs a destructor on its way, is caught within a recursion, and is thrown on.
 *
 * with only mark
 * [boot]
 *   Reset_Handler
 *     main
 *       mark x2
 *       descend
 *         descend
 *           mark
 *           descend
 *             guarded
 *               mark
 */
#include "scenario.h"

struct Guard {
    __attribute__((always_inline)) ~Guard()
    {
        mark();
    }
};

extern "C" NOINLINE void thrower()
{
    throw 1;
}

extern "C" NOINLINE void guarded(void (*call)())
{
    Guard guard;
    call();
}

extern "C" NOINLINE void descend(int depth)
{
    if (depth == 2) {
        guarded(thrower);
    } else if (depth == 1) {
        try {
            descend(depth + 1);
        } catch (int) {
            mark();
            throw;
        }
    } else {
        descend(depth + 1);
    }
    STAY();
}

int main()
{
    try {
        descend(0);
    } catch (int) {
        mark();
    }
    mark();
    return 0;
}
