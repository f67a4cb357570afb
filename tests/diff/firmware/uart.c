#include "firmware.h"

static NOINLINE void init(void)
{
    __asm__ volatile(".rept 30; nop; .endr");
}

void uart_start(void)
{
    init();
}
