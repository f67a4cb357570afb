/* A periodic interrupt and a clock, the same on Cortex-M and RV32. Include it once. */
#ifndef TIMER_H
#define TIMER_H

#include "firmware.h"

#define WORD(address) (*(volatile uint32_t *)(address))

static volatile uint32_t periods;
static void on_tick(void);

#ifdef __arm__

void SysTick_Handler(void)
{
    periods++;
    on_tick();
}

static inline void timer_start(uint32_t period)
{
    REGISTER(0xE0001000) |= 1;
    systick_start(period);
}

static inline uint32_t timer_now(void)
{
    return REGISTER(0xE0001004);
}

#else

#define MTIME (*(volatile uint64_t *)0x0200bff8)
#define MTIMECMP (*(volatile uint64_t *)0x02004000)
#define CSR(text) ".option push\n .option arch, +zicsr\n" text "\n .option pop"

static uint32_t timer_period;

static __attribute__((interrupt, aligned(4))) void timer_trap(void)
{
    MTIMECMP += timer_period;
    periods++;
    on_tick();
}

static inline void timer_start(uint32_t period)
{
    timer_period = period;
    MTIMECMP = MTIME + period;
    __asm__ volatile(CSR("csrw mtvec, %0\n csrs mie, %1\n csrsi mstatus, 8")::"r"(timer_trap),
                     "r"(0x80)
                     : "memory");
}

static inline uint32_t timer_now(void)
{
    uint32_t now;
    __asm__ volatile(CSR("csrr %0, mcycle") : "=r"(now));
    return now;
}

#endif

static inline void sleep_until(uint32_t period)
{
    while (periods < period)
        __asm__ volatile("wfi");
}

/* Exactly 2 * rounds instructions. */
static inline __attribute__((always_inline)) void spend(uint32_t rounds)
{
#ifdef __arm__
    __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(rounds)::"cc");
#else
    __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(rounds));
#endif
}

#endif
