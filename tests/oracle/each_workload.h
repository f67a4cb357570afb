/* What the tests here share: a test for each firmware in WORKLOADS, and one way to run it. */
#ifndef EMUPROF_TESTS_ORACLE_EACH_WORKLOAD_H
#define EMUPROF_TESTS_ORACLE_EACH_WORKLOAD_H

#include "support/support.h"

struct outcome {
    uint32_t digest;       /* of the guest's last state */
    uint64_t instructions; /* as the host reads them */
    char console[16];
};

/* The test's state is the firmware's path. An argument picks tests by a pattern with `*`. */
int each_workload(CMUnitTestFunction test, int argc, char **argv);

/* Runs to the exit in slices of `count`, profiled if there are `options`. */
struct outcome run_workload(const char *path, const emuprof_options *options, bool wrapped,
                            size_t count);

#endif
