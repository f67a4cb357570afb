/* What the common RTOS kernels' symbols give away. */
#ifndef EMUPROF_RECORD_KERNEL_SYMBOLS_H
#define EMUPROF_RECORD_KERNEL_SYMBOLS_H

#include "record/functions.h"

/* A kernel's idle loop, or a function that the user's pattern matches. */
bool kernel_is_idle(const struct firmware *firmware, const struct image *image, const char *symbol);

/* Whether it is a kernel's idle task, whose loop waits even if it counts its passes. */
bool kernel_is_idle_task(const struct image *image, const char *symbol);

bool kernel_matches_idle_pattern(const struct firmware *firmware, const char *symbol);

bool kernel_starts_thread(const char *symbol);

#endif
