/*
 * Makes Unicorn return at the stop address. Its exits stop exactly, in mid-block and in an IT
 * block, and there can be several, so the host's own `until` or exits go on working.
 */
#ifndef EMUPROF_CAPTURE_STOP_EXIT_H
#define EMUPROF_CAPTURE_STOP_EXIT_H

#include "capture/core.h"

/* What it takes to put the engine's exits back as they were. */
struct stop_exit {
    uint64_t *exits; /* NULL while it is not set */
    size_t count;
    bool had_exits;
    bool are_hosts; /* they stand in for `until` */
};

/* Whether the engine has exits of its own enabled, and how many. */
bool stop_exit_engine_has_any(uc_engine *uc, size_t *count);

/* `outer` is that of the run which this one is nested in, or NULL. False without memory. */
bool stop_exit_set(struct stop_exit *stop_exit, uc_engine *uc, uint32_t address, uint64_t until,
                   const struct stop_exit *outer);
void stop_exit_clear(struct stop_exit *stop_exit, uc_engine *uc);

#endif
