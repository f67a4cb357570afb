/* Times reading a profile and each of its outputs, at three sizes. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "edit/baseline.h"
#include "export/exports.h"
#include "file/file.h"
#include "load/load.h"
#include "page/page.h"
#include "profile/specimen.h"
#include "speedscope/speedscope.h"
#include "support/require.h"
#include "tables/tables.h"

enum {
    ROUNDS = 3
};

static bool write_summary(const struct profile *profile, FILE *out, struct error *error)
{
    return report_text(profile, &(struct table_options){.by = BY_SUMMARY}, out, error);
}

static bool write_threads(const struct profile *profile, FILE *out, struct error *error)
{
    return report_text(profile, &(struct table_options){.by = BY_THREAD}, out, error);
}

static bool write_functions(const struct profile *profile, FILE *out, struct error *error)
{
    return report_text(profile, &(struct table_options){.by = BY_FUNCTION}, out, error);
}

static bool write_csv(const struct profile *profile, FILE *out, struct error *error)
{
    return report_csv(profile, &(struct table_options){.by = BY_FUNCTION}, out, error);
}

static const struct job {
    const char *name;
    bool (*write)(const struct profile *, FILE *, struct error *);
    bool reads; /* what is timed is reading the output back */
} jobs[] = {
    {"write profile", profile_write, false},
    {"read profile", profile_write, true},
    {"write baseline", profile_write_baseline, false},
    {"read baseline", profile_write_baseline, true},
    {"summary", write_summary, false},
    {"by thread", write_threads, false},
    {"by function", write_functions, false},
    {"csv", write_csv, false},
    {"folded", report_folded, false},
    {"speedscope", report_speedscope, false},
    {"html", report_html, false},
};

static clock_t time_once(const struct job *job, const struct profile *profile, size_t *size)
{
    struct error error;
    clock_t start = clock();
    char *text = specimen_written(job->write, profile);
    clock_t taken = clock() - start;
    *size = strlen(text);
    if (job->reads) {
        struct profile again;
        start = clock();
        require(profile_parse(&again, text, *size, job->name, &error), "%s", error.message);
        taken = clock() - start;
        profile_free(&again);
    }
    free(text);
    return taken;
}

int main(void)
{
    static const struct specimen_size sizes[] = {
        {12, 2, 65536, 3}, {20000, 200, 420000, 16}, {200000, 2000, 4200000, 16}};
    for (size_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
        struct profile profile;
        specimen_random(&profile, 1, sizes[i]);
        /* A recorded timeline has a fixed store, and would be decimated long before this. */
        if (i)
            profile.cores[0].timeline.span_count = 0;
        printf("%zu functions, %zu nodes, %zu spans\n", profile.function_count, profile.node_count,
               profile.cores[0].timeline.span_count);
        for (const struct job *job = jobs; job < jobs + ARRAY_LENGTH(jobs); job++) {
            size_t size = 0;
            clock_t best = 0;
            for (int round = 0; round < ROUNDS; round++) {
                clock_t taken = time_once(job, &profile, &size);
                best = round && best < taken ? best : taken;
            }
            printf("  %-16s%9.1f ms%9zu kB\n", job->name, 1000.0 * (double)best / CLOCKS_PER_SEC,
                   size / 1000);
        }
        profile_free(&profile);
    }
    return 0;
}
