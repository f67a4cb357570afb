/* A control step on every tick, with a spin in between. The NOPs make each change countable. */
#include "firmware.h"

#define TEXT(number) #number
#define NOPS(count) __asm__ volatile(".rept " TEXT(count) "; nop; .endr")

static volatile uint32_t ticks;

void SysTick_Handler(void)
{
    ticks++;
    NOPS(HANDLER);
}

NOINLINE void wait_for_tick(uint32_t seen)
{
    while (ticks == seen)
        continue;
}

NOINLINE void flush_log(void)
{
    NOPS(FLUSH);
}

NOINLINE void control(void)
{
    NOPS(CONTROL);
}

NOINLINE void step(uint32_t number)
{
    __asm__ volatile("cpsid i");
    control();
    __asm__ volatile("cpsie i");
    if (number == 30)
        flush_log();
}

int main(void)
{
    systick_start(2000);
    for (uint32_t number = 0; number < 50; number++) {
        step(number);
        wait_for_tick(number);
    }
    return 0;
}
