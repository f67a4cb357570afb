/* The ways in which a host can hold the profiler. All must give the same profile. */
#ifndef EMUPROF_TESTS_WAY_H
#define EMUPROF_TESTS_WAY_H

#include "support/host.h"

struct way {
    const char *name;
    const char *capture;
    bool wrapped;     /* it uses emuprof_emu_start and emuprof_set_pc */
    bool hooks_first; /* its hooks are added before the profiler's */
    bool feeds;
    bool forgets; /* it wraps its runs, and yet writes PC itself */
};

enum {
    WAY_COUNT = 9
};

extern const struct way ways[WAY_COUNT];

/* Opens the profiler, and calls `add_hooks` before or after. It and `options` may be NULL. */
void way_attach(const struct way *way, struct host *host, const emuprof_options *options,
                void (*add_hooks)(struct host *host));

/* The callback is given the host. */
#define HOOK(host, type, callback, first, last)                                                    \
    way_add_hook(host, type, (void (*)(void))(callback), first, last)
void way_add_hook(struct host *host, int type, void (*callback)(void), uint32_t first,
                  uint32_t last);

#endif
