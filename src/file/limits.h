/* The largest profile file that is read, and so the largest that is written. */
#ifndef EMUPROF_FILE_LIMITS_H
#define EMUPROF_FILE_LIMITS_H

enum {
    LIMIT_MB = 512,
    MOST_VALUES = 4 * 1024 * 1024, /* counted by the ',', '[' and '{' outside strings */
    MOST_ROWS = 16 * 1024 * 1024   /* in one table */
};

#endif
