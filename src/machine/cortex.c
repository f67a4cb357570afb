/* A Cortex-M: its reset, its sleep, and what each of Unicorn's traps means. */
#include "machine/cortex.h"

#include "base/array.h"

#define PERIPHERALS 0x40000000U
#define PERIPHERAL_BIT_BAND 0x42000000U

/* Unicorn passes on QEMU's numbers. */
enum trap {
    TRAP_SVC = 2,
    TRAP_PREFETCH_ABORT = 3,
    TRAP_DATA_ABORT = 4,
    TRAP_BKPT = 7,
    TRAP_EXCEPTION_EXIT = 8,
    TRAP_NO_COPROCESSOR = 17,
    TRAP_STACK_LIMIT = 19,
    TRAP_UNALIGNED = 22
};

enum {
    BKPT_SEMIHOSTING = 0xab,
    HINT_YIELD = 1,
    HINT_WFE = 2
};

static unsigned architecture(const struct machine *machine)
{
    return image_contents(machine->options.images[0])->arm_architecture;
}

static bool is_armv6m(const struct machine *machine)
{
    return architecture(machine) == ARCH_V6M || architecture(machine) == ARCH_V6SM;
}

/* The M7 runs all older code, has double precision and returns faster. Only the M33 is ARMv8-M. */
static bool needs_v8(const struct machine *machine)
{
    for (size_t i = 0; i < machine->options.image_count; i++) {
        unsigned tag = image_contents(machine->options.images[i])->arm_architecture;
        if (tag == ARCH_UNKNOWN || tag >= ARCH_V8M_BASE)
            return true;
    }
    return false;
}

/* Out of reset, the monitor is the first doubleword of all ones after the system words. */
static bool find_hidden_state(struct machine *machine)
{
    struct hidden *hidden = &machine->hidden;
    hidden->system = hidden_find(hidden, machine->uc, UC_ARM_REG_PSP) - SYSTEM_OTHER_SP;
    const uint32_t *words = hidden_save(hidden, machine->uc);
    hidden->monitor = hidden->system + SYSTEM_WORDS;
    while (hidden->monitor + 1 < hidden->size &&
           (words[hidden->monitor] & words[hidden->monitor + 1]) != UINT32_MAX)
        hidden->monitor++;
    const uint32_t *system = words + hidden->system;
    return hidden->monitor + 1 < hidden->size && system[SYSTEM_IS_SECURE] == needs_v8(machine) &&
           system[SYSTEM_FPCCR] == FPCCR_ASPEN;
}

static uc_err open_core(struct machine *machine)
{
    uc_err status = uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &machine->uc);
    int model = needs_v8(machine) ? UC_CPU_ARM_CORTEX_M33 : UC_CPU_ARM_CORTEX_M7;
    if (!status)
        status = uc_ctl_set_cpu_model(machine->uc, model);
    if (!status)
        status = hidden_open(&machine->hidden, machine->uc);
    return status || find_hidden_state(machine) ? status : UC_ERR_VERSION;
}

static unsigned priority_bits(const struct machine *machine)
{
    if (machine->options.priority_bits)
        return machine->options.priority_bits;
    return is_armv6m(machine) || architecture(machine) == ARCH_V8M_BASE ? 2 : 8;
}

/* Only the Cortex-M3 and M4 have it, but an ELF does not tell the M4 from the M7. */
static bool find_aliased_bit(const struct machine *machine, uint32_t alias, struct bus_bit *bit)
{
    uint32_t offset = alias - PERIPHERAL_BIT_BAND;
    if (offset >= BIT_BAND_SIZE)
        return false;
    const struct cortex *cortex = machine->state;
    *bit = (struct bus_bit){PERIPHERALS + offset / 128 * 4, offset / 4 % 32};
    return !cortex->is_v8 && !is_armv6m(machine);
}

static void reset(struct machine *machine)
{
    const struct image_contents *contents = image_contents(machine->options.images[0]);
    struct cortex *cortex = machine->state;
    cortex->is_v8 = needs_v8(machine);
    nvic_reset(&cortex->nvic, priority_bits(machine));
    cortex_reset_registers(cortex, contents->vector_table);
    cortex_reset_floats(machine);
    machine_set(machine, UC_ARM_REG_SP, machine->memory.stack_top & ~3U);
    machine_set(machine, UC_ARM_REG_LR, UINT32_MAX);
    machine->pc = contents->entry;
}

void cortex_pend(struct cortex *cortex, unsigned number)
{
    if (cortex->plain[PLAIN_SCR] & SCR_SEVONPEND && !exception_in(&cortex->nvic.pending, number))
        cortex->has_event = true;
    exception_put(&cortex->nvic.pending, number, true);
}

void cortex_advance(struct cortex *cortex, uint64_t now)
{
    if (systick_advance(&cortex->systick, now))
        cortex_pend(cortex, EXCEPTION_SYSTICK);
}

static uint64_t next_interrupt(struct machine *machine)
{
    const struct cortex *cortex = machine->state;
    return exception_in(&cortex->nvic.pending, EXCEPTION_SYSTICK) ? NEVER
                                                                  : systick_next(&cortex->systick);
}

static void deliver(struct machine *machine)
{
    struct cortex *cortex = machine->state;
    cortex_advance(cortex, machine->now);
    if (cortex->awaits_event && cortex->has_event)
        machine->is_asleep = cortex->awaits_event = cortex->has_event = false;

    machine->is_masking = machine->watches_masks = false;
    unsigned number = nvic_first_pending(&cortex->nvic);
    if (number == EXCEPTION_NONE || !nvic_preempts(&cortex->nvic, number, (struct masks){0}))
        return;
    struct masks masks = cortex_masks(machine);
    if (nvic_preempts(&cortex->nvic, number, masks)) {
        machine->is_asleep = cortex->awaits_event = false;
        cortex_enter(machine, number, masks);
        return;
    }
    /* WFI ends for an interrupt that only PRIMASK holds back. */
    machine->is_masking = machine->watches_masks = true;
    masks.primask = 0;
    if (!cortex->awaits_event && nvic_preempts(&cortex->nvic, number, masks))
        machine->is_asleep = false;
}

/* Some kernels call with interrupts masked on purpose, and serve the call in HardFault. */
static void escalate(struct machine *machine, struct masks masks)
{
    static const char what[] = "SVC while a mask or a running handler held SVCall back";
    struct cortex *cortex = machine->state;
    if (!nvic_preempts(&cortex->nvic, EXCEPTION_HARD_FAULT, masks)) {
        machine_stop(machine, EMUPROF_STOP_FAULT, "an %s, and HardFault too: the core locks up",
                     what);
        return;
    }
    if (!cortex->has_escalated)
        machine_note(machine, "HardFault was first entered from %s, for an %s.",
                     machine_place(machine, machine->pc - 2).text, what);
    cortex->has_escalated = true;
    cortex->plain[PLAIN_HFSR] |= HFSR_FORCED;
    cortex_enter(machine, EXCEPTION_HARD_FAULT, masks);
}

static void call_supervisor(struct machine *machine)
{
    struct cortex *cortex = machine->state;
    struct masks masks = cortex_masks(machine);
    if (nvic_preempts(&cortex->nvic, EXCEPTION_SVCALL, masks))
        cortex_enter(machine, EXCEPTION_SVCALL, masks);
    else
        escalate(machine, masks);
    machine->is_masking = machine->watches_masks = false;
    cortex_advance(cortex, machine->now);
    machine->wants_step = nvic_first_pending(&cortex->nvic) != EXCEPTION_NONE;
}

static void break_point(struct machine *machine)
{
    unsigned number = memory_half(&machine->memory, machine->pc) & 0xff;
    if (number != BKPT_SEMIHOSTING) {
        machine_stop(machine, EMUPROF_STOP_BREAKPOINT, "BKPT %u", number);
        return;
    }
    uint32_t result = semihosting_call(machine, machine_get(machine, UC_ARM_REG_R0),
                                       machine_get(machine, UC_ARM_REG_R1));
    machine_set(machine, UC_ARM_REG_R0, result);
    machine->pc += 2;
}

static bool follows_hint(const struct machine *machine, uint32_t hint)
{
    return memory_half(&machine->memory, machine->pc - 2) == (0xbf00 | hint << 4) ||
           memory_word(&machine->memory, machine->pc - 4) == (0x8000f3afU | hint << 16);
}

static void wait_for_event(struct machine *machine)
{
    struct cortex *cortex = machine->state;
    bool has_event = cortex->has_event;
    cortex->has_event = false;
    /* With no timer running, only a peripheral could end the wait, and WFE may end early. */
    if (!has_event && next_interrupt(machine) != NEVER)
        machine->is_asleep = cortex->awaits_event = true;
}

/* WFE and YIELD arrive this way too, with PC past them. */
static void invalid_instruction(struct machine *machine)
{
    struct cortex *cortex = machine->state;
    /* An instruction that is really invalid can follow one, and then nothing has run since. */
    bool has_moved =
        machine->pc != machine->started || machine_instructions(machine) > cortex->hinted_after + 1;
    bool is_wfe = follows_hint(machine, HINT_WFE);
    if (!(machine_get(machine, UC_ARM_REG_XPSR) & XPSR_THUMB)) {
        machine_stop(machine, EMUPROF_STOP_FAULT, "a jump to 0x%08x without the Thumb bit%s",
                     (unsigned)machine->pc,
                     machine->pc == 0 ? "; it looks like a null function pointer" : "");
    } else if (has_moved && (is_wfe || follows_hint(machine, HINT_YIELD))) {
        cortex->hinted_after = machine_instructions(machine);
        if (is_wfe)
            wait_for_event(machine);
    } else {
        cortex_refuse_instruction(machine);
    }
}

static bool is_in_handler(struct machine *machine)
{
    return machine_get(machine, UC_ARM_REG_IPSR) != 0;
}

/* A branch to the top of the address space, where the return values lie. */
static void magic_branch(struct machine *machine)
{
    uint32_t target = machine->pc | (machine_get(machine, UC_ARM_REG_XPSR) & XPSR_THUMB ? 1 : 0);
    if ((target | 1) == FNC_RETURN)
        cortex_return_to_secure(machine);
    else if (is_in_handler(machine))
        cortex_return(machine, target);
    else if (target == UINT32_MAX)
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "a return to 0xffffffff, as when the reset handler returns");
    else
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "a return to 0x%08x, which only an exception handler may make",
                     (unsigned)target);
}

static void prefetch_abort(struct machine *machine)
{
    if (machine->pc >= (FNC_RETURN & ~1U))
        magic_branch(machine);
    else if (!cortex_enter_non_secure(machine))
        machine_bad_jump(machine, machine->pc);
}

static bool stand_in(struct machine *machine, uint32_t number)
{
    return number == TRAP_BKPT && cortex_stand_in(machine);
}

static void trap(struct machine *machine, uc_err status)
{
    switch (machine->trap) {
    case TRAP_SVC:
        call_supervisor(machine);
        break;
    case TRAP_EXCEPTION_EXIT:
        magic_branch(machine);
        break;
    case TRAP_BKPT:
        if (cortex_is_breakpoint(cortex_instruction(machine, machine->pc)))
            break_point(machine);
        else /* the screen's, for an instruction that nothing stands in for */
            cortex_refuse_instruction(machine);
        break;
    case TRAP_PREFETCH_ABORT:
        prefetch_abort(machine);
        break;
    case TRAP_NO_COPROCESSOR:
        cortex_refuse_instruction(machine);
        break;
    case TRAP_STACK_LIMIT:
        cortex_check_stack(machine, cortex_system(machine), 0); /* it names the limit in use */
        machine_stop(machine, EMUPROF_STOP_FAULT, "a stack overflow, past a non-secure limit");
        break;
    case TRAP_DATA_ABORT:
    case TRAP_UNALIGNED:
        machine_stop(machine, EMUPROF_STOP_FAULT, "an unaligned access");
        break;
    default:
        if (status == UC_ERR_INSN_INVALID)
            invalid_instruction(machine);
        else
            machine_fault(machine, status ? status : UC_ERR_EXCEPTION);
    }
}

static const struct register_run registers[] = {{UC_ARM_REG_R0, 13}, {UC_ARM_REG_SP, 1},
                                                {UC_ARM_REG_LR, 1},  {UC_ARM_REG_XPSR, 1},
                                                {UC_ARM_REG_D0, 16}, {0, 0}};

/* Chips use only the start of the external device areas, and wild pointers should still fault. */
static const struct region windows[] = {
    {BIT_BAND, BIT_BAND + BIT_BAND_SIZE, REGION_OPEN_BUS, NULL},
    {PERIPHERALS, 0x60000000, REGION_DEVICE, NULL},
    {0xa0000000, 0xa0100000, REGION_OPEN_BUS, NULL},
    {0xd0000000, 0xd0100000, REGION_OPEN_BUS, NULL},
    {0xe0000000, 0xe0100000, REGION_DEVICE, NULL},
};

const struct core cortex_m_core = {
    .state_size = sizeof(struct cortex),
    .pc_register = UC_ARM_REG_PC,
    .sp_register = UC_ARM_REG_SP,
    .argument_register = UC_ARM_REG_R0,
    .pc_flag = 1,
    .jump_to_next = 0xe7ff,
    .bus = {windows, ARRAY_LENGTH(windows)},
    .registers = registers,
    .open = open_core,
    .reset = reset,
    .deliver = deliver,
    .next_interrupt = next_interrupt,
    .screen = cortex_screen,
    .stand_in = stand_in,
    .trap = trap,
    .read = cortex_read,
    .write = cortex_write,
    .find_aliased_bit = find_aliased_bit,
    .is_in_handler = is_in_handler,
};
