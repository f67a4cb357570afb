/* Loops whose answer to "what if this were faster" can be worked out by hand. */
#include <stdlib.h>

#include "cases.h"
#include "loops.h"
#include "timer.h"

static NOINLINE void frame_start(void)
{
}

static NOINLINE void frame_end(void)
{
}

static NOINLINE void heavy(uint32_t instructions)
{
    spend(instructions / 2);
}

static NOINLINE void light(void)
{
    spend(LIGHT / 2);
}

static NOINLINE void delay_on_the_clock(void)
{
    uint32_t began = timer_now();
    while (timer_now() - began < PERIOD / 10)
        ;
}

static NOINLINE void delay_on_a_count(uint32_t period)
{
    while (periods < period)
        ;
}

static NOINLINE uint32_t delay_and_count(uint32_t period)
{
    uint32_t spins = 0;
    while (periods < period)
        spins++;
    return spins;
}

static NOINLINE void flush_log(void)
{
    spend(700);
}

static NOINLINE void keep_log(uint32_t frame)
{
    if (frame == SLOW_FRAME)
        flush_log();
    spend(3 + frame % 4);
}

static void run_frame(enum loop loop, uint32_t frame)
{
    if (loop == LOOP_IS_PACED)
        sleep_until(frame + 1);
    frame_start();
    if (loop == LOOP_DELAYS_ON_THE_CLOCK) {
        heavy(HEAVY / 10);
        delay_on_the_clock();
    } else if (loop == LOOP_DELAYS_ON_A_COUNT || loop == LOOP_DELAYS_AND_COUNTS) {
        light();
        if (loop == LOOP_DELAYS_ON_A_COUNT)
            delay_on_a_count(frame + 1);
        else
            delay_and_count(frame + 1);
    } else if (loop == LOOP_HAS_ONE_SLOW_FRAME) {
        keep_log(frame);
    } else {
        heavy(loop == LOOP_COMPUTES_HALF ? HEAVY / 2 : HEAVY);
        light();
    }
    frame_end();
}

#ifdef __arm__

/* Two threads: each tick wakes the urgent one, which gives way again when its frame is done. */
static uint32_t stacks[2][256] __attribute__((aligned(8)));
static uint32_t *volatile other_stack __attribute__((used));
static volatile int has_threads;

__attribute__((naked)) void PendSV_Handler(void)
{
    __asm__("mrs r0, psp\n stmdb r0!, {r4-r11}\n ldr r1, =other_stack\n ldr r2, [r1]\n"
            "str r0, [r1]\n ldmia r2!, {r4-r11}\n msr psp, r2\n bx lr");
}

static void switch_threads(void)
{
    SCB_ICSR = ICSR_PENDSVSET;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

static void on_tick(void)
{
    if (has_threads)
        switch_threads();
}

static void urgent_thread(void)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        frame_start();
        light();
        frame_end();
        switch_threads();
    }
    exit(0);
}

static void background_thread(void)
{
    has_threads = 1;
    for (;;) {
        heavy(HEAVY);
        sleep_until(periods + 1);
    }
}

static void start_threads(void)
{
    stacks[0][255] = 1u << 24;
    stacks[0][254] = (uint32_t)urgent_thread & ~1u;
    other_stack = &stacks[0][256 - 16];
    __asm__ volatile("msr psp, %0\n msr control, %1\n isb\n bx %2" ::"r"(&stacks[1][256]), "r"(2),
                     "r"(background_thread)
                     : "memory");
}

#else

static void on_tick(void)
{
}

static void start_threads(void)
{
}

#endif

int main(void)
{
    enum loop loop = WORD(CASE_REGISTER);
    if (loop >= LOOP_IS_PACED && loop != LOOP_HAS_ONE_SLOW_FRAME)
        timer_start(PERIOD);
    if (loop == LOOP_HAS_TWO_THREADS)
        start_threads();
    uint32_t frames = loop == LOOP_HAS_ONE_SLOW_FRAME ? MANY_FRAMES : FRAMES;
    for (uint32_t frame = 0; frame < frames || loop == LOOP_COMPUTES_FOR_EVER; frame++)
        run_frame(loop, frame);
    while (loop == LOOP_COMPUTES_THEN_IDLES)
        ;
    return loop == LOOP_FAILS;
}
