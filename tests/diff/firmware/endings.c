/* A recursion, then an ending in a function that the build may inline. */
#include "firmware.h"

static volatile int sink;

static NOINLINE int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) + (sink = 0);
}

static FINISH void finish(void)
{
#ifdef BREAKS
    __asm__ volatile("bkpt 0");
    sink = 1;
#else
    for (;;)
        __asm__ volatile("wfi");
#endif
}

int main(void)
{
    sink = fibonacci(DEPTH);
    finish();
    return 0;
}
