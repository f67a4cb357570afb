/* Firmware with a running timer: some of it has more to do, and some never will. */
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"
#include "timer.h"

enum {
    PERIOD = 2000
};

static volatile uint32_t progress, preempted_at;
static volatile int is_asked;

/* As many a tick does, it carries into a count of seconds. */
static void on_tick(void)
{
    static uint32_t milliseconds;
    static volatile uint32_t seconds;
    if (++milliseconds == 1000) {
        milliseconds = 0;
        seconds++;
    }
    preempted_at = preempted_at * 31 + progress;
}

static NOINLINE void work(void)
{
    spend(300);
}

static NOINLINE int has_job(void)
{
    return is_asked;
}

static NOINLINE void wait_for_device(void)
{
    while (!(WORD(0x40011000) & 0x40))
        ;
}

/* Long runs of straight code, which Unicorn splits wherever a page ends. */
static NOINLINE void make_progress(void)
{
#pragma GCC unroll 200
    for (int i = 0; i < 200; i++)
        progress++;
}

static void run_cortex_case(int number)
{
#ifdef __arm__
    if (number == CASE_WAITS_FOR_EVENTS) {
        __asm__ volatile("sev\n wfe" ::: "memory");
        uint32_t after_sev = periods;
        __asm__ volatile("wfe" ::: "memory");
        uint32_t after_sleep = periods;
        __asm__ volatile("wfe" ::: "memory"); /* the handler has set the event register */
        printf("%lu %lu %lu\n", after_sev, after_sleep, periods);
    } else if (number == CASE_SLEEPS_ON_EXIT) {
        REGISTER(0xE000ED10) = 2;
        __asm__ volatile("wfi" ::: "memory");
        exit(1);
    }
#endif
}

int main(void)
{
    int number = WORD(CASE_REGISTER);
    timer_start(PERIOD);
    uint32_t began = timer_now();
    switch (number) {
    case CASE_ONLY_TICKS_ASLEEP:
        sleep_until(UINT32_MAX);
        break;
    case CASE_ONLY_TICKS_SPINNING:
        for (;;)
            ;
    case CASE_ONLY_TICKS_ASKING:
        while (!has_job() && !has_job())
            ;
        break;
    case CASE_WAKES_LATE_ASLEEP:
        sleep_until(10000);
        work();
        sleep_until(UINT32_MAX);
        break;
    case CASE_WAKES_LATE_SPINNING:
        while (periods < 3000)
            ;
        work();
        break;
    case CASE_WORKS_NOW_AND_THEN:
        for (uint32_t i = 1; i <= 100; i++) {
            sleep_until(500 * i);
            work();
        }
        break;
    case CASE_WORKS_EVERY_TICK:
        for (uint32_t i = 1; i <= 21000; i++) {
            sleep_until(i);
            work();
        }
        break;
    case CASE_POLLS_WHILE_TICKING:
        wait_for_device();
        break;
    case CASE_MEASURES_SLEEP:
        sleep_until(1);
        began = timer_now();
        sleep_until(2);
        began = timer_now();
        sleep_until(12);
        printf("%lu\n", (timer_now() - began + 50) / 100 * 100);
        break;
    case CASE_POLLS_THE_CLOCK:
        while (timer_now() - began < 100 * PERIOD + PERIOD / 2)
            ;
        printf("%lu\n", periods);
        break;
    case CASE_BRANCHES_PAST_WFI:
        for (int i = 0; i < 20000; i++)
            __asm__ volatile(
#ifdef __arm__
                "b 1f\n wfi\n 1:"
#else
                "j 1f\n wfi\n 1:"
#endif
            );
        break;
    case CASE_PREEMPTED:
        for (int i = 0; i < 300; i++)
            make_progress();
        printf("%lu %lx\n", periods, preempted_at);
        break;
    default:
        run_cortex_case(number);
    }
    return 0;
}
