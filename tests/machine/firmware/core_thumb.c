/* What a Cortex-M does that Unicorn alone would not. */
#include <stdatomic.h>
#include <stdio.h>

#include "cases.h"
#include "firmware.h"

enum {
    ADDITIONS = 20000
};

static uint32_t stack[512] __attribute__((aligned(8)));
static atomic_uint counter;
static volatile int has_finished;
static volatile uint32_t ticks;
uint32_t *other_thread;

static NOINLINE void add_up(void)
{
    for (int i = 0; i < ADDITIONS; i++) {
        unsigned seen = counter;
        /* The branch between its LDREX and STREX lets an interrupt in. */
        while (!atomic_compare_exchange_strong(&counter, &seen, seen + 1)) {
        }
    }
}

static void second_thread(void)
{
    add_up();
    for (;;)
        has_finished = 1;
}

__attribute__((naked)) void PendSV_Handler(void)
{
    __asm__("push {r4-r11}\n ldr r0, =other_thread\n ldr r1, [r0]\n str sp, [r0]\n mov sp, r1\n"
            "pop {r4-r11}\n bx lr");
}

void SysTick_Handler(void)
{
    ticks++;
    if (other_thread)
        SCB_ICSR = ICSR_PENDSVSET;
}

void SVC_Handler(void)
{
}

void HardFault_Handler(void)
{
    printf("HardFault %lx\n", REGISTER(0xE000ED2C));
}

static void share_a_counter(void)
{
    other_thread = stack + 512 - 16;
    other_thread[14] = (uint32_t)second_thread & ~1u;
    other_thread[15] = 1 << 24;
    systick_start(101);
    add_up();
    while (!has_finished) {
    }
    SYST_CSR = 0;
    printf("%u\n", counter);
}

static NOINLINE void wait_for_ticks(void)
{
    systick_start(500);
    while (ticks < 3) {
    }
    SYST_CSR = 0;
}

/* It calls the function so many bytes further down the stack, and gives how far that really was. */
__attribute__((naked)) static uint32_t call_below(uint32_t bytes, void (*function)(void))
{
    __asm__("push {r4, lr}\n mov r4, sp\n subs r0, r4, r0\n mov sp, r0\n blx r1\n"
            "mov r0, sp\n subs r0, r4, r0\n mov sp, r4\n pop {r4, pc}");
}

/* These bytes would be LSLL, BXAUT and a multiplication into PC. */
__attribute__((naked)) static uint32_t sum_of_odd_data(void)
{
    __asm__("ldr r0, 1f\n ldr r1, 2f\n b 3f\n .align 2\n 1: .word 0x010dea50\n"
            "2: .word 0xcf1dfb5e, 0xff00fb00\n 3: add r0, r1\n bx lr");
}

/* The first call has Unicorn translate other code at that address. */
static void run_from_ram(uint32_t instruction)
{
    static volatile uint16_t code[] = {0x2001, 0xbf00, 0xbf00, 0x4770}; /* movs r0, #1 ... bx lr */
    int (*function)(void) = (int (*)(void))((uintptr_t)code | 1);
    function();
    code[1] = instruction >> 16;
    code[2] = instruction;
    __asm__ volatile("dsb\n isb" ::: "memory");
    printf("%d %04x%04x\n", function(), code[1], code[2]);
}

#ifdef __ARM_ARCH_8M_MAIN__
__asm__(".arch armv8.1-m.main\n .arch_extension mve");

/* 4 + 3 * passes instructions, and the last is BXAUT. */
__attribute__((naked)) static uint32_t doubled(uint32_t passes)
{
    __asm__("mov r3, lr\n dls lr, r0\n 1: lsll r0, r1, #1\n csel r2, r0, r1, eq\n le lr, 1b\n"
            "mov lr, r3\n .inst.w 0xfb5ecf1d");
}

__attribute__((naked)) void IRQ0_Handler(void)
{
    __asm__("nop\n .inst.w 0xfb5ecf1d");
}

#define ON_SHORT_STACK(text)                                                                       \
    __asm__ volatile("msr psp, %0\n msr psplim, %1\n movs r0, #2\n msr control, r0\n isb\n"        \
                     "push {r0, r1}\n" text "\n bkpt 0" ::"r"(stack + 34),                         \
                     "r"(stack + 32)                                                               \
                     : "r0", "memory")

static void on_armv8m(enum core_case number)
{
    if (number == CASE_STACKS_PAST_LIMIT)
        ON_SHORT_STACK("svc 0");
    if (number == CASE_PUSHES_PAST_LIMIT)
        ON_SHORT_STACK("push {r0}");
    if (number == CASE_MOVES_PAST_LIMIT)
        ON_SHORT_STACK("subs r0, %1, #4\n mov sp, r0");
    NVIC_ISER = NVIC_ISPR = 1;
    printf("%lu", doubled(5));
    printf(" %lu\n", doubled(10));
}
#endif

int main(void)
{
    enum core_case number = REGISTER(CASE_REGISTER);
    switch (number) {
    case CASE_SHARES_A_COUNTER:
        share_a_counter();
        break;
    case CASE_MISALIGNS_SP_LATE:
        for (int i = 0; i < 500; i++)
            call_below(8, SVC_Handler);
        /* fall through */
    case CASE_MISALIGNS_SP:
        printf("%lu\n", call_below(5, wait_for_ticks));
        break;
    case CASE_LOADS_SP_FROM_NOWHERE:
        __asm__ volatile("ldr sp, [%0, #4]" ::"r"(0x70000000));
        break;
    case CASE_ESCALATES:
        __asm__ volatile("cpsid i\n svc 0\n cpsie i" ::: "memory");
        puts("back");
        break;
    case CASE_SENDS_EVENT_EARLY:
        systick_start(5000);
        __asm__ volatile("sev\n nop\n wfe" ::: "memory");
        printf("%lu\n", ticks);
        break;
    case CASE_HAS_REGISTERS_AT_ALIASES:
        REGISTER(0x42000800) = 0x1234;
        printf("%lx\n", REGISTER(0x42000800));
        break;
    case CASE_POLLS_AN_ALIAS:
        REGISTER(0x40021000) = 1;
        while (!REGISTER(0x42420044)) {
        }
        break;
    case CASE_HAS_ODD_DATA:
        printf("%lx\n", sum_of_odd_data());
        break;
    case CASE_RUNS_FROM_RAM:
        run_from_ram(REGISTER(CASE_REGISTER + 4));
        break;
    case CASE_RUNS_THROUGH_BLANK_RAM:
        ((void (*)(void))0x20100001)();
        break;
    case CASE_JUMPS_INSIDE_IT:
        __asm__ volatile("cmp r0, r0\n .inst.n 0xbf01, 0xe7fd, 0xbf00, 0xbf00, 0xbf00" ::: "cc");
        break;
    default:
#ifdef __ARM_ARCH_8M_MAIN__
        on_armv8m(number);
#endif
    }
    return 0;
}
