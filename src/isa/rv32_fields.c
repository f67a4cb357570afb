/* The encodings of RV32 and of its compressed instructions. */
#include "isa/bits.h"
#include "isa/rv32.h"

enum {
    WORD = 2, /* funct3 of a transfer */
    DOUBLEWORD = 3,
    SHIFT_LEFT = 1, /* and of arithmetic */
    NOT_AN_ADDITION = 7
};

static struct rv32_fields fields(uint32_t opcode, uint32_t function, uint32_t rd, uint32_t rs1,
                                 uint32_t rs2, uint32_t immediate)
{
    return (struct rv32_fields){.opcode = (uint8_t)opcode,
                                .function = (uint8_t)function,
                                .rd = (uint8_t)rd,
                                .rs1 = (uint8_t)rs1,
                                .rs2 = (uint8_t)rs2,
                                .immediate = immediate};
}

static struct rv32_fields moving(struct rv32_fields transfer, uint32_t data)
{
    transfer.data = (uint8_t)data;
    return transfer;
}

static struct rv32_fields full(uint32_t word)
{
    uint32_t opcode = bits(word, 6, 0);
    uint32_t function = bits(word, 14, 12);
    uint32_t rd = bits(word, 11, 7);
    uint32_t rs1 = bits(word, 19, 15);
    uint32_t rs2 = bits(word, 24, 20);
    uint32_t immediate = sign_extend(bits(word, 31, 20), 12);

    switch (opcode) {
    case RV32_LOAD:
        return moving(fields(opcode, function, rd, rs1, 0, immediate), rd);
    case RV32_OP_IMMEDIATE:
    case RV32_JALR:
        return fields(opcode, function, rd, rs1, 0, immediate);
    case RV32_SYSTEM: /* the immediate is a CSR's number, and the upper forms have no source */
        return fields(opcode, function, rd, bit(word, 14) ? 0 : rs1, 0, bits(word, 31, 20));
    case RV32_LOAD_FP:
        return moving(fields(opcode, function, 0, rs1, 0, immediate), rd);
    case RV32_STORE:
    case RV32_STORE_FP:
        return moving(fields(opcode, function, 0, rs1, 0, (immediate & ~31U) | rd), rs2);
    case RV32_OP:
        return fields(opcode, function, rd, rs1, rs2, bits(word, 31, 25));
    case RV32_ATOMIC: /* the immediate is funct5 */
        return fields(opcode, function, rd, rs1, rs2, bits(word, 31, 27));
    case RV32_LUI:
    case RV32_AUIPC:
        return fields(opcode, 0, rd, 0, 0, bits(word, 31, 12) << 12);
    case RV32_BRANCH:
        return fields(opcode, function, 0, rs1, rs2,
                      sign_extend(bit(word, 31) << 12 | bit(word, 7) << 11 |
                                      bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1,
                                  13));
    case RV32_JAL:
        return fields(opcode, 0, rd, 0, 0,
                      sign_extend(bit(word, 31) << 20 | bits(word, 19, 12) << 12 |
                                      bit(word, 20) << 11 | bits(word, 30, 21) << 1,
                                  21));
    default:
        return fields(opcode, function, 0, 0, 0, 0);
    }
}

/* The eight forms of quadrants 0 and 2 are laid out alike. */
static struct rv32_fields transfer(uint32_t form, uint32_t target, uint32_t base,
                                   uint32_t word_offset, uint32_t doubleword_offset)
{
    bool stores = bit(form, 2);
    bool doubleword = bits(form, 1, 0) == 1;
    uint32_t offset = doubleword ? doubleword_offset : word_offset;
    if (bit(form, 0))
        return moving(fields(stores ? RV32_STORE_FP : RV32_LOAD_FP, doubleword ? DOUBLEWORD : WORD,
                             0, base, 0, offset),
                      target);
    return moving(
        fields(stores ? RV32_STORE : RV32_LOAD, WORD, stores ? 0 : target, base, 0, offset),
        target);
}

static struct rv32_fields quadrant_0(uint32_t half, uint32_t form)
{
    uint32_t target = 8 + bits(half, 4, 2);
    uint32_t upper = bits(half, 12, 10) << 3;
    if (form == 4 || (form == 0 && bits(half, 12, 5) == 0))
        return fields(RV32_ILLEGAL, 0, 0, 0, 0, 0);
    if (form == 0) /* C.ADDI4SPN */
        return fields(RV32_OP_IMMEDIATE, 0, target, RV32_SP, 0,
                      bits(half, 10, 7) << 6 | bits(half, 12, 11) << 4 | bit(half, 5) << 3 |
                          bit(half, 6) << 2);
    return transfer(form, target, 8 + bits(half, 9, 7),
                    upper | bit(half, 6) << 2 | bit(half, 5) << 6, upper | bits(half, 6, 5) << 6);
}

static uint32_t jump_offset(uint32_t half)
{
    return sign_extend(bit(half, 12) << 11 | bit(half, 8) << 10 | bits(half, 10, 9) << 8 |
                           bit(half, 6) << 7 | bit(half, 7) << 6 | bit(half, 2) << 5 |
                           bit(half, 11) << 4 | bits(half, 5, 3) << 1,
                       12);
}

static struct rv32_fields quadrant_1(uint32_t half, uint32_t form)
{
    uint32_t rd = bits(half, 11, 7);
    uint32_t short_rd = 8 + bits(half, 9, 7);
    uint32_t immediate = sign_extend(bit(half, 12) << 5 | bits(half, 6, 2), 6);
    switch (form) {
    case 0: /* C.ADDI */
        return fields(RV32_OP_IMMEDIATE, 0, rd, rd, 0, immediate);
    case 1: /* C.JAL */
    case 5: /* C.J */
        return fields(RV32_JAL, 0, form == 1 ? RV32_RA : RV32_ZERO, 0, 0, jump_offset(half));
    case 2: /* C.LI */
        return fields(RV32_OP_IMMEDIATE, 0, rd, 0, 0, immediate);
    case 3: /* C.LUI, C.ADDI16SP */
        if (rd != RV32_SP)
            return fields(RV32_LUI, 0, rd, 0, 0, immediate << 12);
        return fields(RV32_OP_IMMEDIATE, 0, rd, rd, 0,
                      sign_extend(bit(half, 12) << 9 | bits(half, 4, 3) << 7 | bit(half, 5) << 6 |
                                      bit(half, 2) << 5 | bit(half, 6) << 4,
                                  10));
    case 4:
        return fields(RV32_OP, NOT_AN_ADDITION, short_rd, short_rd,
                      bits(half, 11, 10) == 3 ? 8 + bits(half, 4, 2) : 0, 0);
    default: /* C.BEQZ, C.BNEZ */
        return fields(RV32_BRANCH, 0, 0, short_rd, 0,
                      sign_extend(bit(half, 12) << 8 | bits(half, 6, 5) << 6 | bit(half, 2) << 5 |
                                      bits(half, 11, 10) << 3 | bits(half, 4, 3) << 1,
                                  9));
    }
}

static struct rv32_fields quadrant_2(uint32_t half, uint32_t form)
{
    uint32_t rd = bits(half, 11, 7);
    uint32_t rs2 = bits(half, 6, 2);
    if (form == 0) /* C.SLLI */
        return fields(RV32_OP_IMMEDIATE, SHIFT_LEFT, rd, rd, 0, bit(half, 12) << 5 | rs2);
    if (form < 4)
        return transfer(form, rd, RV32_SP,
                        bit(half, 12) << 5 | bits(half, 6, 4) << 2 | bits(half, 3, 2) << 6,
                        bit(half, 12) << 5 | bits(half, 6, 5) << 3 | bits(half, 4, 2) << 6);
    if (form > 4)
        return transfer(form, rs2, RV32_SP, bits(half, 12, 9) << 2 | bits(half, 8, 7) << 6,
                        bits(half, 12, 10) << 3 | bits(half, 9, 7) << 6);
    if (rs2) /* C.MV, C.ADD */
        return fields(RV32_OP, 0, rd, bit(half, 12) ? rd : 0, rs2, 0);
    if (rd) /* C.JR, C.JALR */
        return fields(RV32_JALR, 0, bit(half, 12) ? RV32_RA : RV32_ZERO, rd, 0, 0);
    return fields(bit(half, 12) ? RV32_SYSTEM : RV32_ILLEGAL, 0, 0, 0, 0, 1); /* C.EBREAK */
}

struct rv32_fields rv32_fields(const uint8_t *code)
{
    static struct rv32_fields (*const quadrants[])(uint32_t, uint32_t) = {quadrant_0, quadrant_1,
                                                                          quadrant_2};
    uint32_t half = little_half(code);
    bool compressed = bits(half, 1, 0) != 3;
    struct rv32_fields decoded = compressed ? quadrants[bits(half, 1, 0)](half, bits(half, 15, 13))
                                            : full(little_word(code));
    decoded.size = compressed ? 2 : 4;
    return decoded;
}
