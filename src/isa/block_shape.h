/* What a straight run of instructions does, as a whole. */
#ifndef EMUPROF_ISA_BLOCK_SHAPE_H
#define EMUPROF_ISA_BLOCK_SHAPE_H

#include "isa/isa.h"

/* Code in a buffer, which has ISA_LONGEST_INSTRUCTION spare bytes after `size`. */
struct code {
    const struct isa *isa;
    const uint8_t *bytes;
    uint32_t address;
    uint32_t size;

    /* For a constant that the code keeps beside it. It may be NULL, or give false. */
    bool (*read_literal)(void *user, uint32_t address, uint32_t *value);
    void *user;
};

/* Changes of SP by constants, from the SP before them. */
struct stack_steps {
    int32_t delta;
    int32_t lowest;
};

struct shape {
    uint16_t count;
    uint16_t size;
    uint32_t last;           /* the address of its last instruction */
    uint32_t last_certain;   /* and of the last whose condition cannot fail */
    struct instruction exit; /* the last instruction, made conditional if it is guarded */
    uint8_t guards_left;
    uint8_t masks;
    uint8_t stack; /* its least predictable change of SP */
    bool sets_upper_sp;
    struct stack_steps before; /* up to the first change that is not by a constant */
    struct stack_steps after;  /* from the last such change */
};

/*
 * Describes all of the code, or with `to_branch` up to the first instruction that ends a block.
 * Its first `guards` instructions are conditional.
 */
struct shape shape_of(const struct code *code, uint8_t guards, bool to_branch);

static inline struct operands code_operands(const struct code *code, uint32_t offset)
{
    return code->isa->operands(code->bytes + offset, code->address + offset);
}

static inline struct instruction code_decode(const struct code *code, uint32_t offset)
{
    return code->isa->decode(code->bytes + offset, code->address + offset);
}

#endif
