/*
 * Random encodings, run one at a time on Unicorn: what an instruction really changes and touches
 * must be what the decoder says.
 */
#include "base/bytes.h"
#include "capture/core.h"
#include "support/support.h"

enum {
    CODE = 0x10000,
    DATA = 0x100000,
    DATA_SIZE = 0x10000,
    TRIALS = 12000
};

struct bench {
    uc_engine *uc;
    const struct core *core;
    unsigned registers;
    unsigned sp;
    uint32_t before[32];
    uint32_t lowest_access;
    unsigned accesses;
    bool stored;
    bool trapped;
};

static void on_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                      void *user)
{
    (void)uc, (void)size, (void)value;
    struct bench *bench = user;
    if (!bench->accesses++ || address < bench->lowest_access)
        bench->lowest_access = (uint32_t)address;
    bench->stored |= type == UC_MEM_WRITE;
}

static void on_trap(uc_engine *uc, uint32_t number, void *user)
{
    (void)number;
    ((struct bench *)user)->trapped = true;
    uc_emu_stop(uc);
}

static uint32_t value_before(const struct bench *bench, uint8_t number)
{
    return number == ISA_NO_REGISTER ? 0 : bench->before[number];
}

static uint32_t read_numbered(const struct bench *bench, unsigned number)
{
    return core_read(bench->uc, bench->core->numbered_register(number));
}

/* Half the registers are small, so that a base plus an index is often mapped. */
static bool run(struct bench *bench, uint32_t address, uint32_t size, uint64_t *seed)
{
    for (unsigned number = 0; number < bench->registers; number++) {
        bool pointer = number == bench->sp || random_below(seed, 2);
        uint64_t value = (pointer ? DATA + DATA_SIZE / 2 : 0) + 8 * random_below(seed, 64);
        uc_reg_write(bench->uc, bench->core->numbered_register(number), &value);
        bench->before[number] = read_numbered(bench, number);
    }
    bench->accesses = 0;
    bench->stored = bench->trapped = false;
    return uc_emu_start(bench->uc, address | bench->core->pc_flag, address + size, 0, 0) ==
               UC_ERR_OK &&
           !bench->trapped;
}

static void compare(const struct bench *bench, uint32_t word, const struct instruction *instruction,
                    const struct operands *operands)
{
    uint32_t changed = 0;
    for (unsigned number = 0; number < bench->registers; number++)
        changed |= (uint32_t)(read_numbered(bench, number) != bench->before[number]) << number;
    uint32_t address = value_before(bench, operands->base) + (uint32_t)operands->offset +
                       (value_before(bench, operands->index) << operands->shift);
    uint32_t sp = bench->before[bench->sp] + (uint32_t)instruction->stack_delta;

    if (operands->pure && ((changed & ~operands->writes) || bench->stored))
        fail_msg("%08x is not pure: it changed %x", word, changed);
    if (bench->accesses && (!operands->bytes || address != bench->lowest_access))
        fail_msg("%08x touched %x, not %x", word, bench->lowest_access, address);
    if (instruction->stack == STACK_BY_CONSTANT && read_numbered(bench, bench->sp) != sp)
        fail_msg("%08x left SP at %x, not %x", word, read_numbered(bench, bench->sp), sp);
}

static void try_random_encodings(struct bench *bench, bool (*is_predictable)(uint32_t word))
{
    uc_hook hook;
    uc_mem_map(bench->uc, CODE, 8 * TRIALS / 4096 * 4096 + 4096, UC_PROT_READ | UC_PROT_EXEC);
    uc_mem_map(bench->uc, DATA, DATA_SIZE, UC_PROT_READ | UC_PROT_WRITE);
    uc_hook_add(bench->uc, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access, bench, 1, 0);
    uc_hook_add(bench->uc, &hook, UC_HOOK_INTR, on_trap, bench, 1, 0);

    uint64_t seed = 1;
    unsigned accesses = 0;
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        uint8_t code[ISA_LONGEST_INSTRUCTION];
        uint32_t word = (uint32_t)random_next(&seed);
        word |= trial % 2 && bench->core == &core_cortex_m ? 0xe800 : 0;
        uint32_t address = CODE + 8 * trial + 2 * random_below(&seed, 2);
        little_put_word(code, word);
        struct instruction instruction = bench->core->isa->decode(code, address);
        struct operands operands = bench->core->isa->operands(code, address);
        if (instruction.flow != FLOW_NEXT || instruction.guards || !is_predictable(word))
            continue;
        uc_mem_write(bench->uc, address, code, instruction.size);
        if (run(bench, address, instruction.size, &seed)) {
            compare(bench, word, &instruction, &operands);
            accesses += bench->accesses != 0;
        }
    }
    assert_true(accesses > 400);
    uc_close(bench->uc);
}

/* Most wide forms with SP or PC are unpredictable, and Unicorn runs some Neon stores. */
static bool is_predictable_thumb(uint32_t word)
{
    uint32_t high = word & 0xffff;
    uint32_t low = word >> 16;
    bool transfers_one = (high & 0xfe00) == 0xf800;
    return high < 0xe800 || (low >> 12 < 13 && ((low >> 8 & 0xf) < 13 || transfers_one) &&
                             (low & 0xf) < 13 && (high & 0xf) != 15 && (high & 0xff10) != 0xf900);
}

static void thumb_encodings(void **state)
{
    (void)state;
    struct bench bench = {.core = &core_cortex_m, .registers = 15, .sp = 13};
    assert_int_equal(uc_open(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS, &bench.uc), UC_ERR_OK);
    try_random_encodings(&bench, is_predictable_thumb);
}

static bool is_predictable_rv32(uint32_t word)
{
    (void)word;
    return true;
}

static void rv32_encodings(void **state)
{
    (void)state;
    struct bench bench = {.core = &core_rv32, .registers = 32, .sp = 2};
    assert_int_equal(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &bench.uc), UC_ERR_OK);
    try_random_encodings(&bench, is_predictable_rv32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thumb_encodings),
        cmocka_unit_test(rv32_encodings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
