/* The parts of the RV32 core. */
#ifndef EMUPROF_MACHINE_RV32_H
#define EMUPROF_MACHINE_RV32_H

#include "machine/clint.h"

/* By their bits in mcountinhibit, which are also their places among the CSRs. */
enum counter {
    COUNTER_CYCLE,
    COUNTER_TIME,
    COUNTER_INSTRET,
    COUNTERS
};

enum {
    SHORT_EBREAK = 0x9002
};

struct rv32 {
    struct clint clint;
    uint64_t counts[COUNTERS]; /* of one that is held; of one that runs, its lead on the clock */
    uint32_t inhibited;
    bool has_trapped;
    bool has_faulted;
};

/* rv32_counters.c */
void rv32_reset_counters(struct machine *machine);
bool rv32_is_counter_access(uint32_t instruction);

/* Carries out such an instruction at PC. */
void rv32_access_counter(struct machine *machine, uint32_t instruction);

/* rv32_instructions.c */
bool rv32_screen(struct machine *machine, const uc_tb *block, struct diversion *diversion);

/* The one at the address, 16 or 32 bits. */
uint32_t rv32_instruction(const struct machine *machine, uint32_t address);

/* The CSR that it names, or 0. */
uint32_t rv32_csr(uint32_t instruction);

/* Whether it needs the FPU, and mstatus.FS has that off. */
bool rv32_awaits_fpu(const struct machine *machine, uint32_t instruction);

/* The name of a compressed instruction that the chip may well have and Unicorn lacks, or NULL. */
const char *rv32_missing_name(const struct machine *machine, uint32_t instruction);

#endif
