/* The spread of any number of values, in fixed memory and to within 1%. A zeroed one is empty. */
#ifndef EMUPROF_RECORD_HISTOGRAM_H
#define EMUPROF_RECORD_HISTOGRAM_H

#include "profile/profile.h"

#define HISTOGRAM_PRECISION 7 /* leading bits that tell buckets apart */

struct histogram {
    uint64_t count;
    uint64_t sum;
    uint64_t least;
    uint64_t most;
    uint64_t buckets[(64 - HISTOGRAM_PRECISION + 1) << HISTOGRAM_PRECISION];
};

void histogram_add(struct histogram *histogram, uint64_t value);

/* Its sum, least and most are exact. */
struct profile_spread histogram_spread(const struct histogram *histogram);

#endif
