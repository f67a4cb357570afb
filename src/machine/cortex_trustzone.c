/*
 * Calls between a secure and a non-secure image. Unicorn's M33 has no SAU, so it can fetch nothing
 * in Non-secure state, and it offers no register that leads back. Both images therefore run in
 * Secure state: once BXNS or BLXNS has left it, the state is put back through a saved context. SG
 * then does nothing, so a secure function runs on its caller's stack, under its caller's masks.
 */
#include <string.h>

#include "base/array.h"
#include "machine/cortex.h"

/* QEMU's M-profile state, in words from its start. A bank is a pair: Non-secure, then Secure. */
enum {
    OTHER_SP = 0,
    OTHER_WORLD_MSP = 1,
    OTHER_WORLD_PSP = 2,
    BASEPRI = 5,
    CONTROL = 7,
    PRIMASK = 23,
    FAULTMASK = 25,
    IS_SECURE = 28,
    MSPLIM = 33,
    PSPLIM = 35,
    STATE_WORDS = 37
};

enum {
    SECURE = 1,
    CONTROL_SPSEL = 2,
    CONTROL_BANKED = 3,
    CALL_FRAME = 8 /* the return address and the exception number, which BLXNS pushes */
};

struct world {
    uc_context *context;
    size_t offset;
    uint32_t words[STATE_WORDS];
    uint32_t sp;
};

/* Finds the state by planting values, and so refuses a Unicorn that lays it out otherwise. */
static bool locate(struct machine *machine, struct world *world)
{
    const uint32_t marks[] = {0x5ec0de50, 0x40, 1};
    size_t size = uc_context_size(machine->uc);
    memcpy(world->context, machine->reset_context, size);
    uc_context_reg_write(world->context, UC_ARM_REG_PSP, &marks[0]);
    uc_context_reg_write(world->context, UC_ARM_REG_BASEPRI, &marks[1]);
    uc_context_reg_write(world->context, UC_ARM_REG_PRIMASK, &marks[2]);
    for (world->offset = 0; world->offset + sizeof world->words <= size; world->offset += 4) {
        memcpy(world->words, (const char *)world->context + world->offset, sizeof world->words);
        if (world->words[OTHER_SP] == marks[0])
            return world->words[BASEPRI + SECURE] == marks[1] &&
                   world->words[PRIMASK + SECURE] == marks[2] && world->words[IS_SECURE] == 1;
    }
    return false;
}

static bool world_read(struct machine *machine, struct world *world)
{
    const struct cortex *cortex = machine->state;
    if (!cortex->is_v8 || uc_context_alloc(machine->uc, &world->context))
        return false;
    if (!locate(machine, world) || uc_context_save(machine->uc, world->context)) {
        uc_context_free(world->context);
        return false;
    }
    memcpy(world->words, (const char *)world->context + world->offset, sizeof world->words);
    world->sp = machine_get(machine, UC_ARM_REG_SP);
    return true;
}

static void world_write(struct machine *machine, struct world *world)
{
    memcpy((char *)world->context + world->offset, world->words, sizeof world->words);
    uc_context_restore(machine->uc, world->context);
    uc_context_free(world->context);
    machine_set(machine, UC_ARM_REG_SP, world->sp);
    cortex_refresh_mode(machine, machine_get(machine, UC_ARM_REG_XPSR));
}

static void swap_bits(uint32_t *a, uint32_t *b, uint32_t mask)
{
    uint32_t difference = (*a ^ *b) & mask;
    *a ^= difference;
    *b ^= difference;
}

static void swap_banks(struct world *world)
{
    static const int banks[] = {BASEPRI, CONTROL, PRIMASK, FAULTMASK, MSPLIM, PSPLIM};
    for (size_t i = 0; i < ARRAY_LENGTH(banks); i++)
        swap_bits(&world->words[banks[i]], &world->words[banks[i] + SECURE],
                  banks[i] == CONTROL ? CONTROL_BANKED : UINT32_MAX);
}

/* From the stacks that go with CONTROL's bank `from` to those that go with its other bank. */
static void swap_stacks(struct machine *machine, struct world *world, int from)
{
    uint32_t *words = world->words;
    bool is_thread = machine_get(machine, UC_ARM_REG_IPSR) == 0;
    if (is_thread && words[CONTROL + from] & CONTROL_SPSEL)
        swap_bits(&world->sp, &words[OTHER_SP], UINT32_MAX);
    swap_bits(&world->sp, &words[OTHER_WORLD_MSP], UINT32_MAX);
    swap_bits(&words[OTHER_SP], &words[OTHER_WORLD_PSP], UINT32_MAX);
    if (is_thread && words[CONTROL + !from] & CONTROL_SPSEL)
        swap_bits(&world->sp, &words[OTHER_SP], UINT32_MAX);
}

bool cortex_enter_non_secure(struct machine *machine)
{
    struct cortex *cortex = machine->state;
    struct world world;
    if (!world_read(machine, &world))
        return false;
    bool has_left = !world.words[IS_SECURE];
    bool is_call = machine_get(machine, UC_ARM_REG_LR) == FNC_RETURN;
    uint32_t frame = world.words[OTHER_WORLD_MSP];
    world.words[IS_SECURE] = 1;
    if (has_left && cortex->has_left_secure) {
        /* A callback: its caller is already on the non-secure stack. */
        swap_stacks(machine, &world, !SECURE);
        cortex->callbacks += is_call;
    } else if (has_left) {
        swap_banks(&world);
        cortex->has_left_secure = cortex->is_non_secure = true;
    }
    world_write(machine, &world);

    /* BLXNS hides the number of a running handler, which the machine goes by. */
    if (has_left && is_call && machine_get(machine, UC_ARM_REG_IPSR) != 0)
        machine_set(machine, UC_ARM_REG_IPSR,
                    memory_word(&machine->memory, frame + 4) & XPSR_EXCEPTION);
    return has_left;
}

void cortex_return_to_secure(struct machine *machine)
{
    struct cortex *cortex = machine->state;
    struct world world;
    if (cortex->callbacks > 0) {
        cortex->callbacks--;
    } else if (cortex->has_left_secure && world_read(machine, &world)) {
        swap_stacks(machine, &world, SECURE);
        swap_banks(&world);
        world_write(machine, &world);
        cortex->has_left_secure = cortex->is_non_secure = false;
    } else {
        machine_stop(machine, EMUPROF_STOP_FAULT, "a return to FNC_RETURN with no BLXNS before it");
        return;
    }
    uint32_t sp = machine_get(machine, UC_ARM_REG_SP);
    machine->pc = memory_word(&machine->memory, sp) & ~1U;
    machine_set(machine, UC_ARM_REG_SP, sp + CALL_FRAME);
}
