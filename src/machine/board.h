/* The inside of a machine, and what a core must provide. Only src/machine includes this. */
#ifndef EMUPROF_MACHINE_BOARD_H
#define EMUPROF_MACHINE_BOARD_H

#include "machine/hidden.h"
#include "machine/machine.h"
#include "machine/memory.h"
#include "machine/peripherals.h"
#include "machine/screen.h"
#include "machine/semihosting.h"
#include "machine/settle.h"
#include "machine/spin.h"

#define NEVER UINT64_MAX

enum {
    NO_TRAP = -1,
    CORE_MAX_INTEGERS = 32
};

/* Registers with consecutive numbers in Unicorn. */
struct register_run {
    int first;
    int count;
};

/* All that is particular to one instruction set. */
struct core {
    size_t state_size; /* of machine.state, which holds no pointers */
    int pc_register;
    int sp_register;
    int argument_register;
    uint32_t pc_flag;      /* the bit that a start address needs */
    uint16_t jump_to_next; /* a two-byte instruction */
    struct bus_map bus;

    /* All in which a loop can make progress: first those that hold pointers, last an empty run. */
    const struct register_run *registers;

    uc_err (*open)(struct machine *machine);

    /* Sets up a zeroed state, and an engine that is as `open` left it. */
    void (*reset)(struct machine *machine);

    /* Brings the timer up to now, wakes the core, and takes an interrupt that is due. */
    void (*deliver)(struct machine *machine);

    /* The tick at which the timer will next make an interrupt pending, or NEVER. */
    uint64_t (*next_interrupt)(struct machine *machine);

    /* Finds the first instruction of a new block that Unicorn must not run; see screen.h. */
    bool (*screen)(struct machine *machine, const uc_tb *block, struct diversion *diversion);

    /* Inside a run: gives true if the trap was the screen's, and is dealt with. May be NULL. */
    bool (*stand_in)(struct machine *machine, uint32_t trap);

    /* Acts on a run that Unicorn ended with a trap or an error. */
    void (*trap)(struct machine *machine, uc_err status);

    /* The core's own registers, by aligned word. Both give false for any other address. */
    bool (*read)(struct machine *machine, uint32_t address, uint32_t *value);
    bool (*write)(struct machine *machine, uint32_t address, uint32_t value, uint32_t mask);

    /* Whether this word may stand for one bit of a peripheral register. May be NULL. */
    bool (*find_aliased_bit)(const struct machine *machine, uint32_t alias, struct bus_bit *bit);

    bool (*is_in_handler)(struct machine *machine);
};

extern const struct core cortex_m_core;
extern const struct core rv32_core;

struct machine {
    struct machine_options options;
    const struct core *core;
    void *state;
    uc_engine *uc;
    uc_context *reset_context;
    struct hidden hidden;
    emuprof *profiler;
    uint64_t until; /* an address at which no code lies */

    struct memory memory;
    struct peripherals peripherals;
    struct semihosting semihosting;
    struct spin spin;
    struct settle settle;
    struct map aligned_writes; /* by instruction: how often in a row it has left SP aligned */

    uint32_t pc;      /* where the next run starts */
    uint32_t started; /* where the last run did */
    uint64_t now;     /* in ticks, as of the end of the last run */
    uint64_t epoch;   /* the tick at which the profiler's clock began */
    uint64_t slept;
    uint64_t periods;     /* timer interrupts so far */
    uint64_t clock_reads; /* how often the firmware has looked at the time */
    uint64_t printed;
    uint64_t device_writes; /* to the core's own registers */
    uint64_t next_progress;

    /* For experiments. */
    uint64_t worked_until; /* the tick at which code that is not idle last ran */
    uint64_t free_run;     /* instructions since the clock last moved */
    uint64_t last_clock_read;
    uint64_t reads_this_tick;
    bool wants_tick;

    bool is_asleep;
    bool is_masking;    /* an interrupt is pending, and only a mask holds it back */
    bool watches_masks; /* the next run is to end once a mask may have changed */
    bool wants_step;    /* the next run is to end at its first branch */
    bool wants_reset;
    uint64_t reset_digest; /* of memory at the last reset */

    int trap; /* Unicorn's number for what ended the last run, or NO_TRAP */
    bool has_fault_address;
    uint32_t fault_address;
    struct machine_result result;
};

/* A machine in the same state, with no outputs, to see what this one would do next. */
struct machine *machine_clone(struct machine *machine);

/* Sleeps until the next interrupt, or runs for at most about so many ticks. */
void machine_step(struct machine *machine, uint64_t ticks);

/* Lets the clock run on with no instruction. */
void machine_sleep(struct machine *machine, uint64_t ticks);

/* Ends the run, unless it has ended already. */
void machine_stop(struct machine *machine, emuprof_stop stop, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each ends the run for a fault that means the same on every core. */
void machine_fault(struct machine *machine, uc_err status);
void machine_bad_access(struct machine *machine, const char *access, uint32_t address);
void machine_bad_jump(struct machine *machine, uint32_t address);

/* A line for every report. */
void machine_note(struct machine *machine, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The clock, also inside a run. */
uint64_t machine_ticks(struct machine *machine);

/* The same, for a value that the firmware gets to see. */
uint64_t machine_read_clock(struct machine *machine);

/* From a device: ends this run at its next branch, since an interrupt may have become due. */
void machine_attend(struct machine *machine);

void machine_print(struct machine *machine, uint8_t byte);

emuprof_counts machine_counts(struct machine *machine);

/* All that have run, as of the end of the last run. */
uint64_t machine_instructions(struct machine *machine);

/* The name of the function that holds the address, for a message. */
struct place {
    char text[128];
};
struct place machine_place(const struct machine *machine, uint32_t address);

static inline uint32_t machine_get(const struct machine *machine, int reg)
{
    uint32_t value = 0;
    uc_reg_read(machine->uc, reg, &value);
    return value;
}

static inline void machine_set(struct machine *machine, int reg, uint32_t value)
{
    uc_reg_write(machine->uc, reg, &value);
}

/* A register after a write to some of its bytes. */
static inline uint32_t merge_bits(uint32_t old, uint32_t value, uint32_t mask)
{
    return (old & ~mask) | (value & mask);
}

#endif
