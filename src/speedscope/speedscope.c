#include "speedscope/speedscope.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/text.h"
#include "query/names.h"
#include "speedscope/track.h"
#include "words/words.h"

struct speedscope {
    const struct profile *profile;
    struct totals totals;
    size_t track_count;
    struct spool spool;
};

static void print_function(const struct profile *profile, const struct profile_function *function,
                           const char *name, struct spool *spool)
{
    spool_text(spool, "\n{\"name\":");
    spool_string(spool, name);
    if (function->file != PROFILE_NONE) {
        spool_text(spool, ",\"file\":");
        spool_string(spool, profile->files[function->file].path);
    }
    if (function->file != PROFILE_NONE && function->line) {
        spool_text(spool, ",\"line\":");
        spool_number(spool, function->line);
    }
    spool_text(spool, "},");
}

static bool print_frames(const struct profile *profile, struct spool *spool)
{
    char **names = names_new(profile, NAMES_FULL);
    if (!names)
        return false;
    spool_text(spool, ",\n\"shared\":{\"frames\":[");
    for (size_t i = 0; i < profile->function_count; i++)
        print_function(profile, &profile->functions[i], names[i], spool);
    for (size_t i = 0; i < profile->context_count; i++) {
        spool_text(spool, "\n{\"name\":\"[");
        spool_escaped(spool, profile->contexts[i].name);
        spool_text(spool, "]\"},");
    }
    spool_text(spool, "\n{\"name\":\"(deeper calls)\"}]}");
    names_free(names);
    return true;
}

/* speedscope shows the name, and passes over the list. */
static bool print_title(const struct profile *profile, struct spool *spool)
{
    struct sentences caveats = {0};
    bool fine = words_caveats(&caveats, profile);
    spool_text(spool, ",\"caveats\":[");
    for (size_t i = 0; i < caveats.count; i++) {
        spool_text(spool, i ? "," : "");
        spool_string(spool, caveats.items[i]);
    }
    sentences_free(&caveats);
    spool_text(spool, "],\"name\":");
    spool_string(spool, words_firmware(profile));
    return fine;
}

/* Takes the name. It is all of a profile that speedscope shows, so any doubt is added to it. */
static bool print_track(struct speedscope *writer, struct track *track, char *name)
{
    uint64_t bound = totals_doubt_bound(writer->profile);
    char *full = name ? text_format("%s%s%s", name, bound ? ", inexact by up to " : "",
                                    bound ? number_grouped(bound).text : "")
                      : NULL;
    track->profile = writer->profile;
    track->totals = &writer->totals;
    track->name = full;
    spool_text(&writer->spool, writer->track_count++ ? ",\n" : "\n");
    bool printed = full && track_print(track, &writer->spool);
    free(name);
    free(full);
    return printed;
}

/* A timeline's spans, threaded by context so that each context's can be found at once. */
struct threading {
    const struct profile_timeline *timeline;
    uint32_t *first_plus_one; /* by context */
    uint32_t *next_plus_one;  /* by span */
    uint64_t *starts;         /* by span, and one more */
    struct profile_span *own; /* room for one context's, with gaps */
};

static bool print_context(struct speedscope *writer, const struct threading *threading,
                          uint32_t index)
{
    const struct profile_timeline *timeline = threading->timeline;
    const struct profile_context *context = &writer->profile->contexts[index];
    size_t count = 0;
    uint64_t position = 0;
    for (uint32_t next = threading->first_plus_one[index];;
         next = threading->next_plus_one[next - 1]) {
        uint64_t start = threading->starts[next ? next - 1 : timeline->span_count];
        if (start > position)
            threading->own[count++] = (struct profile_span){start - position, PROFILE_NONE, false};
        if (!next)
            break;
        threading->own[count++] = timeline->spans[next - 1];
        position = threading->starts[next];
    }
    struct track track = {
        .spans = threading->own,
        .span_count = count,
        .first_node = context->root,
        .end_node = writer->totals.nodes[context->root].end,
    };
    bool sampled = timeline->resolution > 1;
    return print_track(writer, &track,
                       text_format("[%s] timeline%s%s", context->name,
                                   sampled ? ", sampled, one in " : "",
                                   sampled ? number_grouped(timeline->resolution).text : ""));
}

static bool print_core(struct speedscope *writer, const struct profile_timeline *timeline)
{
    const struct profile *profile = writer->profile;
    size_t count = timeline->span_count;
    struct threading threading = {
        .timeline = timeline,
        .first_plus_one = array_new(profile->context_count, sizeof(uint32_t)),
        .next_plus_one = array_new(count, sizeof(uint32_t)),
        .starts = array_new(count + 1, sizeof(uint64_t)),
        .own = array_new(count, sizeof(struct profile_span)),
    };
    bool fine =
        threading.first_plus_one && threading.next_plus_one && threading.starts && threading.own;
    for (size_t i = 0; fine && i < count; i++) {
        threading.starts[i + 1] = threading.starts[i] + timeline->spans[i].weight;
        uint32_t last = (uint32_t)(count - 1 - i);
        uint32_t *first =
            &threading.first_plus_one[profile->nodes[timeline->spans[last].node].context];
        threading.next_plus_one[last] = *first;
        *first = last + 1;
    }
    for (uint32_t context = 0; fine && context < profile->context_count; context++)
        fine = !threading.first_plus_one[context] || print_context(writer, &threading, context);
    free(threading.first_plus_one);
    free(threading.next_plus_one);
    free(threading.starts);
    free(threading.own);
    return fine;
}

static bool print_by_weight(struct speedscope *writer)
{
    const struct profile *profile = writer->profile;
    struct profile_span *spans = array_new(profile->node_count, sizeof *spans);
    if (!spans)
        return false;
    struct track track = {
        .spans = spans, .end_node = (uint32_t)profile->node_count, .shows_context = true};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        if (profile->nodes[i].self)
            spans[track.span_count++] = (struct profile_span){profile->nodes[i].self, i, false};
    }
    const struct metric *metric = &profile->metric;
    const char *name = metric_is_instructions(metric) ? "Exact instructions"
                       : metric->sampled              ? "Host time"
                                                      : metric->name;
    bool printed = print_track(writer, &track, text_format("%s, by weight", name));
    free(spans);
    return printed;
}

bool report_speedscope(const struct profile *profile, FILE *out, struct error *error)
{
    struct speedscope writer = {.profile = profile, .spool.out = out};
    struct spool *spool = &writer.spool;
    spool_text(spool, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                      "\"exporter\":\"emuprof\",\"activeProfileIndex\":0");
    bool fine = totals_compute(&writer.totals, profile) && print_title(profile, spool) &&
                print_frames(profile, spool);
    spool_text(spool, ",\n\"profiles\":[");
    for (size_t i = 0; fine && i < profile->core_count; i++)
        fine = print_core(&writer, &profile->cores[i].timeline);
    fine = fine && print_by_weight(&writer);
    spool_text(spool, "]}\n");
    totals_free(&writer.totals);
    return (fine && spool_flush(spool)) || error_no_memory(error);
}
