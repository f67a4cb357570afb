/* The parts of the Cortex-M core. */
#ifndef EMUPROF_MACHINE_CORTEX_H
#define EMUPROF_MACHINE_CORTEX_H

#include "machine/board.h"
#include "machine/nvic.h"
#include "machine/systick.h"

/* Values of the ELF's Tag_CPU_arch. */
enum {
    ARCH_UNKNOWN = 0,
    ARCH_V6M = 11,
    ARCH_V6SM = 12,
    ARCH_V8M_BASE = 16,
    ARCH_V81M = 21
};

enum {
    XPSR_EXCEPTION = 0x1ff,
    XPSR_THUMB = 1 << 24,
    SCR_SLEEPONEXIT = 1 << 1,
    SCR_SEVONPEND = 1 << 4
};

/* Each word here stands for one bit of the first megabyte of SRAM. */
#define BIT_BAND 0x22000000U
#define BIT_BAND_SIZE 0x02000000U

#define FPCCR_ASPEN 0x80000000U
#define FNC_RETURN 0xfeffffffU

/* Registers that only hold what was written, and that the core itself looks at. */
enum plain_register {
    PLAIN_SCR,
    PLAIN_FPCCR,
    PLAIN_VTOR,
    PLAIN_VTOR_NS,
    PLAIN_CCR,
    PLAIN_DWT_CTRL,
    PLAIN_REGISTERS
};

struct cortex {
    struct nvic nvic;
    struct systick systick;
    uint32_t plain[PLAIN_REGISTERS];
    uint32_t cycles; /* DWT_CYCCNT at the tick below */
    uint64_t cycles_at;
    uint64_t hinted_after; /* the instructions at the last WFE or YIELD */
    bool is_v8;
    bool has_event;       /* the event register, which WFE consumes */
    bool awaits_event;    /* the sleep is a WFE's */
    bool has_left_secure; /* by BXNS or BLXNS, and not yet come back by FNC_RETURN */
    bool is_non_secure;   /* that, or it has returned from an exception as non-secure code does */
    uint32_t callbacks;   /* calls to non-secure code that are open, made on its own behalf */
};

/* cortex.c */

/* Brings SysTick up to this tick. */
void cortex_advance(struct cortex *cortex, uint64_t now);
void cortex_pend(struct cortex *cortex, unsigned number);

/* cortex_exceptions.c */
struct masks cortex_masks(struct machine *machine);
void cortex_enter(struct machine *machine, unsigned number);
void cortex_return(struct machine *machine, uint32_t exc_return);

/* After a write to IPSR or CONTROL, which leaves Unicorn translating for the old mode. */
void cortex_refresh_mode(struct machine *machine, uint32_t xpsr);

/* cortex_registers.c */
void cortex_reset_registers(struct cortex *cortex, uint32_t vector_table);
bool cortex_read(struct machine *machine, uint32_t address, uint32_t *value);
bool cortex_write(struct machine *machine, uint32_t address, uint32_t value, uint32_t mask);

/* cortex_instructions.c */
bool cortex_ends_in_jump(struct machine *machine, uint64_t instructions);

/* Ends the run, naming the instruction at PC. */
void cortex_refuse_instruction(struct machine *machine);

/* cortex_trustzone.c */

/* Carries on after a BXNS or BLXNS. Gives false if the core is not in Non-secure state. */
bool cortex_enter_non_secure(struct machine *machine);

/* After a branch to FNC_RETURN. */
void cortex_return_to_secure(struct machine *machine);

#endif
