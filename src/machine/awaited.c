#include "machine/awaited.h"

#include <string.h>

#include "machine/board.h"
#include "machine/nvic.h"

#define NVIC_ISER 0xe000e100U
#define SCB_VTOR 0xe000ed08U

enum {
    MOST_NAMED = 4,
    MIE_EXTERNAL = 1 << 11
};

static uint32_t core_register(struct machine *machine, uint32_t address)
{
    uint32_t value = 0;
    machine->core->read(machine, address, &value);
    return value;
}

static bool find_in_nvic(struct awaited *awaited, struct machine *machine)
{
    uint32_t vectors = core_register(machine, SCB_VTOR) + 4 * EXCEPTION_IRQ0;
    unsigned count = 0;
    size_t used = 0;
    for (unsigned irq = 0; irq < EXCEPTION_COUNT - EXCEPTION_IRQ0; irq++) {
        bool is_enabled = core_register(machine, NVIC_ISER + irq / 32 * 4) >> irq % 32 & 1;
        if (!is_enabled || count++ >= MOST_NAMED)
            continue;
        uint32_t handler = memory_word(&machine->memory, vectors + 4 * irq) & ~1U;
        snprintf(awaited->text + used, sizeof awaited->text - used, "%sIRQ %u (%s)",
                 used ? " or " : "", irq, machine_place(machine, handler).text);
        used = strlen(awaited->text);
    }
    if (count > MOST_NAMED)
        snprintf(awaited->text + used, sizeof awaited->text - used, " or one of %u more",
                 count - MOST_NAMED);
    return count > 0;
}

bool awaited_find(struct awaited *awaited, struct machine *machine)
{
    if (machine->core == &cortex_m_core)
        return find_in_nvic(awaited, machine);
    snprintf(awaited->text, sizeof awaited->text, "the external interrupt");
    return machine_get(machine, UC_RISCV_REG_MIE) & MIE_EXTERNAL;
}
