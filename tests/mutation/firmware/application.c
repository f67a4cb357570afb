/* The waits, main loops and endings round the work. WAIT, LOOP, KERNEL and END choose among them.
 */
#include "firmware.h"

#ifndef PERIOD
#define PERIOD 5 /* ticks */
#endif
#ifndef CHORES
#define CHORES 100
#endif
#ifndef AWAIT_IS
#define AWAIT_IS APART
#endif
#ifndef STEP_IS
#define STEP_IS APART
#endif
#ifndef FINISH_IS
#define FINISH_IS APART
#endif

#define LAST_FRAME (END == END_NEVER ? UINT32_MAX : FRAMES)
#define FOREVER (ticks + 0x40000000)
#define WATCHDOG REGISTER(0x40003000)

static volatile uint32_t flags[16], frames_due, idle_passes;
static volatile uint32_t asked_of_b, done_by_b;

#ifdef PADDING
const uint8_t padding[PADDING] __attribute__((section(".text.padding"), aligned(4), used)) = {0};
#endif

APART void Error_Handler(void)
{
    MASK();
    for (;;) {
    }
}

APART uint32_t now(void)
{
    return ticks;
}

APART void on_flag(int number)
{
    flags[number] = 0;
}

#define POLL(n)                                                                                    \
    if (flags[n])                                                                                  \
    on_flag(n)
#define POLL_FOUR(n)                                                                               \
    POLL(n);                                                                                       \
    POLL(n + 1);                                                                                   \
    POLL(n + 2);                                                                                   \
    POLL(n + 3)

/* A statement that waits while the condition holds. */
#if WAIT == WAIT_SIXTEEN_FLAGS
#define WAIT_WHILE(condition)                                                                      \
    while (condition) {                                                                            \
        POLL_FOUR(0);                                                                              \
        POLL_FOUR(4);                                                                              \
        POLL_FOUR(8);                                                                              \
        POLL_FOUR(12);                                                                             \
    }
#elif WAIT == WAIT_MASKING || WAIT == WAIT_MASKED_SLEEP
#define WAIT_WHILE(condition)                                                                      \
    for (int waits = 1; waits;) {                                                                  \
        MASK();                                                                                    \
        waits = (condition);                                                                       \
        if (waits && WAIT == WAIT_MASKED_SLEEP)                                                    \
            SLEEP();                                                                               \
        UNMASK();                                                                                  \
    }
#elif WAIT == WAIT_SLEEP
#define WAIT_WHILE(condition)                                                                      \
    while (condition)                                                                              \
    SLEEP()
#elif WAIT == WAIT_EARLY_RETURN
#define WAIT_WHILE(condition)                                                                      \
    for (;;) {                                                                                     \
        if (__builtin_expect(!(condition), 1))                                                     \
            break;                                                                                 \
        __asm__ volatile("nop");                                                                   \
    }
#elif WAIT == WAIT_WATCHDOG
#define WAIT_WHILE(condition)                                                                      \
    while (condition)                                                                              \
    WATCHDOG = 0xAAAA
#elif WAIT == WAIT_TIMEOUT
#define WAIT_WHILE(condition)                                                                      \
    for (uint32_t left = 0x10000000; condition;) {                                                 \
        if (!--left)                                                                               \
            Error_Handler();                                                                       \
    }
#elif WAIT == WAIT_LOAD_METER
#define WAIT_WHILE(condition)                                                                      \
    while (condition)                                                                              \
    idle_passes++
#else
#define WAIT_WHILE(condition)                                                                      \
    while (condition) {                                                                            \
    }
#endif

#if WAIT == WAIT_BY_CALL || READS_BY_CALL
#define NOW now()
#else
#define NOW ticks
#endif

AWAIT_IS void await(uint32_t tick)
{
#if KERNEL == KERNEL_NONE
    WAIT_WHILE(NOW < tick);
#else
    kernel_sleep_until(tick);
#endif
}

#ifdef HANG
INLINED void hang_here(void)
{
    if (HANG == HANG_ERROR_HANDLER)
        Error_Handler();
    if (HANG == HANG_MASKED)
        MASK();
    if (HANG == HANG_WAITING)
        await(FOREVER);
    for (;;) {
        if (HANG == HANG_SLEEP)
            SLEEP();
    }
}

APART void hang(void)
{
    hang_here();
}
#endif

/* Work that lies in the main loop itself. It is in assembly so that its cost is known. */
INLINED void chores(void)
{
    uint32_t left = CHORES;
#ifdef __riscv
    __asm__ volatile("1: nop\n nop\n addi %0, %0, -1\n bnez %0, 1b" : "+r"(left));
#else
    __asm__ volatile(".syntax unified\n1: nop\n nop\n subs %0, #1\n bne 1b" : "+l"(left)::"cc");
#endif
}

#define B_IS_IN_HANDLER (KERNEL == KERNEL_NONE && LOOP == LOOP_HANDLER)

INLINED void serve_b(void)
{
    if (done_by_b != asked_of_b) {
        job_b();
        done_by_b++;
    }
}

void on_tick(void)
{
    static uint32_t phase;
    if (LOOP == LOOP_EVENTS && frames_due < LAST_FRAME && ++phase == PERIOD) {
        phase = 0;
        frames_due++;
    }
    if (B_IS_IN_HANDLER)
        serve_b();
}

STEP_IS void step(void)
{
    job_a();
    if (B_IS_IN_HANDLER || KERNEL == KERNEL_IDLE_HOOK)
        asked_of_b++;
    else if (KERNEL == KERNEL_NONE)
        job_b();
}

APART void done(void)
{
    flags[0] = 0;
}

FINISH_IS void finish(void)
{
    if (END == END_NO_TIMER)
        timer_stop();
    for (;;) {
        if (END == END_SLEEP)
            SLEEP();
    }
}

INLINED void run_frames(void)
{
    for (uint32_t frame = 0; frame < LAST_FRAME; frame++) {
        if (LOOP == LOOP_EVENTS)
            WAIT_WHILE(frames_due == frame);
#if defined HANG && !defined HANGS_IN_JOB
        if (frame + 1 == HANG_AT)
            hang_here();
#endif
        step();
        chores();
        if (LOOP == LOOP_DELAYED)
            await(ticks + PERIOD);
        else if (LOOP == LOOP_PACED || LOOP == LOOP_HANDLER)
            await((frame + 1) * PERIOD);
    }
    await(ticks + LATE_TICKS);
    report();
    done();

    if (END == END_EXIT)
        leave();
    if (END == END_BREAKPOINT)
        BREAKPOINT();
    if (END == END_WAITING)
        await(FOREVER);
    if (END == END_SLEEP || END == END_NO_TIMER)
        finish();
    for (;;) {
    }
}

#if KERNEL == KERNEL_NONE

int main(void)
{
    timer_start(TICK);
    run_frames();
    return 0;
}

#else

void thread_a(void)
{
    run_frames();
}

void thread_b(void)
{
    for (uint32_t frame = 0; frame < LAST_FRAME; frame++) {
        job_b();
        await((frame + 1) * PERIOD);
    }
    kernel_suspend();
}

APART void vApplicationIdleHook(void)
{
    serve_b();
}

APART void prvIdleTask(void)
{
    for (;;) {
        if (KERNEL == KERNEL_IDLE_HOOK)
            vApplicationIdleHook();
        WAIT_WHILE(done_by_b == asked_of_b && (KERNEL != KERNEL_COOPERATIVE || !kernel_has_work()));
        if (KERNEL == KERNEL_COOPERATIVE)
            kernel_yield();
    }
}

int main(void)
{
    thread_create(1, thread_a);
    if (KERNEL != KERNEL_IDLE_HOOK)
        thread_create(2, thread_b);
    timer_start(TICK);
    kernel_start();
    prvIdleTask();
    return 0;
}

#endif
