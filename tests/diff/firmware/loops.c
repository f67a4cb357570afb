/* Loops that time ends, named waits_*, and loops that look much like them, named works_*. */
#include "firmware.h"

#define REPEAT for (int repeat = 0; repeat < 3; repeat++)
#define PASSES 500

static volatile uint32_t counter, sink, never, head, tail;
static uint32_t plain;
static uint8_t ring[1024];
static uint64_t wide;

#ifdef __riscv
#define MTIME (*(volatile uint32_t *)0x0200BFF8)
#define ticks (MTIME >> 13)
#define TIMER_HAS_WRAPPED ((MTIME & 0x1fff) < 64)
#define systick_start(period)
#else
#define TIMER_HAS_WRAPPED (SYST_CSR & 1 << 16)
static volatile uint32_t ticks;

void SysTick_Handler(void)
{
    ticks++;
}
#endif

NOINLINE uint32_t get_tick(void)
{
    return ticks;
}

NOINLINE int waits_with_a_timeout(void)
{
    for (uint32_t start = ticks, left = 1000000; left; left--) {
        if (ticks != start)
            return 0;
    }
    return -1;
}

NOINLINE int waits_with_a_short_counter(void)
{
    uint16_t passes = 0;
    for (uint32_t start = get_tick(); get_tick() == start;) {
        if (++passes == 60000)
            return -1;
    }
    return passes;
}

NOINLINE void waits_counting_and_then_idle(void)
{
    for (uint32_t start = ticks; ticks == start;)
        counter++;
    for (uint32_t start = ticks; ticks == start;) {
    }
}

NOINLINE void waits_on_the_timer_itself(void)
{
    while (TIMER_HAS_WRAPPED) {
    }
    for (volatile uint32_t left = 1000000; !TIMER_HAS_WRAPPED && left;)
        left--;
}

NOINLINE void works_until_its_timeout(void)
{
    for (uint32_t left = PASSES; left && !never;)
        left--;
}

NOINLINE void works_as_a_counted_delay(void)
{
    for (volatile int i = 0; i < PASSES; i++) {
    }
}

NOINLINE void works_up_to_a_variable(void)
{
    for (counter = 0; counter < PASSES;)
        counter++;
}

NOINLINE uint32_t get_plain(void)
{
    return plain;
}

NOINLINE void works_up_to_what_a_call_reads(void)
{
    for (plain = 0; get_plain() < PASSES;)
        plain++;
}

NOINLINE int is_reached(const uint32_t *count)
{
    return *count >= PASSES;
}

NOINLINE void works_through_a_pointer(void)
{
    for (uint32_t count = 0; !is_reached(&count);)
        count++;
}

NOINLINE void take(void)
{
    sink = ring[tail++ % sizeof ring];
}

NOINLINE void works_through_a_queue(void)
{
    for (head += PASSES; head != tail;)
        take();
}

NOINLINE void works_on_a_wide_count(void)
{
    for (wide = 0xffffff00; wide < 0x100000100; wide++)
        sink = 0;
}

NOINLINE void works_unless_disabled(int disabled)
{
    for (never = disabled, counter = 0; counter < PASSES && !never;)
        counter++;
    never = 0;
}

int main(void)
{
    systick_start(8000);
    REPEAT waits_with_a_timeout();
    REPEAT waits_with_a_short_counter();
    REPEAT waits_counting_and_then_idle();
    REPEAT waits_on_the_timer_itself();
    REPEAT works_until_its_timeout();
    REPEAT works_as_a_counted_delay();
    REPEAT works_up_to_a_variable();
    REPEAT works_up_to_what_a_call_reads();
    REPEAT works_through_a_pointer();
    REPEAT works_through_a_queue();
    REPEAT works_on_a_wide_count();
    REPEAT works_unless_disabled(repeat);
    return 0;
}
