/* The usual way to profile under Unicorn: look up every instruction's function in a code hook. */
#ifndef EMUPROF_TESTS_BENCH_BASELINE_H
#define EMUPROF_TESTS_BENCH_BASELINE_H

#include <unicorn/unicorn.h>

struct baseline;

struct baseline *baseline_open(const char *path);
void baseline_close(struct baseline *baseline);

/* A UC_HOOK_CODE callback, whose user data is the baseline. */
void baseline_on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *user);

#endif
