/* The registers and memory that Thumb instructions use. What is not listed here is not pure. */
#include "isa/bits.h"
#include "isa/thumb.h"

/* PC reads as a constant, and as a destination it only marks a comparison. */
static uint32_t set_of(uint32_t number)
{
    return number >= THUMB_PC ? 0 : 1U << number;
}

static struct operands computes(uint32_t writes, uint32_t reads)
{
    return (struct operands){.pure = true, .reads = reads, .writes = writes};
}

static struct operands transfers(bool loads, uint32_t target, uint32_t bytes, uint32_t base,
                                 uint32_t offset)
{
    return (struct operands){.pure = loads,
                             .reads = set_of(base),
                             .writes = loads ? set_of(target) : 0,
                             .bytes = (uint8_t)bytes,
                             .stores = !loads,
                             .base = base == THUMB_PC ? ISA_NO_REGISTER : (uint8_t)base,
                             .index = ISA_NO_REGISTER,
                             .offset = (int32_t)offset};
}

static struct operands indexed(struct operands operands, uint32_t index, uint32_t shift)
{
    operands.reads |= set_of(index);
    operands.index = (uint8_t)index;
    operands.shift = (uint8_t)shift;
    return operands;
}

static struct operands impure(struct operands operands)
{
    operands.pure = false;
    return operands;
}

static struct operands transfers_many(bool loads, uint32_t words, uint32_t base, bool below)
{
    return impure(transfers(loads, THUMB_PC, words * 4, base, below ? -words * 4 : 0));
}

static uint32_t list_length(uint32_t register_list)
{
    return (uint32_t)__builtin_popcount(register_list);
}

static struct operands narrow_arithmetic(uint32_t half)
{
    uint32_t first = set_of(bits(half, 2, 0));
    uint32_t second = set_of(bits(half, 5, 3));
    if (half < 0x2000) {
        bool three_registers = (half & 0xfc00) == 0x1800;
        return computes(first, second | (three_registers ? set_of(bits(half, 8, 6)) : 0));
    }
    if (half < 0x4000) { /* MOV, CMP, ADD, SUB with an immediate */
        uint32_t target = set_of(bits(half, 10, 8));
        return computes(bits(half, 12, 11) == 1 ? 0 : target, bit(half, 12) ? target : 0);
    }
    if (half < 0x4400) {
        uint32_t operation = bits(half, 9, 6);
        bool compares = operation == 8 || operation == 10 || operation == 11;
        bool unary = operation == 9 || operation == 15;
        return computes(compares ? 0 : first, second | (unary ? 0 : first));
    }
    uint32_t target = set_of(bit(half, 7) << 3 | bits(half, 2, 0));
    return computes(bit(half, 8) ? 0 : target,
                    set_of(bits(half, 6, 3)) | (bit(half, 9) ? 0 : target));
}

static struct operands narrow_miscellaneous(uint32_t half)
{
    if ((half & 0xf600) == 0xb400) /* PUSH, POP */
        return transfers_many(bit(half, 11), list_length(bits(half, 8, 0)), THUMB_SP,
                              !bit(half, 11));
    if ((half & 0xf700) == 0xb200) /* extend, reverse */
        return computes(set_of(bits(half, 2, 0)), set_of(bits(half, 5, 3)));
    bool no_data = (half & 0xf500) == 0xb100 || (half & 0xffe0) == 0xb660 || half >= 0xbf00;
    return (struct operands){.pure = no_data};
}

static struct operands narrow(uint32_t half, uint32_t literals)
{
    static const uint8_t indexed_bytes[] = {4, 2, 1, 1, 4, 2, 1, 2};
    uint32_t target = bits(half, 2, 0);
    uint32_t base = bits(half, 5, 3);
    uint32_t upper = bits(half, 10, 8);
    bool loads = bit(half, 11);

    if (half < 0x4800)
        return narrow_arithmetic(half);
    if (half < 0x5000)
        return transfers(true, upper, 4, THUMB_PC, literals + bits(half, 7, 0) * 4);
    if (half < 0x6000) {
        uint32_t operation = bits(half, 11, 9);
        return indexed(transfers(operation >= 3, target, indexed_bytes[operation], base, 0),
                       bits(half, 8, 6), 0);
    }
    if (half < 0x9000) {
        uint32_t bytes = half >= 0x8000 ? 2 : 4 - 3 * bit(half, 12);
        return transfers(loads, target, bytes, base, bits(half, 10, 6) * bytes);
    }
    if (half < 0xa000)
        return transfers(loads, upper, 4, THUMB_SP, bits(half, 7, 0) * 4);
    if (half < 0xb000) /* ADR, ADD from SP */
        return computes(set_of(upper), 0);
    if (half < 0xc000)
        return narrow_miscellaneous(half);
    if (half < 0xd000)
        return transfers_many(loads, list_length(bits(half, 7, 0)), upper, false);
    return computes(0, 0);
}

static uint32_t signed_offset(uint32_t up, uint32_t amount)
{
    return up ? amount : -amount;
}

static struct operands wide_single(uint32_t high, uint32_t low, uint32_t literals)
{
    bool loads = bit(high, 4);
    uint32_t target = bits(low, 15, 12);
    uint32_t bytes = 1U << bits(high, 6, 5);
    uint32_t base = bits(high, 3, 0);

    if (target == THUMB_PC && bytes < 4) /* a preload hint */
        return computes(0, 0);
    if (base == THUMB_PC)
        return transfers(loads, target, bytes, base,
                         literals + signed_offset(bit(high, 7), bits(low, 11, 0)));
    if (bit(high, 7))
        return transfers(loads, target, bytes, base, bits(low, 11, 0));
    if (!bit(low, 11))
        return indexed(transfers(loads, target, bytes, base, 0), bits(low, 3, 0), bits(low, 5, 4));
    uint32_t offset = bit(low, 10) ? signed_offset(bit(low, 9), bits(low, 7, 0)) : 0;
    struct operands operands = transfers(loads, target, bytes, base, offset);
    return bit(low, 8) ? impure(operands) : operands;
}

/* LDRD, STRD, VLDR and VSTR share their addressing. */
static struct operands wide_scaled(uint32_t high, uint32_t low, uint32_t bytes, uint32_t literals)
{
    uint32_t base = bits(high, 3, 0);
    uint32_t offset = bit(high, 8) ? signed_offset(bit(high, 7), bits(low, 7, 0) * 4) : 0;
    return transfers(bit(high, 4), bits(low, 15, 12), bytes, base,
                     offset + (base == THUMB_PC ? literals : 0));
}

static struct operands wide_multiple_or_dual(uint32_t high, uint32_t low, uint32_t literals)
{
    bool loads = bit(high, 4);
    uint32_t base = bits(high, 3, 0);
    if (!bit(high, 6))
        return transfers_many(loads, list_length(low), base, bit(high, 8));
    if (bit(high, 8) || bit(high, 5)) {
        struct operands operands = wide_scaled(high, low, 8, literals);
        operands.writes |= set_of(bits(low, 11, 8));
        return bit(high, 5) ? impure(operands) : operands;
    }
    if (!bit(high, 7)) /* LDREX, STREX */
        return transfers(loads, bits(low, 15, 12), 4, base, bits(low, 7, 0) * 4);
    if (loads && bits(low, 7, 5) == 0) { /* TBB, TBH */
        uint32_t table = base == THUMB_PC ? literals : 0;
        return indexed(transfers(true, THUMB_PC, 1, base, table), bits(low, 3, 0), bit(low, 4));
    }
    return transfers(loads, bits(low, 15, 12), 1U << bits(low, 5, 4), base, 0);
}

static struct operands wide_floating_transfer(uint32_t high, uint32_t low, uint32_t literals)
{
    if (bits(low, 11, 9) != 5 || bits(high, 8, 7) == 0)
        return (struct operands){0};
    if (bit(high, 8) && !bit(high, 5))
        return impure(wide_scaled(high, low, bit(low, 8) ? 8 : 4, literals));
    return transfers_many(bit(high, 4), bits(low, 5, 0), bits(high, 3, 0), bit(high, 8));
}

static struct operands wide(uint32_t high, uint32_t low, uint32_t literals)
{
    uint32_t target = set_of(bits(low, 11, 8));
    uint32_t first = set_of(bits(high, 3, 0));

    if ((high & 0xfe00) == 0xe800)
        return wide_multiple_or_dual(high, low, literals);
    if ((high & 0xfe00) == 0xf800)
        return wide_single(high, low, literals);
    if ((high & 0xfe00) == 0xec00)
        return wide_floating_transfer(high, low, literals);
    if ((high & 0xfe00) == 0xea00 || (high & 0xff00) == 0xfa00)
        return computes(target, first | set_of(bits(low, 3, 0)));
    if ((high & 0xf800) != 0xf000)
        return (struct operands){0};
    if (bit(low, 15)) { /* branches, hints, barriers, MSR and MRS; loop forms count in LR */
        bool counts_loop = bits(low, 14, 12) == 4 || bits(low, 14, 12) == 6;
        return counts_loop ? (struct operands){0} : computes(high == 0xf3ef ? target : 0, 0);
    }
    if ((high & 0xfb70) == 0xf240) /* MOVW, MOVT */
        return computes(target, bit(high, 7) ? target : 0);
    return computes(target, first | ((high & 0xfff0) == 0xf360 ? target : 0)); /* BFI keeps bits */
}

struct operands thumb_operands(const uint8_t *code, uint32_t address)
{
    uint32_t first = little_half(code);
    uint32_t literals = (address + 4) & ~3U;
    return thumb_is_wide(first) ? wide(first, little_half(code + 2), literals)
                                : narrow(first, literals);
}
