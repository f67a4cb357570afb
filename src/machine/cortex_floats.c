/*
 * The floating-point registers across an exception, and the registers that control that.
 *
 * FPCCR, FPCAR and FPDSCR live in Unicorn's hidden state, since it acts on them by itself: the
 * first floating-point instruction of a handler or thread takes its FPSCR from FPDSCR, and fills
 * in a frame whose stacking was put off (FPCCR.LSPACT). Entry and return are left to the machine.
 */
#include "base/array.h"
#include "base/bytes.h"
#include "machine/cortex.h"

enum {
    FPCCR_LSPACT = 1 << 0,
    FPCCR_USER = 1 << 1,
    FPCCR_SECURE = 1 << 2,
    FPCCR_THREAD = 1 << 3,
    FPCCR_CLRONRET = 1 << 28,
    FPCCR_LSPEN = 1 << 30,

    STACKED_DOUBLES = 8,
    STACKED_FPSCR = 8 * STACKED_DOUBLES
};

void cortex_reset_floats(struct cpu *cpu)
{
    const struct cortex *cortex = cpu->state;
    uint32_t *system = cortex_system(cpu);
    /* Unicorn's M7 has no Secure state, but still looks in that bank for whose frame is due. */
    system[SYSTEM_FPCCR + BANK_SECURE] = 0;
    system[SYSTEM_FPCCR + cortex_bank(cortex)] =
        FPCCR_ASPEN | FPCCR_LSPEN | (cortex->is_v8 ? FPCCR_SECURE : 0);
    /* It never checks CPACR for an instruction, but does before it stacks. */
    system[SYSTEM_CPACR + cortex_bank(cortex)] = CPACR_FPU;
    cpu_restore_hidden(cpu);
}

uint32_t *cortex_float_control(struct cpu *cpu, uint32_t address)
{
    static const int places[] = {SYSTEM_FPCCR, SYSTEM_FPCAR, SYSTEM_FPDSCR};
    return cortex_system(cpu) + places[(address - FPU_FPCCR) / 4] + cortex_bank(cpu->state);
}

void cortex_write_float_control(struct cpu *cpu, uint32_t address, uint32_t value, uint32_t mask)
{
    const struct cortex *cortex = cpu->state;
    /* FPCCR.TS stays clear, since the machine has no frame with room for all 32 registers. */
    const uint32_t writable[] = {cortex->is_v8 ? 0xf80007fbU : 0xc000017bU, ~7U, 0x07c00000};
    uint32_t *reg = cortex_float_control(cpu, address);
    *reg = merge_bits(*reg, value, mask & writable[(address - FPU_FPCCR) / 4]);
    cpu_restore_hidden(cpu);
}

/* FPCCR notes how the interrupted code ran, and which faults it could have taken. */
static uint32_t note_lazy_frame(struct cpu *cpu, uint32_t fpccr, struct masks masks)
{
    /* Each is a bit and its exception. Only ARMv8-M has the last two. */
    static const unsigned ready[][2] = {{4, EXCEPTION_HARD_FAULT},   {5, EXCEPTION_MEM_MANAGE},
                                        {6, EXCEPTION_BUS_FAULT},    {8, EXCEPTION_DEBUG_MONITOR},
                                        {7, EXCEPTION_SECURE_FAULT}, {10, EXCEPTION_USAGE_FAULT}};
    const struct cortex *cortex = cpu->state;
    for (size_t i = 0; i < ARRAY_LENGTH(ready) - (cortex->is_v8 ? 0 : 2); i++) {
        bool is_ready = exception_in(&cortex->nvic.enabled, ready[i][1]) &&
                        nvic_preempts(&cortex->nvic, ready[i][1], masks);
        fpccr = merge_bits(fpccr, is_ready ? UINT32_MAX : 0, 1U << ready[i][0]);
    }
    bool is_thread = cpu_get(cpu, UC_ARM_REG_IPSR) == 0;
    bool is_user = is_thread && cpu_get(cpu, UC_ARM_REG_CONTROL) & CONTROL_UNPRIVILEGED;
    return merge_bits(fpccr, (is_thread ? FPCCR_THREAD : 0) | (is_user ? FPCCR_USER : 0),
                      FPCCR_THREAD | FPCCR_USER) |
           FPCCR_LSPACT;
}

void cortex_stack_floats(struct cpu *cpu, uint32_t *system, uint32_t address, struct masks masks)
{
    uint32_t *bank = system + cortex_bank(cpu->state);
    if (bank[SYSTEM_FPCCR] & FPCCR_LSPEN) {
        bank[SYSTEM_FPCCR] = note_lazy_frame(cpu, bank[SYSTEM_FPCCR], masks);
        bank[SYSTEM_FPCAR] = address & ~7U;
        cpu_restore_hidden(cpu);
        return;
    }
    uint8_t *bytes = memory_writable(cpu->memory, address, STACKED_FLOATS);
    for (size_t i = 0; i < STACKED_DOUBLES; i++) {
        uint64_t value;
        uc_reg_read(cpu->uc, UC_ARM_REG_D0 + (int)i, &value);
        little_put_word(bytes + 8 * i, (uint32_t)value);
        little_put_word(bytes + 8 * i + 4, (uint32_t)(value >> 32));
    }
    little_put_word(bytes + STACKED_FPSCR, cpu_get(cpu, UC_ARM_REG_FPSCR));
}

static void load_floats(struct cpu *cpu, const uint8_t *bytes)
{
    for (size_t i = 0; i < STACKED_DOUBLES; i++) {
        uint64_t value =
            (uint64_t)little_word(bytes + 8 * i + 4) << 32 | little_word(bytes + 8 * i);
        uc_reg_write(cpu->uc, UC_ARM_REG_D0 + (int)i, &value);
    }
    cpu_set(cpu, UC_ARM_REG_FPSCR, little_word(bytes + STACKED_FPSCR));
}

void cortex_unstack_floats(struct cpu *cpu, uint32_t *system, const uint8_t *bytes)
{
    static const uint8_t zeros[STACKED_FLOATS];
    uint32_t *fpccr = system + SYSTEM_FPCCR + cortex_bank(cpu->state);
    if (bytes && *fpccr & FPCCR_LSPACT) { /* the registers were never touched */
        *fpccr &= ~(uint32_t)FPCCR_LSPACT;
        cpu_restore_hidden(cpu);
    } else if (bytes) {
        load_floats(cpu, bytes);
    } else if (*fpccr & FPCCR_CLRONRET && cpu_get(cpu, UC_ARM_REG_CONTROL) & CONTROL_FPCA) {
        load_floats(cpu, zeros);
    }
}
