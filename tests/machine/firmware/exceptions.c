/* Prints what it sees of exceptions that it raises itself, for comparison with QEMU. */
#include <stdio.h>
#include <string.h>

#include "firmware.h"

#define NVIC_ICER REGISTER(0xE000E180)
#define NVIC_ICPR REGISTER(0xE000E280)
#define NVIC_IABR REGISTER(0xE000E300)
#define NVIC_IPR ((volatile uint8_t *)0xE000E400)
#define SCB_AIRCR REGISTER(0xE000ED0C)
#define NVIC_STIR REGISTER(0xE000EF00)

#define READ(name)                                                                                 \
    ({                                                                                             \
        uint32_t value_;                                                                           \
        __asm__ volatile("mrs %0, " #name : "=r"(value_));                                         \
        value_;                                                                                    \
    })
#define WRITE(name, value) __asm__ volatile("msr " #name ", %0\n isb" ::"r"(value) : "memory")
#define BARRIER() __asm__ volatile("dsb\n isb" ::: "memory")

extern const uint32_t vector_table[];

static volatile uint32_t raises[32]; /* what each exception's handler makes pending */
static uint64_t process_stack[512];

static void raise_irqs(uint32_t bits)
{
    NVIC_ISPR = bits;
    BARRIER();
}

static NOINLINE void handle(uint32_t exc_return)
{
    uint32_t number = READ(ipsr);
    printf(" (%lu lr=%lx icsr=%lx active=%lx control=%lx", number, exc_return,
           SCB_ICSR & ~(1u << 22), NVIC_IABR, READ(control) & 7);
    raise_irqs(raises[number]);
    raises[number] = 0;
#ifdef __ARM_FP
    __asm__ volatile("vmov.f32 s0, #9.0\n vmov.f32 s15, #9.0\n vcmp.f32 s0, s15" ::: "s0", "s15");
#endif
    printf(")");
}

#define HANDLER(name)                                                                              \
    void name(void)                                                                                \
    {                                                                                              \
        handle((uint32_t)__builtin_return_address(0));                                             \
    }
HANDLER(NMI_Handler)
HANDLER(PendSV_Handler)
HANDLER(SysTick_Handler)
HANDLER(IRQ0_Handler)
HANDLER(IRQ1_Handler)
HANDLER(IRQ2_Handler)
HANDLER(IRQ3_Handler)

/* Gives the caller its privilege back. */
void SVC_Handler(void)
{
    handle((uint32_t)__builtin_return_address(0));
    WRITE(control, READ(control) & ~1u);
}

static void begin(const char *name, uint8_t p0, uint8_t p1, uint8_t p2, uint8_t p3)
{
    printf("\n%s:", name);
    NVIC_IPR[0] = p0;
    NVIC_IPR[1] = p1;
    NVIC_IPR[2] = p2;
    NVIC_IPR[3] = p3;
    NVIC_ISER = 0xf;
}

static void priorities(void)
{
    begin("order", 0x80, 0x40, 0x40, 0x20);
    raise_irqs(0xf);

    begin("nesting", 0x80, 0x40, 0x80, 0x20);
    raises[16] = 2 | 4;
    raises[17] = 8;
    raise_irqs(1);

    begin("again", 0x80, 0, 0, 0);
    raises[16] = 1;
    raise_irqs(1);

    begin("groups", 0x60, 0x40, 0x50, 0x20);
    SCB_AIRCR = 0x05fa0500;
    raises[16] = 2 | 4 | 8;
    raise_irqs(1);
    SCB_AIRCR = 0x0000; /* ignored without its key */
    printf(" aircr=%lx", SCB_AIRCR & 0xffff0700);
    SCB_AIRCR = 0x05fa0000;

    begin("disabled", 0, 0, 0, 0);
    NVIC_ICER = 3;
    raise_irqs(3);
    printf(" pending=%lx enabled=%lx", NVIC_ISPR, NVIC_ISER);
    NVIC_ICPR = 1;
    NVIC_ISER = 3;
    BARRIER();
    NVIC_STIR = 2;
    BARRIER();

    begin("system", 0x50, 0, 0, 0);
    SCB_SHPR3 = 0x40ff0000;
    raises[15] = 1;
    SCB_ICSR = ICSR_PENDSVSET | 1u << 26;
    BARRIER();
}

static void masks(void)
{
    begin("primask", 0, 0, 0, 0);
    __asm__ volatile("cpsid i" ::: "memory");
    raise_irqs(1);
    SCB_ICSR = ICSR_PENDSVSET;
    SCB_ICSR = ICSR_PENDSVSET >> 1;
    __asm__ volatile("wfi");
    SCB_ICSR = 1u << 31;
    BARRIER();
    printf(" held");
    __asm__ volatile("cpsie i\n isb" ::: "memory");

    begin("basepri", 0x80, 0x40, 0x20, 0);
    WRITE(basepri, 0x40);
    raise_irqs(7);
    printf(" held");
    WRITE(basepri, 0x80);
    printf(" held");
    WRITE(basepri, 0);

    begin("faultmask", 0, 0, 0, 0);
    WRITE(faultmask, 1);
    raise_irqs(1);
    printf(" held");
    WRITE(faultmask, 0);
}

/* Every register that a frame holds, with a stack that needs padding and an SVC inside IT. */
static void frames(void)
{
    uint32_t seen[8];
    begin("frame", 0, 0, 0, 0);
    __asm__ volatile("mov r4, sp\n bic r0, r4, #7\n sub r0, #4\n mov sp, r0\n mov r5, sp\n"
                     "mov r0, #10\n mov r1, #11\n mov r2, #12\n mov r3, #13\n"
                     "mov r12, #14\n mov lr, #15\n"
                     "ldr r6, =0xf80a0000\n msr APSR_nzcvqg, r6\n"
                     "itte eq\n svceq 0\n addeq r0, #100\n addne r1, #100\n"
                     "mrs r6, apsr\n sub r5, sp, r5\n mov sp, r4\n"
                     "stm %0, {r0-r3, r5, r6, r12, lr}" ::"r"(seen)
                     : "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r12", "lr", "cc", "memory");
    for (int i = 0; i < 8; i++)
        printf(" %lx", seen[i]);
}

static void floats(void)
{
#ifdef __ARM_FP
    uint32_t first, last, status;
    begin("floats", 0x80, 0, 0, 0);
    raises[11] = 1;
    __asm__ volatile("vmov.f32 s0, #1.0\n vmov.f32 s15, #2.0\n vcmp.f32 s0, s15\n svc 0\n"
                     "vmov %0, s0\n vmov %1, s15\n vmrs %2, fpscr"
                     : "=r"(first), "=r"(last), "=r"(status)::"s0", "s15", "memory");
    printf(" %lx %lx %lx control=%lx", first, last, status, READ(control) & 7);
#endif
}

static void on_process_stack(void)
{
    begin("psp", 0x80, 0x40, 0, 0);
    raises[16] = 2;
    raise_irqs(1);
    printf(" control=%lx", READ(control) & 7);

    begin("unprivileged", 0x80, 0x20, 0, 0);
    WRITE(basepri, 0x40);
    raise_irqs(1);
    raises[11] = 2;
    WRITE(control, READ(control) | 1);
    __asm__ volatile("svc 0" ::: "memory");
    printf(" control=%lx", READ(control) & 7);
    WRITE(basepri, 0);
    floats();
}

static void threads(void)
{
    uint32_t before = READ(msp);
    WRITE(psp, &process_stack[512]);
    __asm__ volatile("mov r0, #2\n msr control, r0\n isb\n blx %0\n"
                     "mov r0, #0\n msr control, r0\n isb" ::"r"(on_process_stack)
                     : "r0", "r1", "r2", "r3", "r12", "lr", "cc", "memory");
    printf(" balanced=%d", READ(msp) == before && READ(psp) == (uint32_t)&process_stack[512]);
}

static void moved_handler(void)
{
    printf(" moved");
}

static void table_in_ram(void)
{
    static uint32_t table[32] __attribute__((aligned(512)));
    begin("vtor", 0, 0, 0, 0);
    memcpy(table, vector_table, sizeof table);
    table[16] = (uint32_t)moved_handler;
    SCB_VTOR = (uint32_t)table;
    raise_irqs(3);
}

int main(void)
{
    priorities();
    masks();
    frames();
    threads();
    floats();
    table_in_ram();
    printf("\n");
    return 0;
}
