/* What the parts of the RV32 decoder share. */
#ifndef EMUPROF_ISA_RV32_H
#define EMUPROF_ISA_RV32_H

#include "isa/isa.h"

enum rv32_opcode {
    RV32_LOAD = 0x03,
    RV32_LOAD_FP = 0x07,
    RV32_FENCE = 0x0f,
    RV32_OP_IMMEDIATE = 0x13,
    RV32_AUIPC = 0x17,
    RV32_STORE = 0x23,
    RV32_STORE_FP = 0x27,
    RV32_ATOMIC = 0x2f,
    RV32_OP = 0x33,
    RV32_LUI = 0x37,
    RV32_MULTIPLY_ADD = 0x43, /* and three more, 4 apart */
    RV32_OP_FP = 0x53,
    RV32_BRANCH = 0x63,
    RV32_JALR = 0x67,
    RV32_JAL = 0x6f,
    RV32_SYSTEM = 0x73,
    RV32_ILLEGAL = 0x7f
};

enum {
    RV32_ZERO = 0,
    RV32_RA = 1,
    RV32_SP = 2,
    RV32_T0 = 5
};

/* The bit of instruction.masks. */
#define RV32_MIE_CLEAR 1

/* An instruction's fields. A compressed one has those of the instruction that it stands for. */
struct rv32_fields {
    uint8_t size;
    uint8_t opcode;
    uint8_t function; /* funct3 */
    uint8_t rd;       /* RV32_ZERO where there is none, as for the sources */
    uint8_t rs1;
    uint8_t rs2;
    uint8_t data; /* the register that a load or store moves, which may be a floating-point one */
    uint32_t immediate; /* for an operation on two registers, funct7 */
};

struct rv32_fields rv32_fields(const uint8_t *code);
struct operands rv32_operands(const uint8_t *code, uint32_t address);

#endif
