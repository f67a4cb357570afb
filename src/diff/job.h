/* One use of `emuprof diff`: two profiles or two folders compared, and the result written. */
#ifndef EMUPROF_DIFF_JOB_H
#define EMUPROF_DIFF_JOB_H

#include "diff/json.h"

enum diff_format {
    DIFF_TEXT,
    DIFF_MARKDOWN,
    DIFF_JSON,
    DIFF_HTML
};

/* Zero it and set the first group. */
struct diff_job {
    const char *path[SIDES];
    const char *output; /* a file that no input may be, or NULL */
    enum diff_format format;
    struct diff_options options;
    size_t rows;

    bool several;
    struct findings *findings;
    size_t count;
    json_t *json;
    struct diff diff; /* the last comparison */
    char *strings[SIDES + 1];
};

/* Gives false if there is no result to write. Profiles that cannot be compared are a result. */
bool diff_job_run(struct diff_job *job, struct error *error);

/* An output_writer. */
bool diff_job_write(const void *subject, FILE *out, struct error *error);

void diff_job_free(struct diff_job *job);

#endif
