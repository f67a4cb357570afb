/* Two threads and an idle one, which ask in random order for all that the board emulates. */
#include <stdint.h>

#define KEPT __attribute__((noipa))

void pend_switch(void), pend_switch_in_passing(void), reset_system(void), touch_guarded(void);
void select_twice(void), vector_run(void), vector_loop(uint32_t), vector_loop_alone(uint32_t);
void call_nonsecure(void), replaced(void), replaced_with_frame(void), jump_to_replaced(void);
void conditional(uint32_t), across_a_page(uint32_t), start_threads(void);
uint32_t divide(uint32_t, uint32_t);

extern uint32_t seed;
uint32_t *saved_sp[3];
uint32_t current;
volatile uint32_t sink;

KEPT static uint32_t random_below(uint32_t limit)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 16) * limit >> 16;
}

KEPT static void leaf(void)
{
    sink++;
}

KEPT static void recurse(uint32_t depth)
{
    if (depth)
        recurse(depth - 1);
    sink++;
}

KEPT static void masked(void)
{
    __asm volatile("cpsid i");
    recurse(2);
    __asm volatile("cpsie i");
}

KEPT static void through_pointer(void)
{
    static void (*const callees[])(void) = {leaf, replaced, replaced_with_frame, select_twice,
                                            vector_run};
    callees[random_below(5)]();
    sink++;
}

/* What handlers do too. */
KEPT static void shared_work(void)
{
    switch (random_below(14)) {
    case 0:
        recurse(random_below(4));
        break;
    case 1:
        select_twice();
        break;
    case 2:
        vector_run();
        break;
    case 3:
        vector_loop(1 + random_below(4));
        break;
    case 4:
        vector_loop_alone(1 + random_below(4));
        break;
    case 5:
        replaced();
        break;
    case 6:
        replaced_with_frame();
        sink++;
        break;
    case 7:
        jump_to_replaced();
        break;
    case 8:
        through_pointer();
        break;
    case 9:
        conditional(random_below(3));
        break;
    case 10:
        across_a_page(random_below(2));
        break;
    case 11:
        sink = divide(seed, 7);
        break;
    case 12:
        for (uint32_t passes = random_below(20); passes; passes--)
            sink++;
        break;
    default:
        leaf();
    }
}

KEPT static void thread_work(void)
{
    switch (random_below(16)) {
    case 0:
        masked();
        break;
    case 1:
        pend_switch();
        break;
    case 2:
        pend_switch_in_passing();
        break;
    case 3:
        __asm volatile("svc 1" ::: "memory");
        break;
    case 4:
        call_nonsecure();
        break;
    case 5:
        touch_guarded();
        break;
    case 6:
        __asm volatile("wfi");
        break;
    case 7:
        if (!random_below(20))
            reset_system();
        break;
    default:
        shared_work();
    }
}

KEPT static void sensor(void)
{
    for (;;)
        thread_work();
}

KEPT static void display(void)
{
    for (;;) {
        thread_work();
        shared_work();
    }
}

KEPT static void background(void)
{
    for (;;)
        __asm volatile("wfi");
}

void SysTick_Handler(void)
{
    shared_work();
    if (saved_sp[0] && random_below(2))
        pend_switch();
}

void IRQ0_Handler(void)
{
    shared_work();
}

void MemManage_Handler(void)
{
    leaf();
    sink++;
}

void SVC_Handler(void)
{
    sink++;
}

/* PendSV's choice. The boot thread has no place to be saved. */
uint32_t *next_thread(uint32_t *sp)
{
    if (current < 3)
        saved_sp[current] = sp;
    current = random_below(3);
    return saved_sp[current];
}

/* The board tells threads apart by these stacks. */
KEPT static uint32_t *new_thread(uint32_t number, void (*entry)(void))
{
    uint32_t *sp = (uint32_t *)(0x20018000 + number * 0x10000) - 16;
    sp[13] = 0xffffffff;
    sp[14] = (uint32_t)entry & ~1U;
    sp[15] = 1 << 24;
    return sp;
}

void Reset_Handler(void)
{
    current = 3;
    for (int i = 0; i < 6; i++)
        shared_work();
    saved_sp[2] = new_thread(2, background);
    saved_sp[1] = new_thread(1, display);
    saved_sp[0] = new_thread(0, sensor);
    for (;;) {
        pend_switch();
        __asm volatile("wfi");
    }
}
