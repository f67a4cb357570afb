/*
 * Loops that last until `ticks` reaches END. The host picks one by CHOICE, and moves `ticks` on.
 * The names say which of them only wait.
 */
#include "firmware.h"

enum {
    END = 6
};

volatile uint32_t ticks, sink, input = 77, never, always = 1;
volatile uint8_t flags[16];
volatile float level;
uint32_t last_seen, nesting;

#define DEVICE (*(volatile uint32_t *)0x40000000)
#define CHOICE (*(volatile uint32_t *)0x40000004)
#define LOOP(name) static NOINLINE void name(void)

void SysTick_Handler(void)
{
    ticks++;
}

static NOINLINE uint32_t millis(void)
{
    return ticks;
}

static NOINLINE uint32_t elapsed(uint32_t since)
{
    return millis() - since;
}

static NOINLINE void job(void)
{
    sink++;
}

static NOINLINE uint32_t square_of_input(void)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < input; i++)
        sum += input;
    return sum;
}

static NOINLINE void enter_critical(void)
{
#ifdef __arm__
    __asm__ volatile("cpsid i" ::: "memory");
#endif
    nesting++;
}

static NOINLINE void leave_critical(void)
{
    nesting--;
#ifdef __arm__
    __asm__ volatile("cpsie i" ::: "memory");
#endif
}

/* ---- Waits ---- */

LOOP(wait_plainly)
{
    while (ticks < END)
        ;
}

LOOP(wait_through_calls)
{
    uint32_t start = millis();
    while (elapsed(start) < END)
        ;
}

LOOP(wait_through_a_pointer)
{
    static uint32_t (*volatile clock)(void) = millis;
    while (clock() < END)
        ;
}

#define POLL(n)                                                                                    \
    if (flags[n]) {                                                                                \
        flags[n] = 0;                                                                              \
        job();                                                                                     \
    }

LOOP(wait_for_many_flags)
{
    while (ticks < END) {
        POLL(1);
        POLL(2);
        POLL(3);
        POLL(4);
        POLL(5);
        POLL(6);
        POLL(7);
        POLL(8);
        POLL(9);
        POLL(10);
        POLL(11);
        POLL(12);
        POLL(13);
        POLL(14);
        POLL(15);
    }
}

LOOP(wait_for_an_array_of_flags)
{
    while (ticks < END) {
        for (int i = 1; i < 16; i++)
            POLL(i)
    }
}

LOOP(wait_with_a_job_that_is_skipped)
{
    while (ticks < END) {
        if (never)
            sink++;
    }
}

LOOP(wait_in_critical_sections)
{
    for (uint32_t now = 0; now < END; leave_critical()) {
        enter_critical();
        now = ticks;
    }
}

LOOP(wait_and_keep_the_time)
{
    do
        last_seen = millis();
    while (last_seen < END);
}

LOOP(wait_and_kick_a_watchdog)
{
    while (ticks < END)
        DEVICE = 0xaaaa;
}

LOOP(wait_on_a_timer)
{
    while (ticks < END && DEVICE != 0)
        ;
}

LOOP(wait_and_set_a_bit)
{
    while (ticks < END)
        sink |= 1;
}

LOOP(wait_on_a_float)
{
    while (ticks < END && level < 30.0f)
        ;
}

LOOP(wait_in_a_state_machine)
{
    while (ticks < END) {
        switch (always) {
        case 1:
            break;
        case 2:
            job();
            break;
        case 3:
            sink = 3;
            break;
        case 4:
            millis();
            break;
        case 5:
            sink = 9;
            break;
        default:
            return;
        }
    }
}

static NOINLINE void descend(int levels)
{
    if (levels)
        descend(levels - 1);
    else
        wait_through_calls();
    __asm__ volatile("");
}

/* So deep that a small tree folds it. */
LOOP(wait_deep_down)
{
    descend(20);
}

/* As uC/OS counts its idle passes. */
LOOP(OS_TaskIdle)
{
    while (ticks < END)
        sink++;
}

LOOP(_idle_thread)
{
    while (millis() < END)
        ;
}

/* ---- Work ---- */

LOOP(count_in_a_variable)
{
    while (ticks < END)
        sink++;
}

LOOP(count_on_the_stack)
{
    volatile uint32_t passes = 0;
    while (ticks < END)
        passes++;
}

LOOP(count_in_a_callee)
{
    while (ticks < END)
        job();
}

LOOP(count_if_allowed)
{
    while (ticks < END) {
        if (always)
            sink++;
    }
}

LOOP(count_through_another_pointer)
{
    static volatile uint32_t *volatile alias = &sink;
    while (ticks < END)
        *alias = sink + 1;
}

LOOP(toggle)
{
    volatile uint8_t lit = 0;
#ifdef __clang__
#pragma nounroll /* two toggles in one pass would leave it as it was */
#endif
    while (ticks < END)
        lit = !lit;
}

LOOP(scramble)
{
    uint32_t state = 1;
    while (ticks < END)
        state = state * 1103515245 + 12345;
    sink = state;
}

LOOP(accumulate_a_float)
{
    while (ticks < END)
        level += 1.0f;
}

LOOP(keep_what_a_device_gives)
{
    while (ticks < END)
        sink = DEVICE;
}

LOOP(drive_a_pin)
{
    while (ticks < END) {
        DEVICE = 1;
        DEVICE = 0;
    }
}

/* The hook is inlined, and its loop is no tally. */
LOOP(prvIdleTask)
{
    while (ticks < END) {
        for (uint32_t i = 0; i < input; i++)
            sink++;
    }
}

/* ---- Work that an interrupt sets off, and that gives the same result each time ---- */

#ifdef __arm__
LOOP(compute_at_each_wake)
{
    while (ticks < END) {
        __asm__ volatile("wfi");
        sink = square_of_input();
    }
}

LOOP(check_at_each_wake)
{
    while (ticks < END) {
        __asm__ volatile("wfi");
        if (!square_of_input())
            job();
    }
}

/* A wait that is left from an IT block, where there is one. */
LOOP(sleep_until_the_end)
{
#if __ARM_ARCH_ISA_THUMB == 2
    __asm__ volatile("bl 1f; b 2f\n"
                     "1: wfi; ldr r0, [%0]; cmp r0, %1; it cs; bxcs lr; b 1b\n2:"
                     :
                     : "r"(&ticks), "i"(END)
                     : "r0", "lr", "cc");
#else
    while (ticks < END)
        __asm__ volatile("wfi");
#endif
}
#endif

void (*const loops[])(void) = {wait_plainly,
                               wait_through_calls,
                               wait_through_a_pointer,
                               wait_for_many_flags,
                               wait_for_an_array_of_flags,
                               wait_with_a_job_that_is_skipped,
                               wait_in_critical_sections,
                               wait_and_keep_the_time,
                               wait_and_kick_a_watchdog,
                               wait_on_a_timer,
                               wait_and_set_a_bit,
                               wait_on_a_float,
                               wait_in_a_state_machine,
                               OS_TaskIdle,
                               _idle_thread,
                               wait_deep_down,

                               count_in_a_variable,
                               count_on_the_stack,
                               count_in_a_callee,
                               count_if_allowed,
                               count_through_another_pointer,
                               toggle,
                               scramble,
                               accumulate_a_float,
                               keep_what_a_device_gives,
                               drive_a_pin,
                               prvIdleTask,
#ifdef __arm__
                               compute_at_each_wake,
                               check_at_each_wake,
                               sleep_until_the_end
#endif
};

int main(void)
{
    loops[CHOICE]();
    return 0;
}
