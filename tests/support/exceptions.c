#include "support/exceptions.h"

#include "base/array.h"

enum {
    RETURN_NO_FP_STATE = 1 << 4,
    RETURN_NO_CALLEE_STATE = 1 << 5,
    CONTROL_PROCESS_STACK = 1 << 1,
    XPSR_NUMBER = 0x1ff,
    XPSR_PADDED = 1 << 9,
    XPSR_THUMB = 1 << 24
};

/* Offsets in the basic frame. */
enum {
    STACKED_PC = 24,
    STACKED_XPSR = 28
};

static const int stacked[] = {UC_ARM_REG_R0, UC_ARM_REG_R1,  UC_ARM_REG_R2,
                              UC_ARM_REG_R3, UC_ARM_REG_R12, UC_ARM_REG_LR};

static uint32_t callee_bytes(uint32_t exc_return)
{
    return exc_return & RETURN_NO_CALLEE_STATE ? 0 : 40;
}

static uint32_t frame_bytes(uint32_t exc_return)
{
    return callee_bytes(exc_return) + 32 + (exc_return & RETURN_NO_FP_STATE ? 0 : 72);
}

/* Unicorn swaps the stack pointers at a write to CONTROL, but only in thread mode. */
static void choose_stack(struct host *host, bool process)
{
    uint32_t control = host_register(host, UC_ARM_REG_CONTROL) & ~CONTROL_PROCESS_STACK;
    host_set_register(host, UC_ARM_REG_CONTROL, control | (process ? CONTROL_PROCESS_STACK : 0));
}

uint32_t exceptions_stack(struct host *host, uint32_t kind)
{
    uint32_t sp = host_register(host, UC_ARM_REG_SP);
    uint32_t frame = (sp - frame_bytes(kind)) & ~7U;
    uint32_t words[8] = {[STACKED_PC / 4] = host_pc(host),
                         [STACKED_XPSR / 4] =
                             host_register(host, UC_ARM_REG_XPSR) | (sp % 8 ? XPSR_PADDED : 0)};
    for (size_t i = 0; i < ARRAY_LENGTH(stacked); i++)
        words[i] = host_register(host, stacked[i]);
    uc_mem_write(host->uc, frame + callee_bytes(kind), words, sizeof words);
    host_set_register(host, UC_ARM_REG_SP, frame);

    bool process = host_register(host, UC_ARM_REG_CONTROL) & CONTROL_PROCESS_STACK;
    choose_stack(host, false);
    return kind | (process ? RETURN_PROCESS_STACK : 0);
}

uint32_t exceptions_begin(struct host *host, uint32_t number, uint32_t exc_return, bool sets_ipsr)
{
    host_set_register(host, UC_ARM_REG_XPSR, XPSR_THUMB);
    host_set_register(host, UC_ARM_REG_IPSR, sets_ipsr ? number : 0);
    host_set_register(host, UC_ARM_REG_LR, exc_return);
    return host_word(host, 4 * number) & ~1U;
}

uint32_t exceptions_unstack(struct host *host, uint32_t exc_return)
{
    host_set_register(host, UC_ARM_REG_IPSR, 0);
    choose_stack(host, exc_return & RETURN_PROCESS_STACK);
    uint32_t frame = host_register(host, UC_ARM_REG_SP);
    uint32_t words[8];
    uc_mem_read(host->uc, frame + callee_bytes(exc_return), words, sizeof words);
    for (size_t i = 0; i < ARRAY_LENGTH(stacked); i++)
        host_set_register(host, stacked[i], words[i]);

    uint32_t xpsr = words[STACKED_XPSR / 4];
    host_set_register(host, UC_ARM_REG_SP,
                      frame + frame_bytes(exc_return) + (xpsr & XPSR_PADDED ? 4 : 0));
    host_set_register(host, UC_ARM_REG_XPSR, xpsr & ~XPSR_PADDED);
    if (xpsr & XPSR_NUMBER)
        host_set_register(host, UC_ARM_REG_IPSR, xpsr & XPSR_NUMBER);
    return words[STACKED_PC / 4] & ~1U;
}

uint32_t exceptions_enter(struct host *host, uint32_t number)
{
    return exceptions_begin(host, number, exceptions_stack(host, RETURN_BASIC | RETURN_THREAD),
                            true);
}

bool exceptions_serve(struct host *host, uint32_t interrupt)
{
    if (interrupt != INTERRUPT_SVC && interrupt != INTERRUPT_RETURN)
        return false;
    host_set_pc(host, interrupt == INTERRUPT_SVC ? exceptions_enter(host, EXCEPTION_SVC)
                                                 : exceptions_unstack(host, host_pc(host)));
    return true;
}
