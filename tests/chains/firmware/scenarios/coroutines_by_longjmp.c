/*
 * A thread is started by a call on a new stack, and switches by setjmp and longjmp.
 *
 * with only mark
 * [boot] x3
 *   Reset_Handler
 *     main
 *       mark
 *       transfer
 *         mark
 * [worker] x2
 *   worker
 *     mark x2
 *     transfer x2
 *       mark
 */
#include <setjmp.h>

#include "coroutines.h"

static jmp_buf boot, other;

NOINLINE void transfer(jmp_buf from, jmp_buf to)
{
    if (!setjmp(from))
        longjmp(to, 1);
    mark();
    STAY();
}

NOINLINE void worker(void)
{
    for (;;) {
        mark();
        transfer(other, boot);
    }
}

__attribute__((naked, noipa)) void launch(void (*entry)(void), uint32_t *stack)
{
    __asm__("mov sp, r1\n blx r0\n udf 0");
}

int main(void)
{
    if (!setjmp(boot))
        launch(worker, &stacks[0][128]);
    mark();
    transfer(boot, other);
    return 0;
}
