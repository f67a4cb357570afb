/* Two engines in one process. */
#include <pthread.h>

#include "host/scene.h"

enum {
    PASSES = 20000
};

static void *run_core(void *host)
{
    while (host_step(host, 1000))
        continue;
    return NULL;
}

static void run_side_by_side(struct host *first, struct host *second)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_core, second), 0);
    run_core(first);
    pthread_join(thread, NULL);
}

static struct host *open_loop(struct scene *scene, const struct way *way, const char *function,
                              const emuprof_options *options)
{
    struct host *host = scene_open(scene, way, function, options, NULL);
    host_set_register(host, UC_ARM_REG_R4, PASSES);
    return host;
}

static void expect_both_cores(const char *path)
{
    struct outcome outcome = outcome_of_file(path);
    const struct profile *profile = &outcome.profile;
    assert_int_equal(profile->core_count, 2);
    assert_string_equal(profile->cores[1].name, "m33");
    assert_int_equal(profile->context_count, 2);
    assert_int_equal(profile->contexts[1].core, 1);
    assert_int_equal(outcome_self(&outcome, "loop"), 2 + 3 * PASSES);
    assert_int_equal(outcome_self(&outcome, "leaf"), 3 * PASSES);
    assert_int_equal(outcome_self(&outcome, "tight_loop"), 2 + 2 * PASSES);
    assert_int_equal(outcome.doubts, 0);
    outcome_free(&outcome);
}

static void joined_cores_share_a_profile_whichever_closes_first(void **way)
{
    void *folder;
    assert_int_equal(scratch_enter(&folder), 0);
    for (int closed = 0; closed < 2; closed++) {
        struct scene scenes[2];
        struct host *hosts[2];
        hosts[0] = open_loop(&scenes[0], *way, "loop", &(emuprof_options){.data_path = "p.json"});
        hosts[1] = open_loop(&scenes[1], *way, "tight_loop",
                             &(emuprof_options){.join = hosts[0]->prof, .core = "m33"});
        run_side_by_side(hosts[0], hosts[1]);
        host_close(hosts[closed]);
        assert_int_equal(emuprof_report(hosts[!closed]->prof), 0);
        host_close(hosts[!closed]);
        expect_both_cores("p.json");
        remove("p.json");
    }
    scratch_leave(&folder);
}

static void *report(void *host)
{
    return emuprof_report(((struct host *)host)->prof) == 0 ? host : NULL;
}

static uint64_t total_in(const char *path)
{
    struct outcome outcome = outcome_of_file(path);
    uint64_t total = outcome.total;
    outcome_free(&outcome);
    return total;
}

/* Both report at the same moment, twice, over the file of an earlier run. */
static void unjoined_cores_keep_their_files_apart(void **way)
{
    void *folder;
    assert_int_equal(scratch_enter(&folder), 0);
    file_write_text("p.emuprof.json", "an earlier run");
    struct scene scenes[2];
    emuprof_options options = {.data_path = "p.emuprof.json", .html_path = "p.html"};
    struct host *first = open_loop(&scenes[0], *way, "loop", &options);
    struct host *second = open_loop(&scenes[1], *way, "tight_loop", &options);
    run_side_by_side(first, second);
    for (int round = 0; round < 2; round++) {
        pthread_t thread;
        void *reported;
        assert_int_equal(pthread_create(&thread, NULL, report, second), 0);
        assert_non_null(report(first));
        pthread_join(thread, &reported);
        assert_non_null(reported);
        assert_int_equal(total_in("p.emuprof.json") + total_in("p-2.emuprof.json"), 4 + 8 * PASSES);
    }
    assert_true(file_exists("p.html") && file_exists("p-2.html") && !file_exists("p-3.html"));
    host_close(first);
    host_close(second);
    scratch_leave(&folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_cores_share_a_profile_whichever_closes_first),
        cmocka_unit_test(unjoined_cores_keep_their_files_apart),
    };
    return RUN_IN_EVERY_WAY(tests);
}
