/*
 * Three threads under a priority scheduler, mostly idle. `control` runs a step every two ticks,
 * `storage` sorts and then sleeps, and `logger` now and then holds a mutex that the step needs.
 */
#include "kernel.h"

#ifndef RECORDS
#define RECORDS 96
#endif
#ifndef SORT_IS
#define SORT_IS NOINLINE
#endif
#ifndef TAPS
#define TAPS 40
#endif

/* The most urgent first. */
enum {
    CONTROL,
    STORAGE,
    LOGGER,
    IDLE
};

enum {
    TICK = 20000,
    STEPS = 300,
    NOBODY = -1
};

static volatile uint32_t ticks;
static volatile uint32_t wakes_at[THREADS];
static volatile uint32_t blocked[THREADS];
static volatile int mutex_owner = NOBODY;
static volatile uint32_t sink;

NOINLINE uint32_t most_urgent(void)
{
    uint32_t thread = CONTROL;
    while (thread < IDLE && (blocked[thread] || wakes_at[thread] > ticks))
        thread++;
    return thread;
}

NOINLINE void sleep_until(uint32_t tick)
{
    wakes_at[current] = tick;
    switch_to(most_urgent());
    STAY();
}

NOINLINE void lock(void)
{
    while (mutex_owner != NOBODY) {
        blocked[current] = 1;
        switch_to(most_urgent());
    }
    mutex_owner = (int)current;
}

NOINLINE void unlock(void)
{
    mutex_owner = NOBODY;
    blocked[CONTROL] = 0;
    if (most_urgent() != current)
        switch_to(most_urgent());
    STAY();
}

NOINLINE uint32_t mix(uint32_t value)
{
    return value * 1664525 + 1013904223;
}

NOINLINE void filter(void)
{
    for (int i = 0; i < TAPS; i++)
        sink = mix(sink);
}

NOINLINE void step(void)
{
    lock();
    filter();
    unlock();
    STAY();
}

NOINLINE void step_done(void)
{
    STAY();
}

NOINLINE void control(void)
{
    for (uint32_t i = 1; i <= STEPS; i++) {
        sleep_until(2 * i);
        step();
        step_done();
    }
    _Exit(0);
}

NOINLINE int comes_after(uint32_t first, uint32_t second)
{
    return first > second;
}

SORT_IS void sort(uint32_t *records)
{
    for (int sorted = 1; sorted < RECORDS; sorted++) {
        uint32_t record = records[sorted];
        int at = sorted;
        for (; at && comes_after(records[at - 1], record); at--)
            records[at] = records[at - 1];
        records[at] = record;
    }
}

NOINLINE void store(void)
{
    static uint32_t records[RECORDS];
    for (int i = 0; i < RECORDS; i++)
        records[i] = RECORDS - i;
    sort(records);
    STAY();
}

NOINLINE void storage(void)
{
    for (;;) {
        store();
        sleep_until(ticks + 15);
    }
}

NOINLINE void send_byte(void)
{
    __asm__ volatile("cpsid i");
    for (int bit = 0; bit < 8; bit++)
        sink = mix(sink);
    __asm__ volatile("cpsie i");
}

NOINLINE void flush_log(uint32_t bytes)
{
    lock();
    while (bytes--)
        send_byte();
    unlock();
    STAY();
}

NOINLINE void logger(void)
{
    for (uint32_t i = 1;; i++) {
        sleep_until(34 * i + 1);
        flush_log(300 + 8 * i);
    }
}

NOINLINE void idle(void)
{
    for (;;)
        continue;
}

__attribute__((used)) void tick(void)
{
    ticks++;
    chosen = most_urgent();
}

__attribute__((naked)) void SysTick_Handler(void)
{
    __asm__("push {r0, lr}\n"
            "bl tick\n"
            "pop {r0, lr}\n"
            "b SVC_Handler");
}

int main(void)
{
    create(CONTROL, control, NULL);
    create(STORAGE, storage, NULL);
    create(LOGGER, logger, NULL);
    create(IDLE, idle, NULL);
    systick_start(TICK);
    start(CONTROL);
}
