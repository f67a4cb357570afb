/* Control flow and stack effects of RV32 code. */
#include "isa/rv32.h"

enum {
    ECALL = 0x000,
    EBREAK = 0x001,
    MRET = 0x302,
    MSTATUS = 0x300,
    CYCLE = 0xc00, /* writing it is the assembler's `unimp` */
    CSRRW = 1,
    FENCE_I = 1,
    SHORT_JUMP_REACH = 2048
};

static void decode_system(struct instruction *instruction, const struct rv32_fields *fields)
{
    bool is_csr = fields->function != 0;
    instruction->flow = FLOW_BARRIER;
    if (is_csr ? fields->function == CSRRW && fields->immediate == CYCLE
               : fields->immediate == ECALL || fields->immediate == EBREAK)
        instruction->flow = FLOW_BREAK; /* a trap saves its own address, not the next one */
    if (!is_csr && fields->immediate == MRET)
        instruction->flow = FLOW_TRAP_RETURN;
    if (fields->immediate == (is_csr ? MSTATUS : MRET))
        instruction->masks = RV32_MIE_CLEAR;
}

static void decode_flow(struct instruction *instruction, const struct rv32_fields *fields)
{
    bool links = fields->rd != RV32_ZERO;
    switch (fields->opcode) {
    case RV32_BRANCH:
        instruction->flow = FLOW_JUMP;
        instruction->conditional = true;
        break;
    case RV32_JAL:
        instruction->flow = links ? FLOW_CALL : FLOW_JUMP;
        instruction->reaches_far = fields->immediate + SHORT_JUMP_REACH >= 2 * SHORT_JUMP_REACH;
        break;
    case RV32_JALR:
        if (links)
            instruction->flow = FLOW_INDIRECT_CALL;
        else if (fields->rs1 == RV32_RA || fields->rs1 == RV32_T0)
            instruction->flow = FLOW_RETURN;
        else
            instruction->flow = FLOW_INDIRECT_JUMP;
        break;
    case RV32_FENCE:
        instruction->flow = fields->function == FENCE_I ? FLOW_BARRIER : FLOW_NEXT;
        break;
    case RV32_SYSTEM:
        decode_system(instruction, fields);
        break;
    case RV32_ILLEGAL:
        instruction->flow = FLOW_BREAK;
        break;
    default:
        break;
    }
}

static void decode_write_to_sp(struct instruction *instruction, const struct rv32_fields *fields)
{
    bool computed = fields->opcode == RV32_OP_IMMEDIATE || fields->opcode == RV32_OP;
    if (fields->opcode == RV32_OP_IMMEDIATE && fields->function == 0 && fields->rs1 == RV32_SP)
        instruction->stack_delta = (int32_t)fields->immediate;
    else if (computed && (fields->rs1 == RV32_SP || fields->rs2 == RV32_SP))
        instruction->stack = STACK_ADJUSTED;
    else
        instruction->stack = computed ? STACK_COPIED : STACK_LOADED;
    instruction->sets_upper_sp = fields->opcode == RV32_LUI || fields->opcode == RV32_AUIPC;
}

static struct instruction rv32_decode(const uint8_t *code, uint32_t address)
{
    struct rv32_fields fields = rv32_fields(code);
    struct instruction instruction = {.size = fields.size};
    decode_flow(&instruction, &fields);
    if (flow_is_direct(instruction.flow))
        instruction.target = address + fields.immediate;
    bool converts_to_sp =
        fields.opcode == RV32_OP_FP && rv32_operands(code, address).writes == isa_set_of(RV32_SP);
    if (fields.rd == RV32_SP || converts_to_sp)
        decode_write_to_sp(&instruction, &fields);
    return instruction;
}

const struct isa isa_rv32 = {"rv32", RV32_SP, rv32_decode, rv32_operands};
