/* Letting a guest's stores take Unicorn's fast path. fast_stores.c has the model. */
#ifndef EMUPROF_CAPTURE_FAST_STORES_H
#define EMUPROF_CAPTURE_FAST_STORES_H

#include "capture/core.h"

struct fast_stores;

/*
 * Between runs, on an engine that has a virtual TLB and holds no translated code. Gives NULL, with
 * the engine as it was, if this core does not allow it, or without memory.
 */
struct fast_stores *fast_stores_start(uc_engine *uc, const struct core *core);

/* Between runs. `fast` may be NULL. */
void fast_stores_stop(struct fast_stores *fast);

/* False for NULL, and once the guest has done something that needs Unicorn's own TLB. */
bool fast_stores_are_on(const struct fast_stores *fast);

/* Makes each page's next access ask again, and so meet any memory hook that is new. */
void fast_stores_refresh(struct fast_stores *fast);

/* A run has ended with this error. `fast` may be NULL. */
void fast_stores_after_error(struct fast_stores *fast, uc_err error);

/* The first address in [first, last] that may hold translated code, or else one above `last`. */
uint64_t fast_stores_first_code(const struct fast_stores *fast, uint64_t first, uint64_t last);

/* Whether a fetch from this address would empty the TLB. */
bool fast_stores_fetch_flushes(const struct fast_stores *fast, uint64_t address);

#endif
