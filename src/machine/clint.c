#include "machine/clint.h"

enum {
    MSIP = CLINT_START,
    MTIMECMP = CLINT_START + 0x4000,
    MTIME = CLINT_START + 0xbff8
};

/* Firmware turns the timer off by setting it centuries ahead. */
#define FAR_FUTURE (UINT64_C(1) << 56)

void clint_reset(struct clint *clint, uint64_t now)
{
    *clint = (struct clint){.time_offset = -now};
}

uint32_t clint_pending(const struct clint *clint, uint64_t now)
{
    bool is_due = now + clint->time_offset >= clint->compare;
    return (uint32_t)is_due << INTERRUPT_TIMER | clint->software << INTERRUPT_SOFTWARE;
}

uint64_t clint_next(const struct clint *clint, uint64_t now)
{
    uint64_t time = now + clint->time_offset;
    return time >= clint->compare || clint->compare - time >= FAR_FUTURE
               ? NEVER
               : now + (clint->compare - time);
}

static unsigned shift_of(uint32_t address)
{
    return address & 4 ? 32 : 0;
}

bool clint_read(struct machine *machine, const struct clint *clint, uint32_t address,
                uint32_t *value)
{
    if (address == MSIP)
        *value = clint->software;
    else if ((address & ~4U) == MTIMECMP)
        *value = (uint32_t)(clint->compare >> shift_of(address));
    else if ((address & ~4U) == MTIME)
        *value =
            (uint32_t)((machine_read_clock(machine) + clint->time_offset) >> shift_of(address));
    else
        return false;
    return true;
}

static uint64_t merge_half(uint64_t old, uint32_t address, uint32_t value, uint32_t mask)
{
    return (old & ~((uint64_t)mask << shift_of(address))) | (uint64_t)value << shift_of(address);
}

bool clint_write(struct machine *machine, struct clint *clint, uint32_t address, uint32_t value,
                 uint32_t mask)
{
    if (address == MSIP) {
        clint->software = merge_bits(clint->software, value, mask) & 1;
    } else if ((address & ~4U) == MTIMECMP) {
        clint->compare = merge_half(clint->compare, address, value, mask);
    } else if ((address & ~4U) == MTIME) {
        uint64_t now = machine_ticks(machine);
        clint->time_offset = merge_half(now + clint->time_offset, address, value, mask) - now;
    } else {
        return false;
    }
    machine_attend(machine);
    return true;
}
