/*
 * Calls between a secure and a non-secure image. Unicorn's M33 has no SAU, so it can fetch nothing
 * in Non-secure state, and it offers no register that leads back. Both images therefore run in
 * Secure state: once BXNS or BLXNS has left it, the state is put back through a saved context. SG
 * then does nothing, so a secure function runs on its caller's stack, under its caller's masks.
 */
#include "base/array.h"
#include "machine/cortex.h"

enum {
    CONTROL_BANKED = 3,
    CALL_FRAME = 8 /* the return address, then the exception number and SFPA, which BLXNS pushes */
};

struct world {
    uint32_t *words; /* the system words */
    uint32_t sp;
};

static void world_write(struct cpu *cpu, const struct world *world)
{
    cpu_restore_hidden(cpu);
    cpu_set(cpu, UC_ARM_REG_SP, world->sp & ~3U);
    cortex_write_xpsr(cpu, cpu_get(cpu, UC_ARM_REG_XPSR));
}

static void swap_bits(uint32_t *a, uint32_t *b, uint32_t mask)
{
    uint32_t difference = (*a ^ *b) & mask;
    *a ^= difference;
    *b ^= difference;
}

static void swap_banks(struct world *world)
{
    static const int banks[] = {SYSTEM_BASEPRI,   SYSTEM_CONTROL, SYSTEM_PRIMASK,
                                SYSTEM_FAULTMASK, SYSTEM_MSPLIM,  SYSTEM_PSPLIM};
    for (size_t i = 0; i < ARRAY_LENGTH(banks); i++)
        swap_bits(&world->words[banks[i]], &world->words[banks[i] + BANK_SECURE],
                  banks[i] == SYSTEM_CONTROL ? CONTROL_BANKED : UINT32_MAX);
}

/* From the stacks that go with CONTROL's bank `from` to those that go with its other bank. */
static void swap_stacks(struct cpu *cpu, struct world *world, int from)
{
    uint32_t *words = world->words;
    bool is_thread = cpu_get(cpu, UC_ARM_REG_IPSR) == 0;
    if (is_thread && words[SYSTEM_CONTROL + from] & CONTROL_SPSEL)
        swap_bits(&world->sp, &words[SYSTEM_OTHER_SP], UINT32_MAX);
    swap_bits(&world->sp, &words[SYSTEM_OTHER_WORLD_MSP], UINT32_MAX);
    swap_bits(&words[SYSTEM_OTHER_SP], &words[SYSTEM_OTHER_WORLD_PSP], UINT32_MAX);
    if (is_thread && words[SYSTEM_CONTROL + !from] & CONTROL_SPSEL)
        swap_bits(&world->sp, &words[SYSTEM_OTHER_SP], UINT32_MAX);
}

bool cortex_enter_non_secure(struct cpu *cpu)
{
    struct cortex *cortex = cpu->state;
    if (!cortex->is_v8)
        return false;
    struct world world = {cortex_system(cpu), cpu_get(cpu, UC_ARM_REG_SP)};
    bool has_left = !world.words[SYSTEM_IS_SECURE];
    bool is_call = cpu_get(cpu, UC_ARM_REG_LR) == FNC_RETURN;
    uint32_t frame = world.words[SYSTEM_OTHER_WORLD_MSP];
    world.words[SYSTEM_IS_SECURE] = 1;
    if (has_left && cortex->has_left_secure) {
        /* A callback: its caller is already on the non-secure stack. */
        swap_stacks(cpu, &world, !BANK_SECURE);
        cortex->callbacks += is_call;
    } else if (has_left) {
        swap_banks(&world);
        cortex->has_left_secure = cortex->is_non_secure = true;
    }
    world_write(cpu, &world);

    /* BLXNS hides the number of a running handler, which the machine goes by. */
    if (has_left && is_call && cpu_get(cpu, UC_ARM_REG_IPSR) != 0)
        cpu_set(cpu, UC_ARM_REG_IPSR, memory_word(cpu->memory, frame + 4) & XPSR_EXCEPTION);
    return has_left;
}

void cortex_return_to_secure(struct cpu *cpu)
{
    struct cortex *cortex = cpu->state;
    if (cortex->callbacks > 0) {
        cortex->callbacks--;
    } else if (cortex->has_left_secure) {
        struct world world = {cortex_system(cpu), cpu_get(cpu, UC_ARM_REG_SP)};
        swap_stacks(cpu, &world, BANK_SECURE);
        swap_banks(&world);
        world_write(cpu, &world);
        cortex->has_left_secure = cortex->is_non_secure = false;
    } else {
        journal_stop(cpu->journal, EMUPROF_STOP_FAULT,
                     "a return to FNC_RETURN with no BLXNS before it");
        return;
    }
    uint32_t sp = cpu_get(cpu, UC_ARM_REG_SP);
    cpu->pc = memory_word(cpu->memory, sp) & ~1U;
    cpu_set(cpu, UC_ARM_REG_SP, sp + CALL_FRAME);
    /* By this bit, the caller's VLLDM knows that its VLSTM had floats to save. */
    bool has_floats = memory_word(cpu->memory, sp + 4) & XPSR_SFPA;
    cpu_set(
        cpu, UC_ARM_REG_CONTROL,
        merge_bits(cpu_get(cpu, UC_ARM_REG_CONTROL), has_floats ? CONTROL_SFPA : 0, CONTROL_SFPA));
}
