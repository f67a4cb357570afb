/* The `check` capture: both captures at once, compared at the start of every block. */
#ifndef EMUPROF_CAPTURE_CHECK_H
#define EMUPROF_CAPTURE_CHECK_H

#include "capture/capture.h"

void check_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *user);
void check_on_code(uc_engine *uc, uint64_t address, uint32_t size, void *user);

/* Only the first follower stops a run. The second takes back the block that it had begun. */
void check_after_run(struct capture *capture);

/* Both followers are at rest. */
void check_at_rest(struct capture *capture);

#endif
