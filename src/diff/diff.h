/* One comparison: what changed, and whether that passes. */
#ifndef EMUPROF_DIFF_DIFF_H
#define EMUPROF_DIFF_DIFF_H

#include "diff/changes.h"

/* From best to worst. */
enum verdict {
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_CANNOT /* the runs cannot be compared */
};

/* What a page needs of a comparison. */
struct diff_view {
    const char *name[SIDES]; /* of the two files */
    enum verdict verdict;
    const char *const *summary; /* plain sentences: the headline, broken limits, cause, doubts */
    size_t summary_count;
    const struct changes *changes;
};

#endif
