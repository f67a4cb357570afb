/* Any bytes as code: a description must be that of its two halves together, wherever it is cut. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "isa/block_shape.h"
#include "support/require.h"

static void describe(const struct isa *isa, const uint8_t *bytes, uint32_t size)
{
    uint32_t address = 0xffffff00U * (size % 2) + 2 * (size % 7);
    struct code code = {.isa = isa, .bytes = bytes, .address = address, .size = size};
    struct shape whole = shape_of(&code, 0, false);
    struct shape head = shape_of(&code, 0, true);
    require(whole.size >= size && whole.size < size + ISA_LONGEST_INSTRUCTION, "wrong size");
    if (head.size >= size)
        return;

    struct code rest = {.isa = isa,
                        .bytes = bytes + head.size,
                        .address = address + head.size,
                        .size = size - head.size};
    struct shape tail = shape_of(&rest, head.guards_left, false);
    require(head.count + tail.count == whole.count && tail.last == whole.last &&
                tail.guards_left == whole.guards_left && (head.masks | tail.masks) == whole.masks,
            "the halves are not the whole");
    require(whole.stack != STACK_BY_CONSTANT || tail.stack != STACK_BY_CONSTANT ||
                (uint32_t)head.before.delta + (uint32_t)tail.before.delta ==
                    (uint32_t)whole.before.delta,
            "the halves move SP by another amount");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *padded = calloc(size + ISA_LONGEST_INSTRUCTION, 1);
    require(padded, "out of memory");
    memcpy(padded, data, size);
    describe(&isa_thumb, padded, (uint32_t)size);
    describe(&isa_rv32, padded, (uint32_t)size);
    free(padded);
    return 0;
}
