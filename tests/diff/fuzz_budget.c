/* Any bytes as a budget: they are refused with a reason, or else applied to two profiles. */
#include "diff/comparison.h"
#include "fuzz/fuzz.h"

#define SKETCH                                                                                     \
    "[boot];main;crc 100 calls=3\n[boot];main;init@/src/uart.c 7\n[IRQ 12];isr;crc 9\n"            \
    "[worker#2];ui::draw(int) 40\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct budget budget;
    struct error error = {""};
    if (!budget_parse(&budget, (const char *)data, size, "b", &error)) {
        require(strncmp(error.message, "b:", 2) == 0, "the error does not name the file");
        budget_free(&budget);
        return 0;
    }
    for (size_t i = 0; i < budget.count; i++) {
        struct limit limit = budget.rules[i].limit;
        struct limit again;
        require(limit_parse(&again, limit_text(limit).text, &error) && again.kind == limit.kind &&
                    again.amount == limit.amount,
                "%s does not read back", limit_text(limit).text);
    }

    struct comparison *comparison = comparison_new(SKETCH, SKETCH "[boot];main;crc 1");
    sketch_frames(comparison->base, (uint64_t[]){10, 20}, 2);
    sketch_frames(comparison->new, (uint64_t[]){10, 21}, 2);
    comparison->options.budget = budget;
    comparison_judge(comparison, NULL);
    comparison_free(comparison);
    return 0;
}
