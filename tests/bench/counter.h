/* The least that an exact count can do: find each block, and add. It knows nothing of calls. */
#ifndef EMUPROF_TESTS_BENCH_COUNTER_H
#define EMUPROF_TESTS_BENCH_COUNTER_H

#include <unicorn/unicorn.h>

struct counter;

/* Free it with free. */
struct counter *counter_new(void);

/* A UC_HOOK_BLOCK callback, whose user data is the counter. */
void counter_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *user);

#endif
