#include "bench/baseline.h"

#include <stdlib.h>

#include "base/array.h"
#include "image/image.h"
#include "support/require.h"

enum {
    CHAIN_DEPTH = 64,
    FIRST_STRIDE = 256,
    SAMPLES = 16384
};

struct chain {
    uint32_t depth;
    uint32_t functions[CHAIN_DEPTH];
};

struct baseline {
    struct image *image;
    const struct image_range *ranges;
    size_t range_count;
    uint64_t *selfs;

    struct chain chain;
    uint64_t stride;
    uint64_t since_sample;
    size_t sample_count;
    struct chain samples[SAMPLES];
};

struct baseline *baseline_open(const char *path)
{
    struct baseline *baseline = calloc(1, sizeof *baseline);
    require(baseline, "out of memory");
    struct error error;
    baseline->image = image_open(path, NULL, 0, 0, &error);
    require(baseline->image, "%s", error.message);
    const struct image_contents *contents = image_contents(baseline->image);
    baseline->ranges = contents->ranges;
    baseline->range_count = contents->range_count;
    baseline->selfs = array_new(contents->function_count, sizeof *baseline->selfs);
    require(baseline->selfs, "out of memory");
    baseline->stride = FIRST_STRIDE;
    return baseline;
}

void baseline_close(struct baseline *baseline)
{
    image_close(baseline->image);
    free(baseline->selfs);
    free(baseline);
}

static const struct image_range *find_range(const struct baseline *baseline, uint64_t address)
{
    for (size_t low = 0, high = baseline->range_count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct image_range *range = &baseline->ranges[middle];
        if (address < range->start)
            high = middle;
        else if (address - range->start >= range->size)
            low = middle + 1;
        else
            return range;
    }
    return NULL;
}

/* Pops to the function if the chain has it, and otherwise pushes it. */
static void follow(struct chain *chain, uint32_t function)
{
    for (uint32_t depth = chain->depth; depth > 0; depth--) {
        if (chain->functions[depth - 1] == function) {
            chain->depth = depth;
            return;
        }
    }
    if (chain->depth < CHAIN_DEPTH)
        chain->functions[chain->depth++] = function;
}

static void sample(struct baseline *baseline)
{
    if (baseline->sample_count == SAMPLES) {
        baseline->sample_count /= 2;
        baseline->stride *= 2;
        for (size_t i = 1; i < baseline->sample_count; i++)
            baseline->samples[i] = baseline->samples[2 * i];
    }
    baseline->samples[baseline->sample_count++] = baseline->chain;
}

void baseline_on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc, (void)size;
    struct baseline *baseline = user;
    const struct image_range *range = find_range(baseline, address);
    if (range) {
        baseline->selfs[range->function]++;
        follow(&baseline->chain, range->function);
    }
    if (++baseline->since_sample >= baseline->stride) {
        baseline->since_sample = 0;
        sample(baseline);
    }
}
