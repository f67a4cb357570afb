/* Runs one of the programs in firmware/scenes.S, and compares its profile with a count by hand. */
#ifndef EMUPROF_TESTS_SCENE_H
#define EMUPROF_TESTS_SCENE_H

#include "base/array.h"
#include "host/outcome.h"
#include "host/way.h"
#include "support/support.h"

#define SCENES FIRMWARE("host_scenes")

/* What Reset_Handler runs. */
#define BOOT_INSTRUCTIONS 22
#define BOOT_CHAINS                                                                                \
    "[boot];Reset_Handler 3 1\n"                                                                   \
    "[boot];Reset_Handler;outer 5 1\n"                                                             \
    "[boot];Reset_Handler;outer;inner 8 2\n"                                                       \
    "[boot];Reset_Handler;outer;inner;leaf 6 2\n"

/* Hooks are given the host, and may cast it to this. */
struct scene {
    struct host host;
    const struct way *way;
    uint32_t address; /* these two are for a test's own hooks */
    int times;
};

/* Stands at the function, with no profiler yet. */
struct host *scene_load(struct scene *scene, const struct way *way, const char *function);

/* Also attaches. `options` and `add_hooks` may be NULL. */
struct host *scene_open(struct scene *scene, const struct way *way, const char *function,
                        const emuprof_options *options, void (*add_hooks)(struct host *host));

/* One run, by the host's way. */
uc_err scene_run(struct host *host, uint32_t until, size_t count);

/* Runs to the breakpoint in slices of `count`, 0 for one go. */
void scene_finish(struct host *host, size_t count);

/* The profile is this, with no doubts. */
void scene_expect(struct host *host, const char *chains);

/* The two above, and then it closes the host. */
void scene_conclude(struct host *host, const char *chains);

/* Runs each test once for every way, which it gets as its state. */
#define RUN_IN_EVERY_WAY(tests) scene_run_tests(tests, ARRAY_LENGTH(tests))
int scene_run_tests(const struct CMUnitTest *tests, size_t count);

#endif
