/* Whatever the reader accepts, every report must render, and every rewrite must read back. */
#include <stdlib.h>

#include "base/array.h"
#include "edit/baseline.h"
#include "edit/filter.h"
#include "export/exports.h"
#include "file/file.h"
#include "fuzz/fuzz.h"
#include "load/load.h"
#include "page/page.h"
#include "profile/view.h"
#include "speedscope/speedscope.h"
#include "support/require.h"
#include "tables/tables.h"

typedef bool writer(const struct profile *, FILE *, struct error *);

static void rewrite(writer *write, const struct profile *profile)
{
    char *text;
    size_t size;
    struct error error;
    FILE *out = open_memstream(&text, &size);
    require(write(profile, out, &error), "%s", error.message);
    fclose(out);
    struct profile again;
    require(profile_parse(&again, text, size, "rewritten", &error), "%s", error.message);
    profile_free(&again);
    free(text);
}

static void render(const struct profile *profile)
{
    static writer *const writers[] = {report_folded, report_speedscope, report_html,
                                      report_pprof,  report_callgrind,  report_perfetto};
    struct error error;
    for (size_t i = 0; i < ARRAY_LENGTH(writers); i++)
        require(writers[i](profile, fuzz_sink(), &error), "%s", error.message);
    for (enum table_subject by = 0; by <= BY_SUMMARY; by++) {
        struct table_options options = {.by = by, .inlines = by == BY_SUMMARY};
        require(report_text(profile, &options, fuzz_sink(), &error) &&
                    report_csv(profile, &options, fuzz_sink(), &error),
                "%s", error.message);
    }
    rewrite(profile_write, profile);
    rewrite(profile_write_baseline, profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const patterns[] = {"init", "ai", "file:\\.c$", "e$", "step|Tick"};
    struct profile profile;
    struct error error;
    if (!profile_parse(&profile, (const char *)data, size, "input", &error))
        return 0;
    setenv("COLUMNS", size % 2 ? "44" : "", 1);
    if (profile.others.count && size % 4 == 0)
        require(profile_keep_metric(&profile, profile.others.metrics[0].name, &error), "%s",
                error.message);
    render(&profile);

    struct filter filter = {.action = (enum filter_action)(size % 3),
                            .pattern = patterns[size % ARRAY_LENGTH(patterns)]};
    require(filter_apply(&profile, &filter, 1, &error), "%s", error.message);
    /* A fold's total can be false in ways that show only once the tree around it is gone. */
    if (!profile.fold_count || profile_check(&profile, &error))
        render(&profile);
    profile_free(&profile);
    return 0;
}
