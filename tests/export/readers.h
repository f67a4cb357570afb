/* The programs that read our exports. Each reads the file "export", and gives text from malloc. */
#ifndef EMUPROF_TESTS_EXPORT_READERS_H
#define EMUPROF_TESTS_EXPORT_READERS_H

#include "support/support.h"

enum {
    PPROF_SELF = 0,
    PPROF_TOTAL = 3
};

void export_as(const char *profile, const char *format);

char *callgrind_annotate(const char *option);
char *pprof_top(const char *sample_type, const char *granularity);
char *speedscope_chains(void);

/* The number in that column of the line which ends with a space and `name`. */
uint64_t figure_before(const char *table, const char *name, unsigned column);

#endif
