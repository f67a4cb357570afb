/* Words for the bad accesses that every core can make. */
#include "machine/board.h"

enum {
    NULL_REACH = 1024, /* a member of a null struct lies below this */
    STACK_REACH = 4096
};

static const char *likely_cause(const struct machine *machine, uint32_t address)
{
    uint32_t sp = machine_get(machine, machine->core->sp_register);
    if (address - (sp - STACK_REACH) < 2 * STACK_REACH &&
        !memory_region(&machine->memory, sp - 1) && sp > NULL_REACH)
        return "the stack has overflowed";
    if (address < NULL_REACH)
        return "it looks like a null pointer";
    if (memory_region(&machine->memory, address))
        return "if it is RAM, say so with --ram ADDRESS:SIZE";
    return "if the chip has memory there, add it with --ram ADDRESS:SIZE, or a register with "
           "--mmio ADDRESS=VALUE";
}

void machine_bad_access(struct machine *machine, const char *access, uint32_t address)
{
    const struct region *region = memory_region(&machine->memory, address);
    const char *what = region && region->bytes ? "is flash" : "is not memory";
    machine_stop(machine, EMUPROF_STOP_FAULT, "%s 0x%08x, which %s; %s", access, (unsigned)address,
                 what, likely_cause(machine, address));
}

void machine_bad_jump(struct machine *machine, uint32_t address)
{
    machine_stop(machine, EMUPROF_STOP_FAULT, "a jump to 0x%08x, where there is no code; %s",
                 (unsigned)address,
                 address < NULL_REACH ? "it looks like a null function pointer"
                                      : "if another ELF has code there, add it with --image");
}

void machine_fault(struct machine *machine, uc_err status)
{
    switch (status) {
    case UC_ERR_READ_UNMAPPED:
        machine_bad_access(machine, "a read of", machine->fault_address);
        break;
    case UC_ERR_WRITE_UNMAPPED:
    case UC_ERR_WRITE_PROT:
        machine_bad_access(machine, "a write to", machine->fault_address);
        break;
    case UC_ERR_FETCH_UNMAPPED:
    case UC_ERR_FETCH_PROT:
        machine_bad_jump(machine, machine->fault_address);
        break;
    default:
        machine_stop(machine, EMUPROF_STOP_FAULT, "%s", uc_strerror(status));
    }
}
