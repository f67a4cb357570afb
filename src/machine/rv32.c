/* An RV32 core in machine mode: its reset, traps and interrupts. */
#include "machine/rv32.h"

#include "base/array.h"

/* Values of mcause, which are also Unicorn's numbers for its traps. */
enum {
    CAUSE_ILLEGAL_INSTRUCTION = 2,
    CAUSE_USER_ECALL = 8, /* what Unicorn calls an ecall from any mode */
    CAUSE_MACHINE_ECALL = 11
};

enum {
    MSTATUS_MIE = 1 << 3,
    MSTATUS_MPIE = 1 << 7,
    MSTATUS_MPP = 3 << 11,
    MTVEC_VECTORED = 1,

    EBREAK = 0x00100073,
    SEMIHOSTING_BEFORE = 0x01f01013, /* slli zero, zero, 0x1f */
    SEMIHOSTING_AFTER = 0x40705013   /* srai zero, zero, 7 */
};

#define CAUSE_INTERRUPT 0x80000000U
#define UNIMP 0xc0001073U

static uc_err open_core(struct machine *machine)
{
    struct hidden *hidden = &machine->hidden;
    uc_err status = uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &machine->uc);
    if (!status)
        status = hidden_open(hidden, machine->uc);
    if (status)
        return status;
    hidden->monitor = hidden_find(hidden, machine->uc, UC_RISCV_REG_PC) + 1;
    bool is_found = hidden->monitor < hidden->size &&
                    hidden_save(hidden, machine->uc)[hidden->monitor] == UINT32_MAX;
    return is_found ? UC_ERR_OK : UC_ERR_VERSION;
}

static void reset(struct machine *machine)
{
    struct rv32 *rv32 = machine->state;
    clint_reset(&rv32->clint, machine->now);
    rv32_reset_counters(machine);
    machine_set(machine, UC_RISCV_REG_SP, machine->memory.stack_top & ~15U);
    machine->pc = image_contents(machine->options.images[0])->entry;
}

/* Below machine mode Unicorn hides these registers, and has no portable way back up. */
static bool is_in_machine_mode(struct machine *machine, uint32_t mepc)
{
    machine_set(machine, UC_RISCV_REG_MEPC, mepc);
    return machine_get(machine, UC_RISCV_REG_MEPC) == mepc;
}

/* A trap sets MPP, and mret clears it. */
static bool is_in_handler(struct machine *machine)
{
    const struct rv32 *rv32 = machine->state;
    uint32_t status = machine_get(machine, UC_RISCV_REG_MSTATUS);
    return rv32->has_trapped && (status & (MSTATUS_MPP | MSTATUS_MIE)) == MSTATUS_MPP;
}

static bool has_handler(const struct machine *machine)
{
    return machine_get(machine, UC_RISCV_REG_MTVEC) != 0;
}

/* Unicorn does this for mret by itself. */
static void drop_reservation(struct machine *machine)
{
    uint32_t *reserved = hidden_save(&machine->hidden, machine->uc) + machine->hidden.monitor;
    if (*reserved != UINT32_MAX) {
        *reserved = UINT32_MAX;
        hidden_restore(&machine->hidden, machine->uc);
    }
}

static void enter(struct machine *machine, uint32_t cause, uint32_t value)
{
    struct rv32 *rv32 = machine->state;
    uint32_t mtvec = machine_get(machine, UC_RISCV_REG_MTVEC);
    if (!is_in_machine_mode(machine, machine->pc)) {
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "a trap from user or supervisor mode; only machine mode is supported");
        return;
    }
    if (!has_handler(machine)) {
        machine_stop(machine, EMUPROF_STOP_FAULT, "%s with no trap handler in mtvec",
                     cause & CAUSE_INTERRUPT ? "an interrupt" : "an ecall");
        return;
    }
    drop_reservation(machine);
    uint32_t status = machine_get(machine, UC_RISCV_REG_MSTATUS);
    uint32_t saved = MSTATUS_MPP | (status & MSTATUS_MIE ? MSTATUS_MPIE : 0);
    machine_set(machine, UC_RISCV_REG_MSTATUS,
                merge_bits(status, saved, MSTATUS_MPP | MSTATUS_MPIE | MSTATUS_MIE));
    machine_set(machine, UC_RISCV_REG_MCAUSE, cause);
    machine_set(machine, UC_RISCV_REG_MTVAL, value);
    bool is_vectored = mtvec & MTVEC_VECTORED && cause & CAUSE_INTERRUPT;
    machine->pc = (mtvec & ~3U) + (is_vectored ? 4 * cause : 0);
    rv32->has_trapped = true;
}

static uint64_t next_interrupt(struct machine *machine)
{
    const struct rv32 *rv32 = machine->state;
    return clint_next(&rv32->clint, machine->now);
}

static void deliver(struct machine *machine)
{
    const struct rv32 *rv32 = machine->state;
    uint32_t pending = clint_pending(&rv32->clint, machine->now);
    uint32_t enabled = pending ? pending & machine_get(machine, UC_RISCV_REG_MIE) : 0;
    /* Out of reset the timer is due already, but firmware that never enables it is not stuck. */
    machine->watches_masks = pending != 0;
    machine->is_masking = enabled != 0;
    if (!enabled)
        return;
    machine->is_asleep = false;
    if (machine_get(machine, UC_RISCV_REG_MSTATUS) & MSTATUS_MIE) {
        bool is_software = enabled & 1U << INTERRUPT_SOFTWARE;
        enter(machine, CAUSE_INTERRUPT | (is_software ? INTERRUPT_SOFTWARE : INTERRUPT_TIMER), 0);
    }
}

static void break_point(struct machine *machine)
{
    if (memory_word(&machine->memory, machine->pc - 4) != SEMIHOSTING_BEFORE ||
        memory_word(&machine->memory, machine->pc + 4) != SEMIHOSTING_AFTER) {
        machine_stop(machine, EMUPROF_STOP_BREAKPOINT, "ebreak");
        return;
    }
    uint32_t result = semihosting_call(machine, machine_get(machine, UC_RISCV_REG_A0),
                                       machine_get(machine, UC_RISCV_REG_A1));
    machine_set(machine, UC_RISCV_REG_A0, result);
    machine->pc += 4;
}

/* It goes to the firmware's handler if there is one, which may well end the run far from here. */
static void raise_fault(struct machine *machine, uint32_t cause, uint32_t value, const char *what)
{
    struct rv32 *rv32 = machine->state;
    /* A fault in the handler itself would only come again. */
    if (!has_handler(machine) || is_in_handler(machine)) {
        machine_stop(machine, EMUPROF_STOP_FAULT, "%s", what);
        return;
    }
    if (!rv32->has_faulted)
        machine_note(machine, "The trap handler was first entered for a fault at 0x%08x in %s: %s.",
                     (unsigned)machine->pc, machine_place(machine, machine->pc).text, what);
    rv32->has_faulted = true;
    enter(machine, cause, value);
}

/* A kernel may keep the FPU off until a thread or handler first needs it. That is no fault. */
static void ask_for_fpu(struct machine *machine, uint32_t instruction)
{
    bool comes_again =
        is_in_handler(machine) && machine_get(machine, UC_RISCV_REG_MEPC) == machine->pc;
    if (has_handler(machine) && !comes_again)
        enter(machine, CAUSE_ILLEGAL_INSTRUCTION, instruction);
    else
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "a floating-point instruction, 0x%04x, while mstatus.FS has the FPU off",
                     (unsigned)instruction);
}

static void illegal_instruction(struct machine *machine, uint32_t instruction)
{
    char what[96] = "unimp, the instruction that is always illegal";
    bool is_unimp = instruction == 0 || instruction == UNIMP;
    if (!is_unimp && rv32_csr(instruction))
        snprintf(what, sizeof what, "Unicorn lacks the CSR 0x%03x, or refuses it here",
                 (unsigned)rv32_csr(instruction));
    else if (!is_unimp)
        snprintf(what, sizeof what,
                 "an illegal instruction, 0x%04x; Unicorn has RV32IMAFDC and no more",
                 (unsigned)instruction);
    raise_fault(machine, CAUSE_ILLEGAL_INSTRUCTION, instruction, what);
}

/* Unicorn has not run the instruction at PC, of its own accord or because of the screen. */
static void refused(struct machine *machine)
{
    uint32_t instruction = rv32_instruction(machine, machine->pc);
    const char *missing = rv32_missing_name(machine, instruction);
    if (instruction == EBREAK || instruction == SHORT_EBREAK)
        break_point(machine);
    else if (rv32_is_counter_access(instruction))
        rv32_access_counter(machine, instruction);
    else if (missing)
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "Unicorn lacks %s (0x%04x); build with -march=rv32imac or rv32imafc", missing,
                     (unsigned)instruction);
    else if (rv32_awaits_fpu(machine, instruction))
        ask_for_fpu(machine, instruction);
    else
        illegal_instruction(machine, instruction);
}

static void trap(struct machine *machine, uc_err status)
{
    /* Unicorn moves PC on by 4 for each trap that it passes to a hook. */
    if (machine->trap != NO_TRAP)
        machine->pc -= 4;
    bool is_ebreak = status == UC_ERR_INSN_INVALID || status == UC_ERR_EXCEPTION;
    if (machine->trap == CAUSE_USER_ECALL)
        enter(machine, CAUSE_MACHINE_ECALL, 0);
    else if (is_ebreak || machine->trap == CAUSE_ILLEGAL_INSTRUCTION)
        refused(machine);
    else if (machine->trap == NO_TRAP)
        machine_fault(machine, status);
    else
        raise_fault(machine, (uint32_t)machine->trap, 0, "a misaligned or forbidden access");
}

static bool read_register(struct machine *machine, uint32_t address, uint32_t *value)
{
    const struct rv32 *rv32 = machine->state;
    return clint_read(machine, &rv32->clint, address, value);
}

static bool write_register(struct machine *machine, uint32_t address, uint32_t value, uint32_t mask)
{
    struct rv32 *rv32 = machine->state;
    return clint_write(machine, &rv32->clint, address, value, mask);
}

static const struct register_run registers[] = {
    {UC_RISCV_REG_X1, 31}, {UC_RISCV_REG_F0, 32}, {0, 0}};

/* RISC-V has no standard map: these are where its microcontrollers tend to have peripherals. */
static const struct region windows[] = {
    {CLINT_START, CLINT_END, REGION_DEVICE, NULL},
    {CLINT_END, 0x20000000, REGION_OPEN_BUS, NULL},
    {0x40000000, 0x80000000, REGION_OPEN_BUS, NULL},
};

const struct core rv32_core = {
    .state_size = sizeof(struct rv32),
    .pc_register = UC_RISCV_REG_PC,
    .sp_register = UC_RISCV_REG_SP,
    .argument_register = UC_RISCV_REG_A0,
    .jump_to_next = 0xa009,
    .bus = {windows, ARRAY_LENGTH(windows)},
    .registers = registers,
    .open = open_core,
    .reset = reset,
    .deliver = deliver,
    .next_interrupt = next_interrupt,
    .screen = rv32_screen,
    .trap = trap,
    .read = read_register,
    .write = write_register,
    .is_in_handler = is_in_handler,
};
