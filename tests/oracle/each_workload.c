#include "oracle/each_workload.h"

#include <limits.h>

#include "base/array.h"
#include "support/exceptions.h"

int each_workload(CMUnitTestFunction test, int argc, char **argv)
{
    static const char *const names[] = {WORKLOADS};
    static char paths[ARRAY_LENGTH(names)][PATH_MAX];
    struct CMUnitTest tests[ARRAY_LENGTH(names)];
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        snprintf(paths[i], sizeof paths[i], FIRMWARE("%s"), names[i]);
        tests[i] = (struct CMUnitTest){names[i], test, .initial_state = paths[i]};
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

struct outcome run_workload(const char *path, const emuprof_options *options, bool wrapped,
                            size_t count)
{
    struct host host;
    host_open(&host, path);
    host.on_interrupt = exceptions_serve;
    if (options)
        host_profile(&host, options, wrapped);
    host_run(&host, count);

    struct outcome outcome = {.digest = host_digest(&host)};
    snprintf(outcome.console, sizeof outcome.console, "%s", host.console);
    if (options) {
        outcome.instructions = emuprof_instructions(host.prof);
        emuprof_set_stop(host.prof, EMUPROF_STOP_EXIT, NULL);
        assert_int_equal(emuprof_report(host.prof), 0);
    }
    host_close(&host);
    return outcome;
}
