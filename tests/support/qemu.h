/* The independent oracle: QEMU's single-step trace, at about 0.5M instructions a second. */
#ifndef EMUPROF_TESTS_QEMU_H
#define EMUPROF_TESTS_QEMU_H

#include <stddef.h>
#include <stdint.h>

struct qemu_count {
    uint32_t address;
    uint64_t count;
};

struct qemu_trace {
    struct qemu_count *counts; /* sorted by address */
    size_t address_count;
    uint64_t total;
    char *console;
};

/* Runs Thumb or RV32 firmware to its semihosting exit, which must be a success. */
struct qemu_trace qemu_trace(const char *path);
void qemu_trace_free(struct qemu_trace *trace);

#endif
