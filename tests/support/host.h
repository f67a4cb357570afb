/*
 * A plain Unicorn host for firmware from emuprof_firmware, Thumb or RV32: memory and semihosting,
 * but no interrupts. The system registers are ordinary memory. A host must not move once open.
 */
#ifndef EMUPROF_TESTS_HOST_H
#define EMUPROF_TESTS_HOST_H

#include <emuprof.h>

#include "support/elf_file.h"

enum host_state {
    HOST_RUNNING,
    HOST_EXITED,     /* with success */
    HOST_FAILED,     /* exited with a failure */
    HOST_BREAKPOINT, /* one that is no semihosting call */
    HOST_FAULTED     /* see `error` and `interrupt` */
};

struct host {
    uc_engine *uc;
    emuprof *prof; /* NULL until host_profile */
    const char *path;
    struct elf_file file;

    enum host_state state;
    uc_err error;
    uint32_t interrupt;
    char *console; /* what the firmware has printed; never NULL */
    size_t console_size;
    FILE *console_stream;
    size_t features_read;

    /* Sees each interrupt that is no breakpoint. Giving false, or being NULL, makes it a fault. */
    bool (*on_interrupt)(struct host *host, uint32_t number);
    void *user;

    /* NULL for Unicorn's own calls. */
    uc_err (*emu_start)(emuprof *prof, uint64_t begin, uint64_t until, uint64_t timeout,
                        size_t count);
    uc_err (*set_pc)(emuprof *prof, uint64_t pc);
    void (*close)(emuprof *prof);
};

/* Loads the firmware and stands at its reset. `path` is not copied. */
void host_open(struct host *host, const char *path);

/* Also closes the profiler. */
void host_close(struct host *host);

/*
 * Opens the profiler: in full mode, quiet and with no files, but for what `options` (which may be
 * NULL) sets. A `wrapped` host runs through emuprof_emu_start and emuprof_set_pc.
 */
void host_profile(struct host *host, const emuprof_options *options, bool wrapped);

/* One start with this `count`, 0 for no limit. Gives whether the firmware has more to run. */
bool host_step(struct host *host, size_t count);

/* Steps until the firmware ends, which it must do with success. */
void host_run(struct host *host, size_t count);

uint32_t host_register(const struct host *host, int id);
void host_set_register(struct host *host, int id, uint32_t value);
uint32_t host_pc(const struct host *host);
void host_set_pc(struct host *host, uint32_t address);
uint32_t host_word(const struct host *host, uint32_t address);
void host_set_word(struct host *host, uint32_t address, uint32_t value);
uint32_t host_symbol(const struct host *host, const char *name);

/* A checksum of the registers and all memory. */
uint32_t host_digest(const struct host *host);

/* Carries out a semihosting call and gives its result. */
uint32_t host_semihost(struct host *host, uint32_t operation, uint32_t argument);

#endif
