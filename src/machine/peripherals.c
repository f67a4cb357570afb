#include "machine/peripherals.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "machine/board.h"

enum {
    MAX_REGISTERS = 1 << 20, /* more than any chip has: the firmware is using it as memory */
    POLL_GAP = 1000,         /* ticks between two reads of one poll, with room for an interrupt */
    STUCK_READS = 1 << 22    /* so many make a stuck poll, even if its loop counts them */
};

static struct peripheral *find(struct machine *machine, uint32_t address)
{
    struct peripherals *all = &machine->peripherals;
    uint32_t index = map_get(&all->by_address, address);
    if (index != MAP_ABSENT)
        return &all->items[index];
    if (all->count >= MAX_REGISTERS || !ARRAY_RESERVE(all->items, all->capacity, all->count + 1) ||
        !map_put(&all->by_address, address, (uint32_t)all->count)) {
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "too many peripheral registers, the last at 0x%08x; if that is memory, add "
                     "it with --ram ADDRESS:SIZE",
                     (unsigned)address);
        machine_attend(machine);
        return NULL;
    }
    all->items[all->count] = (struct peripheral){.address = address};
    return &all->items[all->count++];
}

static void store(struct peripherals *all, struct peripheral *reg, uint32_t value)
{
    all->digest ^= map_scatter(map_pair(reg->address, reg->value)) ^
                   map_scatter(map_pair(reg->address, value));
    reg->value = value;
}

static bool can_release(const struct machine *machine, const struct peripheral *reg)
{
    return machine->options.release_polls && !reg->is_pinned && !reg->is_hopeless;
}

static void try_next_value(struct peripherals *all, struct peripheral *reg)
{
    uint32_t value = reg->value;
    all->releasing = (uint32_t)(reg - all->items);
    reg->was_released = true;
    reg->is_hopeless = !release_try(&reg->release, &value);
    store(all, reg, value);
}

/* A loop often reads a control register too, which is best left alone. */
static bool must_wait_its_turn(const struct peripherals *all, const struct peripheral *reg)
{
    const struct peripheral *other =
        all->releasing == MAP_ABSENT ? reg : &all->items[all->releasing];
    return other != reg && release_is_early(&other->release) &&
           reg->read_at - other->read_at <= MOST_PER_ROUND;
}

static void follow_streak(struct machine *machine, struct peripheral *reg)
{
    struct peripherals *all = &machine->peripherals;
    uint64_t now = machine_ticks(machine);
    uint64_t gap = now - reg->last_read;
    bool goes_on = gap <= POLL_GAP && reg->writes == all->writes;
    bool is_undisturbed = goes_on && reg->period == machine->periods;
    bool has_ended = is_undisturbed && !release_observe(&reg->release, reg->streak, (uint16_t)gap);
    /* A slow poll has no streak, and keeps its place in the search. */
    if (has_ended || (!goes_on && reg->streak > MOST_PER_ROUND))
        release_restart(&reg->release, has_ended);
    reg->streak = goes_on && !has_ended ? reg->streak + 1 : 1;
    reg->last_read = now;
    reg->writes = all->writes;
    reg->period = machine->periods;
}

static uint32_t read_unknown(struct machine *machine, struct peripheral *reg)
{
    struct peripherals *all = &machine->peripherals;
    uint32_t index = (uint32_t)(reg - all->items);
    reg->read_at = ++all->reads;
    follow_streak(machine, reg);

    if (reg->streak == POLL_READS)
        all->last_polled = index;
    if (reg->streak >= STUCK_READS && machine->core->next_interrupt(machine) == NEVER)
        all->condemned = index;
    if ((reg->streak == POLL_READS && !reg->has_reader) || all->condemned == index) {
        all->unplaced = index;
        machine_attend(machine);
    }
    if (can_release(machine, reg) && release_is_due(&reg->release, reg->streak - 1) &&
        !must_wait_its_turn(all, reg))
        try_next_value(all, reg);
    return release_answer(&reg->release, reg->streak - 1, reg->value);
}

static const struct peripheral *known(const struct peripherals *all, uint32_t address)
{
    uint32_t index = map_get(&all->by_address, address);
    return index == MAP_ABSENT ? NULL : &all->items[index];
}

static bool is_pinned(const struct machine *machine, uint32_t address)
{
    const struct peripheral *reg =
        machine->options.pin_count > 0 ? known(&machine->peripherals, address) : NULL;
    return reg && reg->is_pinned;
}

static bool find_aliased_bit(const struct machine *machine, uint32_t address, struct bus_bit *bit)
{
    return machine->core->find_aliased_bit &&
           machine->core->find_aliased_bit(machine, address, bit);
}

/*
 * Chips without a bit-band have registers of their own where its aliases would be, and nothing that
 * those stand for. So a word acts as an alias only once the firmware has used both addresses.
 */
static bool is_in_use(const struct machine *machine, struct bus_bit bit)
{
    const struct peripheral *reg = known(&machine->peripherals, bit.address);
    return reg && reg->is_named;
}

static uint32_t read_register(struct machine *machine, uint32_t address)
{
    struct peripheral *reg = find(machine, address);
    if (!reg)
        return 0;
    reg->is_named = true;
    return read_unknown(machine, reg);
}

static uint32_t read_word(struct machine *machine, uint32_t address)
{
    uint32_t value = 0;
    struct bus_bit bit;
    /* A pin wins over the core's own registers, and over an alias. */
    if (is_pinned(machine, address))
        return read_register(machine, address);
    if (machine->core->read(machine, address, &value))
        return value;
    if (find_aliased_bit(machine, address, &bit) && is_in_use(machine, bit))
        return read_register(machine, bit.address) >> bit.number & 1;
    return read_register(machine, address);
}

static struct peripheral *write_register(struct machine *machine, uint32_t address, uint32_t value,
                                         uint32_t mask)
{
    struct peripheral *reg = find(machine, address);
    if (reg && !reg->is_pinned && (reg->value & mask) != value) {
        reg->changed_at = machine->peripherals.reads + 1;
        store(&machine->peripherals, reg, merge_bits(reg->value, value, mask));
        spin_notice_write(machine);
    }
    return reg;
}

static uint32_t lane_mask(unsigned size)
{
    return size < 4 ? (1U << 8 * size) - 1 : UINT32_MAX;
}

static uint64_t on_read(uc_engine *uc, uint64_t offset, unsigned size, void *user)
{
    (void)uc;
    const struct bus_window *window = user;
    uint32_t address = window->start + (uint32_t)offset;
    return read_word(window->machine, address & ~3U) >> 8 * (address % 4) & lane_mask(size);
}

static void on_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t data, void *user)
{
    (void)uc;
    const struct bus_window *window = user;
    struct machine *machine = window->machine;
    uint32_t address = window->start + (uint32_t)offset;
    uint32_t mask = lane_mask(size) << 8 * (address % 4);
    uint32_t value = (uint32_t)data << 8 * (address % 4) & mask;
    if (machine->core->write(machine, address & ~3U, value, mask)) {
        machine->device_writes++;
        return;
    }

    machine->peripherals.writes++;
    struct bus_bit bit;
    if (find_aliased_bit(machine, address & ~3U, &bit))
        write_register(machine, bit.address, (value & 1) << bit.number, (mask & 1) << bit.number);
    struct peripheral *reg = write_register(machine, address & ~3U, value, mask);
    if (reg)
        reg->is_named = true;
}

static bool pin(struct machine *machine, const struct machine_pin *pin, struct error *error)
{
    uint32_t shift = 8 * (pin->address % 4);
    if (memory_region(&machine->memory, pin->address)->kind != REGION_DEVICE)
        return error_set(error, "--mmio 0x%08x: that address is memory, not a peripheral",
                         (unsigned)pin->address);
    if (pin->value > UINT32_MAX >> shift)
        return error_set(error, "--mmio 0x%08x: 0x%x does not fit in a register at that address",
                         (unsigned)pin->address, (unsigned)pin->value);
    struct peripheral *reg = find(machine, pin->address & ~3U);
    if (!reg)
        return error_no_memory(error);
    reg->is_pinned = reg->is_named = true;
    reg->value |= pin->value << shift;
    return true;
}

bool peripherals_open(struct machine *machine, struct error *error)
{
    struct peripherals *all = &machine->peripherals;
    all->last_polled = all->releasing = all->unplaced = all->condemned = MAP_ABSENT;
    all->windows = array_new(machine->memory.region_count, sizeof *all->windows);
    if (!all->windows)
        return error_no_memory(error);
    for (size_t i = 0; i < machine->memory.region_count; i++) {
        const struct region *region = &machine->memory.regions[i];
        struct bus_window *window = &all->windows[i];
        *window = (struct bus_window){machine, (uint32_t)region->start};
        if (region->kind == REGION_DEVICE &&
            uc_mmio_map(machine->uc, region->start, region->end - region->start, on_read, window,
                        on_write, window))
            return error_no_memory(error);
    }
    for (size_t i = 0; i < machine->options.pin_count; i++) {
        if (!pin(machine, &machine->options.pins[i], error))
            return false;
    }
    return true;
}

void peripherals_free(struct peripherals *peripherals)
{
    free(peripherals->items);
    free(peripherals->windows);
    map_free(&peripherals->by_address);
}

bool peripherals_copy(struct peripherals *to, const struct peripherals *from)
{
    if (!ARRAY_RESERVE(to->items, to->capacity, from->count))
        return false;
    for (to->count = 0; to->count < from->count; to->count++) {
        to->items[to->count] = from->items[to->count];
        if (!map_put(&to->by_address, from->items[to->count].address, (uint32_t)to->count))
            return false;
    }
    to->writes = from->writes;
    to->reads = from->reads;
    return true;
}

static const char *remedy(const struct peripheral *reg)
{
    if (reg->is_pinned)
        return "give --mmio the value that the loop waits for";
    if (reg->is_hopeless)
        return "--release-polls found no value that ends the loop, so pin one with --mmio "
               "ADDRESS=VALUE";
    return "pin it with --mmio ADDRESS=VALUE, or let every such loop through with --release-polls";
}

void peripherals_after_run(struct machine *machine)
{
    struct peripherals *all = &machine->peripherals;
    if (all->unplaced == MAP_ABSENT)
        return;
    struct peripheral *reg = &all->items[all->unplaced];
    if (!reg->has_reader)
        reg->reader = machine->pc;
    reg->has_reader = true;

    if (all->condemned == all->unplaced && can_release(machine, reg)) {
        try_next_value(all, reg);
        all->condemned = MAP_ABSENT;
    } else if (all->condemned == all->unplaced) {
        machine_stop(machine, EMUPROF_STOP_STUCK,
                     "%s keeps polling the peripheral register 0x%08x, which reads 0x%08x; %s",
                     machine_place(machine, machine->pc).text, (unsigned)reg->address,
                     (unsigned)reg->value, remedy(reg));
    }
    all->unplaced = MAP_ABSENT;
}

void peripherals_condemn(struct machine *machine, uint32_t address)
{
    struct peripherals *all = &machine->peripherals;
    uint32_t index = map_get(&all->by_address, address);
    /* A quick poll is released as it goes. */
    if (index == MAP_ABSENT || !can_release(machine, &all->items[index]) ||
        all->items[index].streak <= MOST_PER_ROUND)
        all->condemned = index;
}

bool peripherals_polled(const struct peripherals *peripherals, uint64_t reads, uint32_t *address)
{
    const struct peripheral *found = NULL;
    for (size_t i = 0; i < peripherals->count; i++) {
        const struct peripheral *reg = &peripherals->items[i];
        if (reg->read_at > reads && reg->changed_at <= reads &&
            (!found || reg->streak > found->streak))
            found = reg;
    }
    if (found)
        *address = found->address;
    return found != NULL;
}

/* A poll with a timeout ends in the firmware's own error handler, far from its cause. */
static void report_last_poll(struct machine *machine)
{
    const struct peripherals *all = &machine->peripherals;
    emuprof_stop stop = machine->result.stop;
    bool is_in_doubt = stop == EMUPROF_STOP_STUCK || stop == EMUPROF_STOP_FAILED ||
                       stop == EMUPROF_STOP_FAULT || stop == EMUPROF_STOP_IDLE ||
                       stop == EMUPROF_STOP_BUDGET;
    if (!is_in_doubt || all->last_polled == MAP_ABSENT || all->condemned != MAP_ABSENT)
        return;
    const struct peripheral *reg = &all->items[all->last_polled];
    if (!reg->was_released)
        machine_note(machine,
                     "%s polled the peripheral register 0x%08x, which never changed. If it "
                     "should have, %s.",
                     machine_place(machine, reg->reader).text, (unsigned)reg->address, remedy(reg));
}

void peripherals_report(struct machine *machine)
{
    const struct peripherals *all = &machine->peripherals;
    for (size_t i = 0; i < all->count; i++) {
        const struct peripheral *reg = &all->items[i];
        if (reg->is_pinned)
            machine_note(machine, "Register 0x%08x was pinned to 0x%08x%s.", (unsigned)reg->address,
                         (unsigned)reg->value, reg->read_at ? "" : ", and never read");
        if (reg->was_released && !reg->is_hopeless)
            machine_note(machine, "Register 0x%08x was changed to release a poll in %s.",
                         (unsigned)reg->address, machine_place(machine, reg->reader).text);
    }
    report_last_poll(machine);
}
