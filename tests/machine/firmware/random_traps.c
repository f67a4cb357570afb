/* Random uses of an RV32 core's CSRs, reservation, FPU and traps, also from inside the handler. */
#include "dice.h"

#define READ(name)                                                                                 \
    ({                                                                                             \
        uint32_t value_;                                                                           \
        __asm__ volatile("csrr %0, " #name : "=r"(value_));                                        \
        value_;                                                                                    \
    })
#define DO(operation, name, value)                                                                 \
    __asm__ volatile(#operation " " #name ", %0" ::"r"(value) : "memory")
#define NOTE(expression) note(#expression, expression)

#define MSIP (*(volatile uint32_t *)0x02000000)
#define MTIMECMP_HIGH (*(volatile uint32_t *)0x02004004)

enum {
    MSTATUS_MIE = 8,
    MSTATUS_FS = 3 << 13,
    MSTATUS_SEEN = MSTATUS_FS | 0x1888,
    CAUSE_ILLEGAL = 2,
    CAUSE_ECALL = 11
};

static uint32_t shared;
static volatile int skips; /* the next illegal instruction, in place of turning the FPU on */

static void store_if_reserved(void)
{
    uint32_t failed;
    __asm__ volatile("sc.w %0, %2, %1" : "=&r"(failed), "+A"(shared) : "r"(any()));
    NOTE(failed);
}

static void reserve(void)
{
    __asm__ volatile("lr.w zero, %0" ::"A"(shared));
}

__attribute__((used)) static void handle(void)
{
    uint32_t cause = READ(mcause);
    NOTE(cause);
    NOTE(READ(mstatus) & MSTATUS_SEEN);
    NOTE(READ(mip));
    if (below(2))
        store_if_reserved();
    if (below(2))
        reserve();
    if (cause == CAUSE_ILLEGAL) {
        NOTE(READ(mepc));
        NOTE(READ(mtval));
    }
    if (cause == CAUSE_ECALL || (cause == CAUSE_ILLEGAL && skips))
        DO(csrw, mepc, READ(mepc) + (cause == CAUSE_ECALL ? 4 : skips));
    else if (cause == CAUSE_ILLEGAL)
        DO(csrs, mstatus, 1 << 13);
    else if (cause == 0x80000003)
        MSIP = 0;
    else
        MTIMECMP_HIGH = UINT32_MAX;
}

/* The compiler's own entry would save the floats too. */
#define EACH_SAVED(operation)                                                                      \
    ".set place, 0\n .irp r, ra,t0,t1,t2,t3,t4,t5,t6,a0,a1,a2,a3,a4,a5,a6,a7\n" operation          \
    " \\r, place(sp)\n .set place, place + 4\n .endr\n"

__attribute__((naked, aligned(4))) static void entry(void)
{
    __asm__("addi sp, sp, -64\n" EACH_SAVED("sw") "call handle\n" EACH_SAVED(
        "lw") "addi sp, sp, 64\n mret");
}

static void interrupt(void)
{
    if (below(2))
        MSIP = below(2);
    else
        MTIMECMP_HIGH = below(2) ? 0 : UINT32_MAX;
}

static void set_masks(void)
{
    uint32_t bits = any();
    if (below(2))
        DO(csrw, mie, bits & 0x88);
    else if (below(2))
        DO(csrs, mstatus, bits & (MSTATUS_MIE | MSTATUS_FS));
    else
        DO(csrc, mstatus, bits & (MSTATUS_MIE | MSTATUS_FS));
}

static void call(void)
{
    __asm__ volatile("ecall" ::: "memory");
}

#define WITHOUT_FPU(text)                                                                          \
    DO(csrc, mstatus, below(2) ? MSTATUS_FS : 0);                                                  \
    __asm__ volatile("addi sp, sp, -16\n sw %0, 0(sp)\n sw %0, 4(sp)\n mv a5, sp\n" text "\n"      \
                     "lw %0, 0(sp)\n addi sp, sp, 16"                                              \
                     : "+r"(value)::"a5", "memory");                                               \
    note(text, value)

static void use_floats(void)
{
    uint32_t value = any();
    WITHOUT_FPU("c.flwsp fs0, 0(sp)");
    value = any();
    WITHOUT_FPU("c.fsw fs0, 0(a5)");
    WITHOUT_FPU("c.fld fs1, 0(a5)");
    WITHOUT_FPU("fsgnjn.d fs1, fs1, fs1");
    value = any();
    WITHOUT_FPU("c.fsdsp fs1, 0(sp)");
    WITHOUT_FPU("csrr a5, fflags; sw a5, 0(sp)");
    NOTE(READ(mstatus) & MSTATUS_SEEN);
}

static void run_nonsense(void)
{
    skips = 2;
    __asm__ volatile(".hword 0x9000, 0x9c01, 0x1502, 0x9101" ::: "memory");
    skips = 4;
    __asm__ volatile("csrw instret, a0\n .word 0x0000700b" ::: "memory");
    skips = 0;
}

/* QEMU 7.2 does not carry into the upper half, so the lower stays small. */
#define COUNT(name, alias)                                                                         \
    __asm__ volatile("csrw " #name ", %3\n csrw " #name "h, %3\n nop\n csrrs %0, " #name ", %4\n"  \
                     "csrr %1, " #alias "\n csrrci %2, " #name "h, 5\n csrr %2, " #alias "h"       \
                     : "=&r"(before), "=&r"(after), "=&r"(upper)                                   \
                     : "r"(any() >> 1), "r"(below(256)));                                          \
    NOTE(before);                                                                                  \
    NOTE(after);                                                                                   \
    NOTE(upper)

static void count(void)
{
    uint32_t before, after, upper;
    COUNT(mcycle, cycle);
    COUNT(minstret, instret);
}

int main(void)
{
    static void (*const acts[])(void) = {store_if_reserved, reserve, interrupt,    set_masks, call,
                                         use_floats,        count,   run_nonsense, set_masks};
    DO(csrw, mtvec, entry);
    MTIMECMP_HIGH = UINT32_MAX;
    for (; acts_left > 0; acts_left--) {
        uint32_t number = below(sizeof acts / sizeof *acts);
        note("act", number);
        acts[number]();
        NOTE(READ(mip));
    }
    return 0;
}
