/* What the profiler needs to know of an instruction, in terms that suit every instruction set. */
#ifndef EMUPROF_ISA_ISA_H
#define EMUPROF_ISA_ISA_H

#include <stdbool.h>
#include <stdint.h>

#define ISA_LONGEST_INSTRUCTION 4
#define ISA_NO_REGISTER 0xff

/* Where an instruction sends control. Unicorn ends a block at every kind but the first. */
enum flow {
    FLOW_NEXT,
    FLOW_BARRIER, /* goes on to the next, but an interrupt may come first: WFI, CPS, ISB, MSR */
    FLOW_TRAP,    /* hands over to the host with PC after it: SVC */
    FLOW_BREAK,   /* hands over to the host with PC on it: BKPT, UDF */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,     /* by its form; only where it lands shows what it was */
    FLOW_TRAP_RETURN /* always ends a handler */
};

/* How it changes SP, from the most predictable way to the least. */
enum stack_change {
    STACK_BY_CONSTANT,
    STACK_ADJUSTED, /* by an amount that only the core knows, on the same stack */
    STACK_COPIED,   /* from a register: a frame pointer, or another stack */
    STACK_LOADED,   /* from memory: most likely another stack */
    STACK_SELECTED, /* through a special register, as a kernel starts its first thread */
    STACK_REBOOTED  /* as a bootloader does it */
};

struct instruction {
    uint8_t size;
    uint8_t flow;
    bool conditional;
    bool reaches_far;      /* a form of jump that compilers use between functions */
    bool changes_security; /* and with it the stack, within one thread */
    bool needs_host;       /* a branch that Unicorn lacks, so that only a host can carry it out */
    uint8_t guards;        /* how many following instructions it makes conditional */
    uint8_t masks;         /* a bit for each interrupt mask register that it may write */
    uint8_t stack;
    bool sets_upper_sp; /* an addition that follows is the rest of the address, not a push */
    int32_t stack_delta;
    uint32_t target; /* of a direct jump or call */
};

/* Its use of registers, a bit for each, and of memory. */
struct operands {
    bool pure; /* it changes nothing but `writes`, flags and PC */
    uint32_t reads;
    uint32_t writes;

    /* The access is at base + (index << shift) + offset. */
    uint8_t bytes; /* 0 if there is none */
    bool stores;
    uint8_t base;
    uint8_t index;
    uint8_t shift;
    int32_t offset;
};

/* `code` has ISA_LONGEST_INSTRUCTION readable bytes, however short the instruction is. */
struct isa {
    const char *name;
    struct instruction (*decode)(const uint8_t *code, uint32_t address);
    struct operands (*operands)(const uint8_t *code, uint32_t address);
};

extern const struct isa isa_thumb;
extern const struct isa isa_rv32;

static inline bool flow_is_call(enum flow flow)
{
    return flow == FLOW_CALL || flow == FLOW_INDIRECT_CALL;
}

static inline bool flow_is_direct(enum flow flow)
{
    return flow == FLOW_JUMP || flow == FLOW_CALL;
}

static inline bool flow_is_indirect(enum flow flow)
{
    return flow >= FLOW_INDIRECT_JUMP;
}

static inline bool flow_is_branch(enum flow flow)
{
    return flow >= FLOW_JUMP;
}

#endif
