/*
 * The Thumb instructions that the machine carries out itself, because Unicorn lacks them or gets
 * them wrong. The screen has Unicorn translate an SVC in the place of each. Like the instruction,
 * an SVC obeys its IT block and moves that on; and the run goes on from the hook that it calls, so
 * the profiler sees an ordinary block that ends there.
 *
 * An instruction is a word with its first half in the high bits, as the manuals show it.
 */
#include "base/array.h"
#include "base/bytes.h"
#include "isa/bits.h"
#include "isa/thumb.h"
#include "machine/cortex.h"

enum {
    SVC = 0xdf00,
    UDF = 0xde00,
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
    const bool even[] = {z, c, n, v, c && !z, n == v, n == v && !z};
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

static const struct form armv81m[] = {
    {0xfff00d00, 0xea500d00, NULL}, /* to SP or PC */
    {0xfff1813f, 0xea50013f, NULL},
    {0xfff1810f, 0xea50010f, shift_long},
    {0xfff101df, 0xea50010d, shift_long},
    {0xfff0c00f, 0xea50800d, NULL}, /* the shifts that saturate */
    {0xfff0c0e0, 0xea5080e0, NULL},
    {0xfff0c000, 0xea508000, select_by_condition},
    {0xfffd0000, 0xf04d0000, NULL},
    {0xfff0ffff, 0xf040e001, begin_loop},         /* DLS */
    {0xfff0f001, 0xf040c001, begin_or_skip_loop}, /* WLS */
    {0xfffff001, 0xf00fc001, end_loop},           /* LE */
    {0xfffff001, 0xf02fc001, take_branch},        /* LE with no count */
    {0xfff00fe0, 0xfb500f00, authenticate},
};

static const struct form any_core[] = {
    {0xffffffff, 0x0000bf40, send_event},
    {0xffffffff, 0xf3af8004, send_event},
    {0xffffffff, 0x00004685 | FRAME_POINTER << 3, NULL}, /* it came from SP */
    {0xfffffdff, 0x00004485 | THUMB_PC << 3, NULL},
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
        found = match(armv81m, ARRAY_LENGTH(armv81m), instruction);
    if (!found && (instruction & 0xf8008f00) == 0xf0000d00 &&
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
            *diversion = (struct diversion){address, found ? SVC : UDF};
            /* Without the Thumb bit, the block is a fault and nothing more. */
            return machine_get(machine, UC_ARM_REG_XPSR) & XPSR_THUMB;
        }
        address += cortex_size(instruction);
    }
    return false;
}

bool cortex_stand_in(struct machine *machine)
{
    uint32_t pc = machine_get(machine, UC_ARM_REG_PC);
    struct step step = {machine, pc - 2, cortex_instruction(machine, pc - 2), 0};
    if (step.instruction >> 8 == SVC >> 8)
        return false;
    step.next = (step.address + cortex_size(step.instruction)) | 1;
    stand_in *carry_out = find_stand_in(machine, step.instruction);
    if (carry_out)
        carry_out(&step);
    else /* Unicorn drops a translation when its bytes change, but the trap is the shorter */
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "the second half of an instruction was rewritten");

    if (machine->result.stop) {
        hidden_set_pc(&machine->hidden, machine->uc, UC_ARM_REG_PC, step.address | 1);
        uc_emu_stop(machine->uc);
    } else if (step.next != (pc | 1)) {
        machine_set(machine, UC_ARM_REG_PC, step.next);
    }
    return true;
}
