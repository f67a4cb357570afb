/* Frames that follow each other at once, and are nearly all `heavy`: without it they would race. */
#include "firmware.h"

static volatile uint32_t sink;

NOINLINE void heavy(void)
{
    for (int i = 0; i < 1000; i++)
        sink++;
}

NOINLINE void frame(void)
{
    heavy();
    sink++;
}

int main(void)
{
    for (int i = 0; i < 10; i++)
        frame();
}
