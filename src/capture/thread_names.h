/* A kernel's own name for its running thread, read from the guest's memory. */
#ifndef EMUPROF_CAPTURE_THREAD_NAMES_H
#define EMUPROF_CAPTURE_THREAD_NAMES_H

#include <unicorn/unicorn.h>

#include "record/functions.h"

struct kernel_names {
    uc_engine *uc;
    const struct firmware *firmware;
    size_t images_searched;
    const struct kernel *kernel; /* NULL until one is found */
    struct image_member current; /* its pointer to each core's running thread, by address */
    uint32_t name_offset;
    uint32_t stack_offset; /* for several cores: where a thread has its stack's start, */
    bool is_saved_sp;      /* or else its saved SP */
};

/* A thread_namer for a struct kernel_names. */
char *kernel_names_current(void *user, uint32_t sp);

#endif
