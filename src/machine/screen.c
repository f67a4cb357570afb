#include "machine/screen.h"

#include <string.h>

#include "machine/board.h"

enum {
    TRAP_SIZE = 2,
    PAGE = 4096 /* every region of memory is a whole number of these */
};

/* Unicorn 2.0's own macro for this shifts into the sign of an int. */
#define TRANSLATE                                                                                  \
    ((uc_control_type)(UC_CTL_TB_REQUEST_CACHE | 2U << 26 | (unsigned)UC_CTL_IO_READ_WRITE << 30))

void screen_forget(struct machine *machine, uint32_t address)
{
    uc_ctl_remove_cache(machine->uc, (uint64_t)address, (uint64_t)address + 1);
}

/* Unicorn is not told of this write, so it keeps what it has translated. Gives what was there. */
static uint16_t swap_half(struct machine *machine, uint32_t address, uint16_t half)
{
    const struct region *region = memory_region(&machine->memory, address);
    uint16_t old = (uint16_t)memory_half(&machine->memory, address);
    if (region && region->bytes)
        memcpy(region->bytes + (address - region->start), (uint8_t[]){half, half >> 8}, TRAP_SIZE);
    return old;
}

/*
 * Unicorn keeps a translation of a block for each mode that it has run in. Those that already end
 * in the trap must stay, or two modes would drop each other's for ever. So the block is dropped by
 * the byte after the trap, if it reaches so far.
 */
static void drop(struct machine *machine, const uc_tb *block, uint32_t address)
{
    uint64_t start = block->pc;
    if (address + TRAP_SIZE - start < block->size)
        screen_forget(machine, address + TRAP_SIZE);
    else /* a block that begins with an illegal RV32 instruction can be empty */
        uc_ctl_remove_cache(machine->uc, start - (!block->size && start % PAGE), start + 1);
}

static void on_translation(uc_engine *uc, uc_tb *block, uc_tb *previous, void *user)
{
    (void)previous;
    struct machine *machine = user;
    struct diversion diversion;
    if (!machine->core->screen(machine, block, &diversion))
        return;
    drop(machine, block, diversion.address);
    uint16_t original = swap_half(machine, diversion.address, diversion.trap);
    uc_tb diverted;
    uc_ctl(uc, TRANSLATE, block->pc, &diverted);
    swap_half(machine, diversion.address, original);
    /* A write to PC makes Unicorn look the block up again, and not run the one in its hand. */
    machine_set(machine, machine->core->pc_register, (uint32_t)block->pc | machine->core->pc_flag);
}

/* Unicorn reports no translation until one block has run to its end, so a jump is run first. */
static void prime(struct machine *machine)
{
    uint32_t pc = machine->pc;
    uint16_t original = swap_half(machine, pc, machine->core->jump_to_next);
    uc_emu_start(machine->uc, pc | machine->core->pc_flag, pc + TRAP_SIZE, 0, 0);
    swap_half(machine, pc, original);
    screen_forget(machine, pc);
}

uc_err screen_open(struct machine *machine)
{
    if (memory_readable(&machine->memory, machine->pc, TRAP_SIZE))
        prime(machine);
    uc_hook hook;
    return uc_hook_add(machine->uc, &hook, UC_HOOK_EDGE_GENERATED, (void *)on_translation, machine,
                       1, 0);
}
