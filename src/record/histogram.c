#include "record/histogram.h"

static size_t bucket_of(uint64_t value)
{
    int dropped = 63 - __builtin_clzll(value | 1) - HISTOGRAM_PRECISION;
    return dropped <= 0 ? value : ((size_t)dropped << HISTOGRAM_PRECISION) + (value >> dropped);
}

static uint64_t middle_of(size_t bucket)
{
    size_t dropped = bucket >> HISTOGRAM_PRECISION;
    if (dropped-- <= 1)
        return bucket;
    return (2 * (bucket - (dropped << HISTOGRAM_PRECISION)) + 1) << (dropped - 1);
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    if (!histogram->count++ || value < histogram->least)
        histogram->least = value;
    if (value > histogram->most)
        histogram->most = value;
    histogram->sum += value;
    histogram->buckets[bucket_of(value)]++;
}

struct profile_spread histogram_spread(const struct histogram *histogram)
{
    struct profile_spread spread = {
        .sum = histogram->sum, .least = histogram->least, .most = histogram->most};
    uint64_t count = histogram->count;
    uint64_t slowest = count / 100;
    slowest += !slowest;
    uint64_t seen = 0;
    for (size_t bucket = bucket_of(histogram->most); seen <= count / 2 && seen < count; bucket--) {
        uint64_t times = histogram->buckets[bucket];
        uint64_t value = middle_of(bucket);
        value = value > spread.most ? spread.most : value;
        spread.median = value < spread.least ? spread.least : value;
        if (seen <= count / 100)
            spread.percentile_99 = spread.median;
        if (seen < slowest)
            spread.slowest_mean +=
                spread.median * (times < slowest - seen ? times : slowest - seen);
        seen += times;
    }
    spread.slowest_mean /= slowest;
    return spread;
}
