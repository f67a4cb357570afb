/* What a fuzz target defines, and what it may want. */
#ifndef EMUPROF_TESTS_FUZZ_H
#define EMUPROF_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Gives 0. A broken rule is a crash or a failed `require`. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* For code that reads by path: a file that holds these bytes until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* A stream that drops what is written to it. */
FILE *fuzz_sink(void);

#endif
