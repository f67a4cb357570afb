#include "support/exceptions.h"

#include "base/array.h"

enum {
    INTERRUPT_SVC = 2,
    INTERRUPT_RETURN = 8,
    CONTROL_PROCESS_STACK = 1 << 1,
    RETURN_PROCESS_STACK = 1 << 2,
    XPSR_REALIGNED = 1 << 9,
    XPSR_THUMB = 1 << 24
};

#define RETURN_TO_THREAD 0xFFFFFFF9u

struct frame {
    uint32_t registers[6];
    uint32_t pc;
    uint32_t xpsr;
};

static const int stacked[] = {UC_ARM_REG_R0, UC_ARM_REG_R1,  UC_ARM_REG_R2,
                              UC_ARM_REG_R3, UC_ARM_REG_R12, UC_ARM_REG_LR};

/* Unicorn swaps the stack pointers at a write to CONTROL, but only in thread mode. */
static void choose_stack(struct host *host, bool process)
{
    uint32_t control = host_register(host, UC_ARM_REG_CONTROL) & ~CONTROL_PROCESS_STACK;
    host_set_register(host, UC_ARM_REG_CONTROL, control | (process ? CONTROL_PROCESS_STACK : 0));
}

uint32_t exceptions_enter(struct host *host, uint32_t number)
{
    uint32_t sp = host_register(host, UC_ARM_REG_SP);
    struct frame frame = {.pc = host_pc(host), .xpsr = host_register(host, UC_ARM_REG_XPSR)};
    for (size_t i = 0; i < ARRAY_LENGTH(stacked); i++)
        frame.registers[i] = host_register(host, stacked[i]);
    if (sp % 8 != 0)
        frame.xpsr |= XPSR_REALIGNED;
    sp = (sp - sizeof frame) & ~7u;
    uc_mem_write(host->uc, sp, &frame, sizeof frame);
    host_set_register(host, UC_ARM_REG_SP, sp);

    bool process = host_register(host, UC_ARM_REG_CONTROL) & CONTROL_PROCESS_STACK;
    choose_stack(host, false);
    host_set_register(host, UC_ARM_REG_XPSR, XPSR_THUMB);
    host_set_register(host, UC_ARM_REG_IPSR, number);
    host_set_register(host, UC_ARM_REG_LR, RETURN_TO_THREAD | (process ? RETURN_PROCESS_STACK : 0));
    return host_word(host, 4 * number) & ~1u;
}

static uint32_t leave(struct host *host)
{
    host_set_register(host, UC_ARM_REG_IPSR, 0);
    choose_stack(host, host_pc(host) & RETURN_PROCESS_STACK);

    struct frame frame;
    uint32_t sp = host_register(host, UC_ARM_REG_SP);
    uc_mem_read(host->uc, sp, &frame, sizeof frame);
    host_set_register(host, UC_ARM_REG_SP,
                      sp + sizeof frame + (frame.xpsr & XPSR_REALIGNED ? 4 : 0));
    for (size_t i = 0; i < ARRAY_LENGTH(stacked); i++)
        host_set_register(host, stacked[i], frame.registers[i]);
    host_set_register(host, UC_ARM_REG_XPSR, frame.xpsr & ~XPSR_REALIGNED);
    return frame.pc;
}

bool exceptions_serve(struct host *host, uint32_t interrupt)
{
    if (interrupt != INTERRUPT_SVC && interrupt != INTERRUPT_RETURN)
        return false;
    host_set_pc(host,
                interrupt == INTERRUPT_SVC ? exceptions_enter(host, EXCEPTION_SVC) : leave(host));
    return true;
}
