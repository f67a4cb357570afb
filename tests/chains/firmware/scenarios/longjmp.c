/*
 * longjmp leaves several calls at once, also to the middle of a recursion, and again and again.
 *
 * with only mark
 * [boot]
 *   Reset_Handler
 *     main
 *       mark x4
 *       descend
 *         mark
 *         descend
 *           mark x2
 *           descend
 *             descend
 *               mark
 */
#include <setjmp.h>

#include "scenario.h"

static jmp_buf buffer;

NOINLINE void fail(void)
{
    longjmp(buffer, 1);
}

NOINLINE void descend(int depth)
{
    if (depth == 1 && setjmp(buffer)) {
        mark();
    } else if (depth == 3) {
        mark();
        fail();
    } else {
        descend(depth + 1);
    }
    mark();
    STAY();
}

int main(void)
{
    for (volatile int i = 0; i < 3; i++) {
        if (!setjmp(buffer))
            fail();
        mark();
    }
    descend(0);
    mark();
    return 0;
}
