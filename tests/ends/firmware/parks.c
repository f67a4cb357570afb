/* Firmware that goes somewhere and stays there: after a failure, or with all well. */
#include "../../machine/firmware/cases.h"
#include "../../machine/firmware/timer.h"
#include "ends.h"

#ifdef __arm__
#define MASK() __asm__ volatile("cpsid i" ::: "memory")
#define BREAKPOINT "bkpt 1"
#define ENABLE_INTERRUPT() (NVIC_ISER = 1 << 5)
#else
#define MASK() __asm__ volatile(CSR("csrci mstatus, 8")::: "memory")
#define BREAKPOINT "ebreak"
#define ENABLE_INTERRUPT() __asm__ volatile(CSR("csrs mie, %0")::"r"(1 << 11))
#endif

#define ASSERT(condition)                                                                          \
    if (!(condition)) {                                                                            \
        MASK();                                                                                    \
        for (;;)                                                                                   \
            ;                                                                                      \
    }

static volatile uint32_t sink, flag, number;

static void on_tick(void)
{
}

static NOINLINE void rest(void)
{
    for (;;)
        ;
}

static NOINLINE void count(void)
{
    sink++;
}

NOINLINE void Error_Handler(void)
{
    while (number == PARK_IN_ERROR_HANDLER_COUNTING)
        count();
    rest();
}

static inline __attribute__((always_inline)) void fatal_error(void)
{
    for (;;)
        sink = 3;
}

NOINLINE void vAssertCalled(void)
{
    while (!flag)
        ;
}

NOINLINE void panic(void)
{
    __asm__ volatile(BREAKPOINT);
}

NOINLINE void rust_panic(void) __asm__("_ZN4core9panicking9panic_fmt17h0123456789abcdefE");
NOINLINE void rust_panic(void)
{
    rest();
}

NOINLINE void terminate(void) __asm__("_ZSt9terminatev");
NOINLINE void terminate(void)
{
    rest();
}

NOINLINE void give_up(void)
{
    rest();
}

NOINLINE void error_handler_task(void)
{
    rest();
}

/* As older vendors' templates have it: it takes note, and returns. */
NOINLINE void assert_failed(void)
{
    sink++;
}

static NOINLINE void process(uint32_t which)
{
    sink++;
    if (which == PARK_IN_INLINED_HANDLER)
        fatal_error();
    ASSERT(which != PARK_IN_ASSERT_MACRO);
    sink++;
}

static NOINLINE void wait_for_flag(void)
{
    while (!flag)
        ;
    flag = 0;
}

static NOINLINE void delay_ms(void)
{
    while (!flag)
        ;
}

static NOINLINE void main_loop(void (*wait)(void))
{
    ENABLE_INTERRUPT();
    for (;;) {
        wait();
        count();
    }
}

#ifdef __arm__
void IRQ5_Handler(void)
{
    if (number == PARK_IN_UNEXPECTED_INTERRUPT)
        rest();
    wait_for_flag();
}

/* Under another name, so that only the context shows what it is. */
NOINLINE void trouble(void)
{
    rest();
}
void HardFault_Handler(void) __attribute__((weak, alias("trouble")));

/* As ThreadX does. */
void PendSV_Handler(void)
{
    for (;;) {
        MASK();
        if (flag)
            break;
        __asm__ volatile("cpsie i" ::: "memory");
    }
}

static void cause_fault(void)
{
    __asm__ volatile("cpsid i\n svc 0");
}

static void run_cortex_case(uint32_t which)
{
    if (which == PARK_WAITING_MASKED) {
        MASK();
        timer_start(ENDS_PERIOD);
        wait_for_flag();
    } else if (which <= PARK_WAITING_IN_INTERRUPT) {
        ENABLE_INTERRUPT();
        NVIC_ISPR = 1 << 5;
    } else {
        SCB_SHPR3 = 0xff << 16;
        SCB_ICSR = ICSR_PENDSVSET;
    }
    __asm__ volatile("isb");
}
#else
static __attribute__((aligned(4))) void trouble(void)
{
    rest();
}

static void cause_fault(void)
{
    __asm__ volatile(CSR("csrw mtvec, %0\n unimp")::"r"(trouble));
}

static void run_cortex_case(uint32_t which)
{
    (void)which;
}
#endif

static NOINLINE void run_case(uint32_t which)
{
    static void (*const calls[PARK_WAITING_MASKED])(void) = {
        [PARK_IN_ERROR_HANDLER] = Error_Handler,
        [PARK_IN_ERROR_HANDLER_TICKING] = Error_Handler,
        [PARK_IN_ERROR_HANDLER_COUNTING] = Error_Handler,
        [PARK_FOR_A_DEBUGGER] = vAssertCalled,
        [PARK_AT_BREAKPOINT_IN_PANIC] = panic,
        [PARK_IN_RUST_PANIC] = rust_panic,
        [PARK_IN_TERMINATE] = terminate,
        [PARK_IN_OWN_NAME] = give_up,
        [PARK_IN_LOOKALIKE] = error_handler_task,
        [PARK_IN_FAULT_HANDLER] = cause_fault,
    };
    if (which >= PARK_WAITING_MASKED)
        run_cortex_case(which);
    else if (calls[which])
        calls[which]();
    while (which == PARK_AFTER_RETURNING_HANDLER)
        assert_failed();
    if (which == PARK_WAITING_ONCE) {
        ENABLE_INTERRUPT();
        wait_for_flag();
    } else if (which == PARK_WAITING_IN_MAIN_LOOP || which == PARK_DELAYING_IN_MAIN_LOOP) {
        main_loop(which == PARK_WAITING_IN_MAIN_LOOP ? wait_for_flag : delay_ms);
    }
    process(which);
}

int main(void)
{
    uint32_t which = number = WORD(CASE_REGISTER);
    if (which == PARK_FINISHED_TICKING || which == PARK_IN_ERROR_HANDLER_TICKING ||
        which == PARK_IN_SCHEDULER_TICKING)
        timer_start(ENDS_PERIOD);
    run_case(which);
    for (;;)
        ;
}
