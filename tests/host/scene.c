#include "host/scene.h"

#include <stdlib.h>

#include "base/text.h"

enum {
    MOST_RUNS = 100000
};

struct host *scene_load(struct scene *scene, const struct way *way, const char *function)
{
    *scene = (struct scene){.way = way};
    host_open(&scene->host, SCENES);
    host_set_pc(&scene->host, host_symbol(&scene->host, function));
    return &scene->host;
}

struct host *scene_open(struct scene *scene, const struct way *way, const char *function,
                        const emuprof_options *options, void (*add_hooks)(struct host *host))
{
    way_attach(way, scene_load(scene, way, function), options, add_hooks);
    return &scene->host;
}

uc_err scene_run(struct host *host, uint32_t until, size_t count)
{
    uint32_t begin = host_pc(host) | 1;
    return host->emu_start ? host->emu_start(host->prof, begin, until, 0, count)
                           : uc_emu_start(host->uc, begin, until, 0, count);
}

void scene_finish(struct host *host, size_t count)
{
    for (int runs = 0; runs < MOST_RUNS && host_step(host, count); runs++)
        continue;
    assert_int_equal(host->state, HOST_BREAKPOINT);
}

void scene_expect(struct host *host, const char *chains)
{
    struct outcome outcome = outcome_of(host->prof);
    bool exact = outcome_is_exactly(&outcome, chains);
    uint64_t total = outcome.total;
    outcome_free(&outcome);
    assert_true(exact);
    assert_int_equal(emuprof_instructions(host->prof), total);
}

void scene_conclude(struct host *host, const char *chains)
{
    scene_finish(host, 0);
    scene_expect(host, chains);
    host_close(host);
}

int scene_run_tests(const struct CMUnitTest *tests, size_t count)
{
    size_t total = count * WAY_COUNT;
    struct CMUnitTest *all = calloc(total, sizeof *all);
    for (size_t i = 0; i < total; i++) {
        const struct way *way = &ways[i % WAY_COUNT];
        all[i] = tests[i / WAY_COUNT];
        all[i].name = text_format("%s (%s)", all[i].name, way->name);
        all[i].initial_state = (void *)way;
    }
    int failures = _cmocka_run_group_tests("ways", all, total, NULL, NULL);
    for (size_t i = 0; i < total; i++)
        free((void *)all[i].name);
    free(all);
    return failures;
}
