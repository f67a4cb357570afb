/* The benchmark, which docs/performance.md describes. */
#ifndef EMUPROF_TESTS_BENCH_H
#define EMUPROF_TESTS_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct settings {
    unsigned repeats;
    double scale;        /* of every run's length */
    const char *columns; /* a comma-separated choice, or NULL for all */
    char **words;        /* tables and workloads; where none of a kind is named, all are meant */
    size_t word_count;
};

struct workload {
    const char *name;
    const char *firmware;
    uint32_t rounds;      /* about a fifth of a second of bare emulation */
    const char *frame;    /* a function that the workload enters now and then */
    uint32_t tick_period; /* 0 for no SysTick */
};

enum variant {
    VARIANT_BARE,
    VARIANT_BLOCK_HOOK,
    VARIANT_CODE_HOOK,
    VARIANT_BASELINE,
    VARIANT_EMUPROF,
    VARIANT_EMUPROF_CODE,
    VARIANT_WALL,
    VARIANT_FRAMES,
    VARIANT_RUN, /* the whole `emuprof run` command */
    VARIANT_COUNT
};

struct measurement {
    double open; /* CPU seconds */
    double run;
    double write;
    uint64_t instructions; /* 0 if the variant does not count them */
    char console[16];
};

/* main.c */
bool table_is_chosen(const struct settings *settings, const char *table);
bool workload_is_chosen(const struct settings *settings, const char *workload);

/* measure.c: one run in slices of `count`. With `write`, emuprof then writes all its outputs. */
struct measurement measure(const struct workload *workload, double scale, enum variant variant,
                           size_t count, bool write);

/* Each prints those of its tables that are chosen. */
void overhead_tables(const struct settings *settings);
void footprint_tables(const struct settings *settings);
void command_tables(const struct settings *settings);

#endif
