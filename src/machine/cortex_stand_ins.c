/*
 * The Thumb instructions that the machine carries out itself, because Unicorn lacks them or gets
 * them wrong. The screen has Unicorn translate a BKPT in the place of each. The run goes on from
 * the hook that this calls, so the profiler sees an ordinary block that ends there.
 *
 * An instruction is a word with its first half in the high bits, as the manuals show it.
 */
#include "base/array.h"
#include "base/bytes.h"
#include "isa/bits.h"
#include "isa/thumb.h"
#include "machine/cortex.h"

enum {
    BKPT = 0xbe00,
    FRAME_POINTER = 7,
    SPECIAL_MSP = 8,
    TRUSTED_AFTER = 1000
};

/* An instruction that is being carried out. */
struct step {
    struct machine *machine;
    uint32_t address;
    uint32_t instruction;
    uint32_t next; /* where the core goes on, with the Thumb bit */
};

static int numbered(uint32_t number)
{
    if (number < THUMB_SP)
        return UC_ARM_REG_R0 + (int)number;
    return number == THUMB_SP ? UC_ARM_REG_SP : UC_ARM_REG_LR;
}

/* Where these instructions can name PC, it stands for zero. */
static uint32_t get(const struct step *step, uint32_t number)
{
    return number >= THUMB_PC ? 0 : machine_get(step->machine, numbered(number));
}

static uint32_t operand(const struct step *step, unsigned lowest_bit)
{
    return get(step, bits(step->instruction, lowest_bit + 3, lowest_bit));
}

static uint32_t shift_count(uint32_t instruction)
{
    return bits(instruction, 14, 12) << 2 | bits(instruction, 7, 6);
}

static const uint8_t *code_of(uint32_t instruction, uint8_t *code)
{
    little_put_word(code,
                    instruction > 0xffff ? instruction << 16 | instruction >> 16 : instruction);
    return code;
}

static struct instruction decode(uint32_t instruction, uint32_t address)
{
    uint8_t code[ISA_LONGEST_INSTRUCTION];
    return isa_thumb.decode(code_of(instruction, code), address);
}

/* ---- Armv8.1-M ---- */

/* LSLL, LSRL and ASRL. A count in a register is a signed byte, and can turn the shift round. */
static void shift_long(struct step *step)
{
    uint32_t instruction = step->instruction;
    uint32_t low = bits(instruction, 19, 16);
    uint32_t high = bits(instruction, 11, 8);
    bool is_signed = bit(instruction, 5);
    int count = shift_count(instruction) ? (int)shift_count(instruction) : 32;
    if (!bit(instruction, 1))
        count = (int32_t)sign_extend(operand(step, 12) & 0xff, 8);
    int left = bits(instruction, 5, 4) ? -count : count;

    uint64_t value = (uint64_t)get(step, high) << 32 | get(step, low);
    uint64_t sign = is_signed && value >> 63 ? UINT64_MAX : 0;
    if (left >= 0)
        value = left < 64 ? value << left : 0;
    else
        value = (-left < 64 ? (value ^ sign) >> -left : 0) ^ sign;
    machine_set(step->machine, numbered(low), (uint32_t)value);
    machine_set(step->machine, numbered(high), (uint32_t)(value >> 32));
}

static bool holds(uint32_t condition, uint32_t xpsr)
{
    bool n = bit(xpsr, 31);
    bool z = bit(xpsr, 30);
    bool c = bit(xpsr, 29);
    bool v = bit(xpsr, 28);
    const bool even[] = {z, c, n, v, c && !z, n == v, n == v && !z, true};
    return even[condition / 2] != condition % 2;
}

/* CSEL, CSINC, CSINV and CSNEG: one bit inverts the second operand, and one then adds 1. */
static void select_by_condition(struct step *step)
{
    uint32_t instruction = step->instruction;
    uint32_t other = (operand(step, 0) ^ -bit(instruction, 13)) + bit(instruction, 12);
    bool is_met = holds(bits(instruction, 7, 4), machine_get(step->machine, UC_ARM_REG_XPSR));
    machine_set(step->machine, numbered(bits(instruction, 11, 8)),
                is_met ? operand(step, 16) : other);
}

static void take_branch(struct step *step)
{
    step->next = decode(step->instruction, step->address).target | 1;
}

static void begin_loop(struct step *step)
{
    machine_set(step->machine, UC_ARM_REG_LR, operand(step, 16));
}

static void begin_or_skip_loop(struct step *step)
{
    if (operand(step, 16))
        begin_loop(step);
    else
        take_branch(step);
}

static void end_loop(struct step *step)
{
    uint32_t passes = get(step, THUMB_LR);
    if (passes > 1) {
        machine_set(step->machine, UC_ARM_REG_LR, passes - 1);
        take_branch(step);
    }
}

/* Pointer authentication is off, as it is out of reset, so BXAUT is BX and AUTG does nothing. */
static void authenticate(struct step *step)
{
    if (bit(step->instruction, 4))
        step->next = operand(step, 16);
}

/* ---- What Unicorn runs, but not in full ---- */

static void send_event(struct step *step)
{
    struct cortex *cortex = step->machine->state;
    cortex->has_event = true;
}

/* VLSTM, before a call to non-secure code. Unicorn would save nothing for VLLDM to load. */
static void put_floats_aside(struct step *step)
{
    struct machine *machine = step->machine;
    uint32_t address = operand(step, 16);
    if (!(machine_get(machine, UC_ARM_REG_CONTROL) & CONTROL_SFPA))
        return;
    if (!memory_writable(&machine->memory, address, STACKED_FLOATS)) {
        machine_bad_access(machine, "a write to", address);
        return;
    }
    struct masks masks = cortex_masks(machine);
    cortex_stack_floats(machine, cortex_system(machine), address, masks);
    cortex_system(machine)[SYSTEM_CONTROL + BANK_SECURE] &= ~(uint32_t)CONTROL_FPCA;
    hidden_restore(&machine->hidden, machine->uc);
}

/*
 * SP has no two lowest bits, but Unicorn keeps them. An instruction that has gone on giving whole
 * words, as in a context switch or alloca, is left to Unicorn from then on, for speed.
 */
static uint32_t align(const struct step *step, uint32_t sp)
{
    struct map *streaks = &step->machine->aligned_writes;
    uint64_t key = map_pair(step->address, step->instruction);
    uint32_t streak = map_get(streaks, key) + 1; /* 0 if it is absent */
    if (sp % 4 == 0 && map_put(streaks, key, streak) && streak == TRUSTED_AFTER)
        screen_forget(step->machine, step->address);
    if (sp % 4 != 0)
        map_remove(streaks, key);
    return sp & ~3U;
}

static bool is_trusted(const struct machine *machine, uint32_t address, uint32_t instruction)
{
    uint32_t streak = map_get(&machine->aligned_writes, map_pair(address, instruction));
    return streak != MAP_ABSENT && streak >= TRUSTED_AFTER;
}

static void set_sp(struct step *step, uint32_t sp)
{
    if (cortex_check_stack(step->machine, cortex_system(step->machine), sp))
        machine_set(step->machine, UC_ARM_REG_SP, align(step, sp));
}

static void move_or_add_to_sp(struct step *step)
{
    set_sp(step, operand(step, 3) + (bit(step->instruction, 9) ? 0 : get(step, THUMB_SP)));
}

/* ADD, SUB, and MOV, which has PC for its first operand. */
static void compute_sp(struct step *step)
{
    uint32_t second = operand(step, 0) << shift_count(step->instruction);
    set_sp(step, operand(step, 16) + (bit(step->instruction, 23) ? -second : second));
}

static void add_constant_to_sp(struct step *step)
{
    int32_t constant = decode(step->instruction, step->address).stack_delta;
    set_sp(step, get(step, THUMB_SP) + (uint32_t)constant);
}

static void load_sp(struct step *step)
{
    uint8_t bytes[ISA_LONGEST_INSTRUCTION];
    struct operands access = isa_thumb.operands(code_of(step->instruction, bytes), step->address);
    uint32_t address = get(step, access.base) + (get(step, access.index) << access.shift) +
                       (uint32_t)access.offset;
    if (uc_mem_read(step->machine->uc, address, bytes, sizeof bytes) == UC_ERR_OK)
        machine_set(step->machine, UC_ARM_REG_SP, align(step, little_word(bytes)));
    else
        machine_bad_access(step->machine, "a read of", address);
}

/* Unicorn treats a host's write as an MSR, and so ignores it without privilege. */
static void write_stack_register(struct step *step)
{
    int reg = bits(step->instruction, 7, 0) == SPECIAL_MSP ? UC_ARM_REG_MSP : UC_ARM_REG_PSP;
    machine_set(step->machine, reg, align(step, operand(step, 16)));
}

/* ---- Finding them ---- */

typedef void stand_in(struct step *step);

struct form {
    uint32_t mask;
    uint32_t bits;
    stand_in *carry_out; /* NULL keeps an encoding from the forms below it */
};

static const struct form armv8m[] = {
    {0xfff0ffff, 0xec200a00, put_floats_aside},
    {0xfff00d00, 0xea500d00, NULL}, /* a shift or selection into SP or PC */
    {0xfff1813f, 0xea50013f, NULL}, /* SQSHLL */
    {0xfff1810f, 0xea50010f, shift_long},
    {0xfff101df, 0xea50010d, shift_long},
    {0xfff0c00f, 0xea50800d, NULL}, /* other shifts by a register */
    {0xfff0c0e0, 0xea5080e0, NULL}, /* a selection with no condition */
    {0xfff0c000, 0xea508000, select_by_condition},
    {0xfffd0000, 0xf04d0000, NULL},               /* a loop that counts SP or PC */
    {0xfff0ffff, 0xf040e001, begin_loop},         /* DLS */
    {0xfff0f001, 0xf040c001, begin_or_skip_loop}, /* WLS */
    {0xfffff001, 0xf00fc001, end_loop},           /* LE */
    {0xfffff001, 0xf02fc001, take_branch},        /* LE with no count */
    {0xfff00fe0, 0xfb500f00, authenticate},
};

static const struct form any_core[] = {
    {0xffffffff, 0x0000bf40, send_event},
    {0xffffffff, 0xf3af8004, send_event},
    {0xffffffff, 0x00004685 | FRAME_POINTER << 3, NULL}, /* the frame pointer came from SP */
    {0xfffffdff, 0x00004485 | THUMB_PC << 3, NULL},      /* from PC */
    {0xfffffd87, 0x00004485, move_or_add_to_sp},
    {0xffff8f30, 0xea4f0d00, compute_sp},
    {0xfff08f30, 0xeb000d00, compute_sp},
    {0xfff08f30, 0xeba00d00, compute_sp},
    {0xfff0f000, 0xf8d0d000, load_sp},
    {0xfffff000, 0xf85fd000, load_sp},
    {0xfff0ffc0, 0xf850d000, load_sp},
    {0xfff0ff00, 0xf850dc00, load_sp},
    {0xfff0fffe, 0xf3808808, write_stack_register},
};

static stand_in *match(const struct form *forms, size_t count, uint32_t instruction)
{
    for (size_t i = 0; i < count; i++) {
        if ((instruction & forms[i].mask) == forms[i].bits)
            return forms[i].carry_out;
    }
    return NULL;
}

static stand_in *find_stand_in(const struct machine *machine, uint32_t instruction)
{
    const struct cortex *cortex = machine->state;
    stand_in *found = match(any_core, ARRAY_LENGTH(any_core), instruction);
    if (!found && cortex->is_v8)
        found = match(armv8m, ARRAY_LENGTH(armv8m), instruction);
    if (!found && (instruction & 0xf8108f00) == 0xf0000d00 &&
        decode(instruction, 0).stack_delta % 4)
        found = add_constant_to_sp;
    return found;
}

bool cortex_screen(struct machine *machine, const uc_tb *block, struct diversion *diversion)
{
    uint32_t address = (uint32_t)block->pc;
    while (address - block->pc < block->size) {
        uint32_t instruction = cortex_instruction(machine, address);
        stand_in *found = find_stand_in(machine, instruction);
        if (found ? !is_trusted(machine, address, instruction)
                  : cortex_is_misrun(machine->state, instruction)) {
            *diversion = (struct diversion){address, BKPT};
            /* Without the Thumb bit, the block is a fault and nothing more. */
            return machine_get(machine, UC_ARM_REG_XPSR) & XPSR_THUMB;
        }
        address += cortex_size(instruction);
    }
    return false;
}

/* xPSR holds an IT block's state in two pieces: a condition, then a bit for each that follows. */
static uint32_t it_state(uint32_t xpsr)
{
    return bits(xpsr, 15, 10) << 2 | bits(xpsr, 26, 25);
}

static void advance_it_block(struct machine *machine, uint32_t it)
{
    it = it & 7 ? (it & 0xe0) | (it << 1 & 0x1f) : 0;
    machine_set(machine, UC_ARM_REG_EPSR, XPSR_THUMB | bits(it, 7, 2) << 10 | bits(it, 1, 0) << 25);
}

bool cortex_stand_in(struct machine *machine)
{
    uint32_t pc = machine_get(machine, UC_ARM_REG_PC);
    uint32_t instruction = cortex_instruction(machine, pc);
    if (cortex_is_breakpoint(instruction))
        return false;
    struct step step = {machine, pc, instruction, (pc + cortex_size(instruction)) | 1};
    /* BKPT traps whatever the condition of its IT block is. */
    uint32_t xpsr = machine_get(machine, UC_ARM_REG_XPSR);
    uint32_t it = it_state(xpsr);
    if (!it || holds(it >> 4, xpsr)) {
        stand_in *carry_out = find_stand_in(machine, instruction);
        if (carry_out)
            carry_out(&step);
        if (!carry_out || machine->result.stop)
            return false;
    }
    if (it)
        advance_it_block(machine, it);
    machine_set(machine, UC_ARM_REG_PC, step.next);
    return true;
}
