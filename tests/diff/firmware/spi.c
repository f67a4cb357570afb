#include "firmware.h"

static NOINLINE void init(void)
{
    __asm__ volatile(".rept 70; nop; .endr");
}

void spi_start(void)
{
    init();
}
