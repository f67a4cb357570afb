/* Three jobs that share their code. Each runs once from main, and once as a preempted thread. */
#include "kernel.h"

enum {
    JOBS = 3
};

__attribute__((used)) const uint32_t tick_period = 1000;
static volatile uint32_t done[JOBS];

NOINLINE uint32_t mix(uint32_t value)
{
    return value * 1664525 + 1013904223;
}

NOINLINE uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? mix(n) : fibonacci(n - 1) ^ mix(fibonacci(n - 2));
}

uint32_t is_odd(uint32_t n);

NOINLINE uint32_t is_even(uint32_t n)
{
    return n ? is_odd(n - 1) : mix(1);
}

NOINLINE uint32_t is_odd(uint32_t n)
{
    return n ? is_even(n - 1) : 0;
}

NOINLINE uint32_t with_buffer(uint32_t n)
{
    volatile uint32_t buffer[n + 1];
    buffer[n] = n;
    buffer[0] = mix(buffer[n]);
    return buffer[0];
}

NOINLINE void give_up(void **way_out, uint32_t depth)
{
    if (!depth)
        __builtin_longjmp(way_out, 1);
    give_up(way_out, depth - 1);
    STAY();
}

NOINLINE uint32_t attempt(uint32_t n)
{
    void *way_out[5];
    if (!__builtin_setjmp(way_out))
        give_up(way_out, n);
    return mix(7) + 1;
}

NOINLINE uint32_t dispatch(uint32_t value)
{
    static uint32_t (*const steps[])(uint32_t) = {fibonacci, is_even, with_buffer, attempt};
    return steps[value >> 30](value >> 8 & 3);
}

NOINLINE void job(uint32_t seed)
{
    for (int i = 0; i < 20; i++)
        seed = mix(seed + dispatch(seed));
}

#define ALONE(n)                                                                                   \
    NOINLINE void alone_##n(void)                                                                  \
    {                                                                                              \
        job(n);                                                                                    \
        STAY();                                                                                    \
    }
ALONE(0)
ALONE(1)
ALONE(2)

NOINLINE void park(void)
{
    done[current] = 1;
    while (!done[0] || !done[1] || !done[2])
        continue;
    _Exit(0);
}

NOINLINE void worker(uint32_t seed)
{
    job(seed);
    park();
    STAY();
}

__attribute__((used)) void choose_next(void)
{
    chosen = current + 1 < JOBS ? current + 1 : 0;
}

__attribute__((naked)) void SysTick_Handler(void)
{
    __asm__("tst lr, #4\n"
            "bne 1f\n"
            "bx lr\n" /* no thread is running */
            "1: push {r0, lr}\n"
            "bl choose_next\n"
            "pop {r0, lr}\n"
            "b SVC_Handler");
}

int main(void)
{
    alone_0();
    alone_1();
    alone_2();
    for (uint32_t i = 0; i < JOBS; i++)
        create(i, worker, (void *)i);
    systick_start(*(const volatile uint32_t *)&tick_period);
    start(0);
}
