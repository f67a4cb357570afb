/* A kernel's own name for its running thread, read from the guest's memory. */
#ifndef EMUPROF_CAPTURE_KERNEL_NAMES_H
#define EMUPROF_CAPTURE_KERNEL_NAMES_H

#include <unicorn/unicorn.h>

#include "record/functions.h"

struct kernel_names {
    uc_engine *uc;
    const struct firmware *firmware;
    size_t images_searched;
    const struct kernel *kernel; /* NULL until one is found */
    uint32_t current;            /* the address of its pointer to the running thread */
    uint32_t name_offset;
};

/* A thread_namer for a struct kernel_names. */
char *kernel_names_current(void *user);

#endif
