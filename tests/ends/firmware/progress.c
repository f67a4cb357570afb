/* Firmware under a running timer that has more to do, though its registers may say otherwise. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cases.h"
#include "ends.h"
#include "timer.h"

#ifdef __arm__
#define MASKED_SLEEP "cpsid i\n wfi\n cpsie i"
#define AWAIT_EVENT "wfe"
#else
#define MASKED_SLEEP CSR("csrci mstatus, 8\n wfi\n csrsi mstatus, 8")
#define AWAIT_EVENT "wfi"
#endif

static volatile uint32_t sink, flags[16], steps, countdown;
static volatile int number;
static char text[] = "12345 and more", buffer[64];
static volatile uint32_t far_away[5000];

static NOINLINE void afterwards(void)
{
    sink = 1;
}

static NOINLINE void step(void)
{
    steps++;
}

static NOINLINE void work(uint32_t rounds)
{
    while (rounds--)
        sink++;
}

static void on_tick(void)
{
    static uint32_t checksum = 1;
    if (number == PROGRESS_IN_THE_HANDLER && periods <= ENDS_STEPS) {
        sink = checksum = checksum * 69069 + 1;
        step();
    }
    if (number == PROGRESS_JOBS_IN_THE_HANDLER && periods % 64 == 0 && periods <= 64 * ENDS_JOBS) {
        work(5);
        step();
    }
    if (countdown)
        countdown--;
    if (number == TICKS_HEAVILY)
        work(80);
}

static int compare(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

static void call_library(int which)
{
    switch (which) {
    case PROGRESS_STRLEN:
        sink += strlen(text);
        break;
    case PROGRESS_MEMSET:
        memset(buffer, 0, sizeof buffer);
        break;
    case PROGRESS_MEMCPY:
        memcpy(buffer, text, sizeof text);
        break;
    case PROGRESS_STRCMP:
        sink = strcmp(text, "12345 and less");
        break;
    case PROGRESS_ATOI:
        sink = atoi(text);
        break;
    case PROGRESS_SNPRINTF:
        snprintf(buffer, sizeof buffer, "%d", 7);
        break;
    case PROGRESS_MALLOC:
        free(malloc(24));
        break;
    case PROGRESS_QSORT:
        qsort(text, 5, 1, compare);
        break;
    default:
        sink = (uint32_t)(0x123456789abcULL / (flags[0] + 77));
    }
}

/* It leaves no trace of the count in a register, so that each pass looks like the last. */
static NOINLINE int count_to(volatile uint32_t *counter, uint32_t limit)
{
    int is_done = ++*counter == limit;
#ifdef __arm__
    __asm__ volatile("movs r1, #0\n movs r2, #0\n movs r3, #0\n cmp r1, r2" ::
                         : "r1", "r2", "r3", "cc");
#else
    __asm__ volatile("li a1, 0\n li a4, 0\n li a5, 0" ::: "a1", "a4", "a5");
#endif
    return is_done;
}

static NOINLINE int is_set(int flag)
{
    return flags[flag];
}

static void make_progress(int which)
{
    volatile uint32_t on_stack = 0;
    if (which <= PROGRESS_DIVIDE) {
        while (!count_to(&steps, 1500))
            call_library(which);
    } else if (which == PROGRESS_ON_THE_STACK || which == PROGRESS_IN_FAR_RAM) {
        while (!count_to(which == PROGRESS_ON_THE_STACK ? &on_stack : &far_away[2500], 40000))
            ;
    } else if (which == PROGRESS_BY_SLEEPS) {
        for (int i = 0; i < ENDS_STEPS; i++)
            __asm__ volatile("wfi");
    } else if (which == PROGRESS_A_STEP_EACH_TICK) {
        for (uint32_t i = 1; i <= ENDS_STEPS; i++) {
            sleep_until(i);
            step();
        }
    }
}

int main(void)
{
    int which = number = WORD(CASE_REGISTER);
    timer_start(ENDS_PERIOD);
    if (which >= DELAYS_UNTIL) {
        countdown = which == DELAYS_BY_COUNTDOWN ? ENDS_LONG_DELAY : 0;
        while (countdown)
            __asm__ volatile("wfi");
        sleep_until(ENDS_LONG_DELAY);
        afterwards();
        return 0;
    }
    if (which < PROGRESS_CASES) {
        make_progress(which);
    } else {
        sleep_until(WORD(WAKE_REGISTER));
        work(WORD(SIZE_REGISTER));
    }
    afterwards();

    while (which == TICKS_ASLEEP)
        __asm__ volatile("wfi");
    while (which == TICKS_ASLEEP_MASKED)
        __asm__ volatile(MASKED_SLEEP);
    while (which == TICKS_AWAITING_EVENTS)
        __asm__ volatile(AWAIT_EVENT);
    while (which == TICKS_POLLING_THROUGH_CALLS) {
        for (int flag = 0; flag < 16; flag++) {
            if (is_set(flag))
                step();
        }
    }
    for (;;)
        ;
}
