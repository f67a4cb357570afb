/* Making Unicorn forget translated code. Ranges are [first, last], and `fast` may be NULL. */
#ifndef EMUPROF_CAPTURE_TRANSLATIONS_H
#define EMUPROF_CAPTURE_TRANSLATIONS_H

#include "capture/fast_stores.h"

/* For a caller that is in no memory hook or device callback. */
void translations_drop(uc_engine *uc, const struct fast_stores *fast, uint64_t first,
                       uint64_t last);

/*
 * For a caller that may be in the middle of a guest's load or store. It may drop more than it is
 * asked to. Gives false, having dropped nothing, if there is no safe way until the run has ended.
 * `core` may be NULL for an engine that cannot be profiled.
 */
bool translations_drop_in_hook(uc_engine *uc, const struct fast_stores *fast,
                               const struct core *core, bool has_exact_pc, uint64_t first,
                               uint64_t last);

#endif
