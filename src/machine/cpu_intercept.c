/*
 * Keeps Unicorn from running an instruction that it would get wrong.
 *
 * Unicorn takes some instructions for others and skips some, and says nothing. It does report
 * each block that it has translated, before the block runs, and the core then looks through it.
 * If it finds such an instruction, a two-byte trap is written over it, the block is translated
 * again, and the bytes are put back. So neither the firmware nor the profiler can see the trap.
 * When it fires, the core carries the instruction out or ends the run.
 *
 * Only what is about to run is judged, in flash or RAM, and never data. Code without such an
 * instruction is looked at once and runs with no hook of ours.
 */
#include "machine/cpu.h"

#include <string.h>

#include "base/unicorn_quirks.h"

enum {
    TRAP_SIZE = 2
};

void cpu_retranslate(struct cpu *cpu, uint32_t address)
{
    uc_ctl_remove_cache(cpu->uc, (uint64_t)address, (uint64_t)address + 1);
}

/* Unicorn is not told of this write, so it keeps what it has translated. Gives what was there. */
static uint16_t swap_half(struct cpu *cpu, uint32_t address, uint16_t half)
{
    const struct region *region = memory_region(cpu->memory, address);
    uint16_t old = (uint16_t)memory_half(cpu->memory, address);
    if (region && region->bytes)
        memcpy(region->bytes + (address - region->start), (uint8_t[]){half, half >> 8}, TRAP_SIZE);
    return old;
}

/*
 * Unicorn keeps a translation of a block for each mode that it has run in. Those that already end
 * in the trap must stay, or two modes would drop each other's for ever. So only translations that
 * reach past the trap are dropped, if this one does.
 */
static void drop(struct cpu *cpu, const uc_tb *block, uint32_t address)
{
    uint64_t start = block->pc;
    if (address + TRAP_SIZE - start < block->size)
        cpu_retranslate(cpu, address + TRAP_SIZE);
    else /* a block that begins with an illegal RV32 instruction can be empty */
        uc_ctl_remove_cache(cpu->uc, start - (!block->size && start % MEMORY_PAGE), start + 1);
}

static void translate_with_trap(struct cpu *cpu, const uc_tb *block, uint32_t address,
                                uint16_t trap)
{
    drop(cpu, block, address);
    uint16_t original = swap_half(cpu, address, trap);
    uc_tb diverted;
    uc_ctl(cpu->uc, UNICORN_TRANSLATE, block->pc, &diverted);
    swap_half(cpu, address, original);
    /* A write to PC makes Unicorn look the block up again, and not run the one that it has. */
    cpu_set(cpu, cpu->kind->pc_register, (uint32_t)block->pc | cpu->kind->pc_flag);
}

static void on_translation(uc_engine *uc, uc_tb *block, uc_tb *previous, void *user)
{
    (void)uc, (void)previous;
    struct cpu *cpu = user;
    uint32_t address = (uint32_t)block->pc;
    for (unsigned left = address == cpu->until ? 0 : block->icount; left > 0; left--) {
        uint16_t trap = cpu->kind->intercept(cpu, address);
        if (trap) {
            translate_with_trap(cpu, block, address, trap);
            return;
        }
        address += cpu_decode(cpu, address).size;
    }
}

/* Unicorn reports no translation until one block has run to its end, so a jump is run first. */
static void prime(struct cpu *cpu)
{
    uint32_t pc = cpu->pc;
    uint16_t original = swap_half(cpu, pc, cpu->kind->jump_to_next);
    uc_emu_start(cpu->uc, pc | cpu->kind->pc_flag, pc + TRAP_SIZE, 0, 0);
    swap_half(cpu, pc, original);
    cpu_retranslate(cpu, pc);
}

uc_err cpu_start_intercepting(struct cpu *cpu)
{
    if (memory_readable(cpu->memory, cpu->pc, TRAP_SIZE))
        prime(cpu);
    uc_hook hook;
    return uc_hook_add(cpu->uc, &hook, UC_HOOK_EDGE_GENERATED, (void *)on_translation, cpu, 1, 0);
}

const struct encoding *encoding_find(const struct encoding *table, uint32_t instruction)
{
    while ((instruction & table->mask) != table->bits)
        table++;
    return table;
}
