/* A comparison for scripts, as docs/ci.md describes it. */
#ifndef EMUPROF_DIFF_JSON_H
#define EMUPROF_DIFF_JSON_H

#include <jansson.h>

#include "diff/findings.h"

/* Both give NULL without memory. The second takes an array of what the first gave. */
json_t *diff_json(const struct diff *diff, const struct findings *findings, bool inlines);
json_t *diff_json_several(json_t *results, enum gate_verdict verdict);

#endif
