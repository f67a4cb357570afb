/* A stopped core's call chain, by libdw from the firmware's call frame information. */
#ifndef EMUPROF_TESTS_CHAINS_UNWINDER_H
#define EMUPROF_TESTS_CHAINS_UNWINDER_H

#include <elfutils/libdwfl.h>

#include "support/host.h"

enum {
    UNWINDER_MOST_FRAMES = 256
};

struct unwinder {
    const struct host *host;
    Dwfl *session;
    Dwfl_Module *module;
    uint32_t reset;
    uint32_t reset_size;

    /* The PC, then each return address. */
    uint32_t frames[UNWINDER_MOST_FRAMES];
    size_t frame_count;
};

/* An unwinder must not move once open. */
void unwinder_open(struct unwinder *unwinder, const struct host *host);
void unwinder_close(struct unwinder *unwinder);

/* Gives false if the information does not reach the reset handler, as from some assembly. */
bool unwinder_walk(struct unwinder *unwinder);

/* An address in a frame's function, which a return address need not be. */
uint32_t unwinder_inside(const struct unwinder *unwinder, size_t frame);

/* The name and the start of the function that a frame is in. */
const char *unwinder_function(const struct unwinder *unwinder, size_t frame, uint32_t *start);

#endif
