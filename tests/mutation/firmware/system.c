/* Start-up, a timer and two small kernels, for Cortex-M and RV32. Thread 0 is the idle one. */
#include "firmware.h"

#define THREADS 3
#define STACK_WORDS 256
#define PREEMPTS (KERNEL >= KERNEL_PREEMPTIVE)

volatile uint32_t ticks;

static struct thread {
    uint32_t *sp;
    volatile uint32_t wakes_at;
    volatile int ready;
} threads[THREADS];
static volatile unsigned current;
static uint32_t stacks[THREADS][STACK_WORDS] __attribute__((aligned(16)));

APART uint32_t *choose_thread(uint32_t *sp)
{
    threads[current].sp = sp;
    current = threads[1].ready ? 1 : threads[2].ready ? 2 : 0;
    return threads[current].sp;
}

static APART int tick(void)
{
    int woke = 0;
    ticks++;
    for (int i = 1; KERNEL != KERNEL_NONE && i < THREADS; i++) {
        if (threads[i].wakes_at == ticks)
            woke = threads[i].ready = 1;
    }
    on_tick();
    return woke && PREEMPTS;
}

#ifdef __riscv

#define MTIMECMP REGISTER(0x02004000)
#define MTIMECMP_HIGH REGISTER(0x02004004)
#define MTIME REGISTER(0x0200BFF8)
#define FRAME_WORDS 32
#define FRAME_ENTRY (PREEMPTS ? 0 : 1)
#define EACH_REGISTER(operation)                                                                   \
    ".irp n, "                                                                                     \
    "1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" operation    \
    " x\\n, 4 * \\n(sp)\n.endr\n"
#define FUNCTION(name, body)                                                                       \
    __asm__(".pushsection .text\n.balign 4\n.global " #name "\n.type " #name ", @function\n" #name \
            ":\n" body "\n.size " #name ", . - " #name "\n.popsection")

static uint32_t timer_period;

FUNCTION(_start, "la sp, __stack\n la t0, trap_entry\n csrw mtvec, t0\n call main\n 1: j 1b");
FUNCTION(leave, "li a0, 0x18\n li a1, 0x20026\n .option push\n .option norvc\n"
                "slli zero, zero, 0x1f\n ebreak\n srai zero, zero, 7\n .option pop");
FUNCTION(
    trap_entry,
    "addi sp, sp, -128\n" EACH_REGISTER (
        "sw") "csrr t0, mepc\n sw t0, 0(sp)\n"
              "mv a0, sp\n call trap\n mv sp, a0\n lw t0, 0(sp)\n csrw mepc, t0\n" EACH_REGISTER (
                  "lw") "addi sp, sp, 128\n mret");

uint32_t *trap(uint32_t *sp)
{
    int32_t cause;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause >= 0) {
        sp[0] += 4;
        return choose_thread(sp);
    }
    MTIMECMP += timer_period;
    return tick() ? choose_thread(sp) : sp;
}

void timer_start(uint32_t period)
{
    timer_period = period;
    MTIMECMP = MTIME + period;
    MTIMECMP_HIGH = 0;
    __asm__ volatile("csrs mie, %0" ::"r"(0x80));
    UNMASK();
}

void timer_stop(void)
{
    __asm__ volatile("csrc mie, %0" ::"r"(0x80));
}

#if PREEMPTS
FUNCTION(kernel_yield, "ecall\n ret");
#else
FUNCTION(kernel_yield, "addi sp, sp, -128\n" EACH_REGISTER (
                           "sw") "mv a0, sp\n call choose_thread\n"
                                 "mv sp, a0\n" EACH_REGISTER ("lw") "addi sp, sp, 128\n ret");
#endif

void kernel_start(void)
{
    kernel_yield();
}

#else

#define FRAME_WORDS (PREEMPTS ? 16 : 9)
#define FRAME_ENTRY (PREEMPTS ? 14 : 8)
#define FUNCTION(name, body)                                                                       \
    __asm__(".pushsection .text\n.syntax unified\n.balign 4\n.global " #name "\n.type " #name      \
            ", %function\n.thumb_func\n" #name ":\n" body "\n.ltorg\n.size " #name ", . - " #name  \
            "\n.popsection")
#define HIGH_TO_LOW "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
#define LOW_TO_HIGH "mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"

FUNCTION(Reset_Handler, "bl main\n b .");
FUNCTION(leave, "movs r0, #0x18\n ldr r1, =0x20026\n bkpt 0xab");
FUNCTION(PendSV_Handler, "mrs r0, psp\n subs r0, #32\n stm r0!, {r4-r7}\n" HIGH_TO_LOW
                         "stm r0!, {r4-r7}\n subs r0, #32\n push {r0, lr}\n bl choose_thread\n"
                         "adds r0, #16\n ldm r0!, {r4-r7}\n" LOW_TO_HIGH "msr psp, r0\n"
                         "subs r0, #32\n ldm r0!, {r4-r7}\n pop {r0, pc}");

#if PREEMPTS
void kernel_yield(void)
{
    REGISTER(0xE000ED04) = 1U << 28;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

/* The boot thread goes on as the idle one, and leaves the main stack to the handlers. */
FUNCTION(use_process_stack, "mov r1, sp\n msr psp, r1\n movs r1, #2\n msr control, r1\n isb\n"
                            "msr msp, r0\n bx lr");
void use_process_stack(uint32_t *for_handlers);
#else
FUNCTION(kernel_yield,
         "push {r4-r7, lr}\n" HIGH_TO_LOW "push {r4-r7}\n mov r0, sp\n"
         "bl choose_thread\n mov sp, r0\n pop {r4-r7}\n" LOW_TO_HIGH "pop {r4-r7, pc}");
#endif

void kernel_start(void)
{
#if PREEMPTS
    use_process_stack(stacks[0] + STACK_WORDS);
#endif
    kernel_yield();
}

void SysTick_Handler(void)
{
    if (tick())
        REGISTER(0xE000ED04) = 1U << 28;
}

void timer_start(uint32_t period)
{
    REGISTER(0xE000E014) = period - 1;
    REGISTER(0xE000E018) = 0;
    REGISTER(0xE000E010) = 7;
}

void timer_stop(void)
{
    REGISTER(0xE000E010) = 0;
}

extern char __stack[];
void Reset_Handler(void), PendSV_Handler(void);
__attribute__((section(".isr_vector"), used)) void (*const vectors[16])(void) = {
    (void (*)(void))__stack, Reset_Handler, [14] = PendSV_Handler, SysTick_Handler};

#endif

void thread_create(unsigned number, void (*entry)(void))
{
    uint32_t *frame = stacks[number] + STACK_WORDS - FRAME_WORDS;
    frame[FRAME_ENTRY] = (uintptr_t)entry;
#if PREEMPTS && !defined __riscv
    frame[FRAME_ENTRY] &= ~1U;
    frame[FRAME_ENTRY + 1] = 1U << 24;
#endif
    threads[number].sp = frame;
    threads[number].ready = 1;
}

void kernel_sleep_until(uint32_t wakes_at)
{
    MASK();
    threads[current].wakes_at = wakes_at;
    threads[current].ready = (int32_t)(wakes_at - ticks) <= 0;
    UNMASK();
    kernel_yield();
}

void kernel_suspend(void)
{
    threads[current].ready = 0;
    kernel_yield();
}

int kernel_has_work(void)
{
    return threads[1].ready | threads[2].ready;
}
