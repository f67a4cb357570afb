/* What the three files of the firmware share. They need no C library. */
#ifndef MUTATION_FIRMWARE_H
#define MUTATION_FIRMWARE_H

#include <stdint.h>

#include "parts.h"

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif
#define INLINED static inline __attribute__((always_inline))

#define REGISTER(address) (*(volatile uint32_t *)(address))

#ifdef __riscv
#define MASK() __asm__ volatile("csrci mstatus, 8" ::: "memory")
#define UNMASK() __asm__ volatile("csrsi mstatus, 8" ::: "memory")
#define BREAKPOINT() __asm__ volatile("ebreak")
#else
#define MASK() __asm__ volatile("cpsid i" ::: "memory")
#define UNMASK() __asm__ volatile("cpsie i" ::: "memory")
#define BREAKPOINT() __asm__ volatile("bkpt 0")
#endif
#define SLEEP() __asm__ volatile("wfi" ::: "memory")

/* work.c */
void job_a(void);
void job_b(void);
void report(void);

/* system.c */
void timer_start(uint32_t period);
void timer_stop(void);
void leave(void);
void thread_create(unsigned number, void (*entry)(void));
void kernel_start(void);
void kernel_sleep_until(uint32_t tick);
void kernel_suspend(void);
int kernel_has_work(void);
void kernel_yield(void);
extern volatile uint32_t ticks;

/* application.c */
int main(void);
void on_tick(void);
void hang(void);

#endif
