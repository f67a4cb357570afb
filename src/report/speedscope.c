#include "report/speedscope.h"

#include <stdlib.h>

#include <jansson.h>

#include "base/array.h"
#include "profile/names.h"
#include "profile/numbers.h"
#include "profile/words.h"
#include "report/speedscope_track.h"

struct writer {
    const struct profile *profile;
    struct totals totals;
    FILE *out;
    size_t track_count;
};

/* Takes the value, which is NULL if memory ran out. */
static bool print_json(const char *before, json_t *value, FILE *out)
{
    fputs(before, out);
    bool printed = value && json_dumpf(value, out, JSON_COMPACT | JSON_ENCODE_ANY) == 0;
    json_decref(value);
    return printed;
}

static json_t *function_frame(const struct profile *profile, size_t index, const char *name)
{
    const struct profile_function *function = &profile->functions[index];
    if (function->file == PROFILE_NONE)
        return json_pack("{ss}", "name", name);
    const char *path = profile->files[function->file].path;
    if (!function->line)
        return json_pack("{ssss}", "name", name, "file", path);
    return json_pack("{sssssI}", "name", name, "file", path, "line", (json_int_t)function->line);
}

static bool print_frames(const struct profile *profile, FILE *out)
{
    char **names = names_new(profile, NAMES_FULL);
    bool fine = names != NULL;
    fputs(",\n\"shared\":{\"frames\":[", out);
    for (size_t i = 0; fine && i < profile->function_count; i++) {
        fine = print_json("\n", function_frame(profile, i, names[i]), out);
        fputc(',', out);
    }
    for (size_t i = 0; fine && i < profile->context_count; i++) {
        fine =
            print_json("\n", json_pack("{ss++}", "name", "[", profile->contexts[i].name, "]"), out);
        fputc(',', out);
    }
    fputs("\n{\"name\":\"(deeper calls)\"}]}", out);
    names_free(names);
    return fine;
}

/* speedscope shows the name, and passes over the list. */
static bool print_title(const struct profile *profile, FILE *out)
{
    struct sentences caveats = {0};
    json_t *list = words_caveats(&caveats, profile) ? json_array() : NULL;
    bool fine = true;
    for (size_t i = 0; fine && i < caveats.count; i++)
        fine = json_array_append_new(list, json_string(caveats.items[i])) == 0;
    sentences_free(&caveats);
    fine = print_json(",\"caveats\":", list, out) && fine;
    return fine && print_json(",\"name\":", json_string(words_firmware(profile)), out);
}

/* Takes the name. It is all of a profile that speedscope shows, so any doubt is added to it. */
static bool print_track(struct writer *writer, struct track *track, json_t *name)
{
    uint64_t bound = totals_doubt_bound(writer->profile);
    json_t *full = bound && name ? json_sprintf("%s, inexact by up to %s", json_string_value(name),
                                                number_grouped(bound).text)
                                 : json_incref(name);
    char *quoted = full ? json_dumps(full, JSON_ENCODE_ANY) : NULL;
    json_decref(name);
    json_decref(full);
    track->profile = writer->profile;
    track->totals = &writer->totals;
    track->name = quoted;
    fputs(writer->track_count++ ? ",\n" : "\n", writer->out);
    bool printed = quoted && track_print(track, writer->out);
    free(quoted);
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

static bool print_context(struct writer *writer, const struct threading *threading, uint32_t index)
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
                       json_sprintf("[%s] timeline%s%s", context->name,
                                    sampled ? ", sampled, one in " : "",
                                    sampled ? number_grouped(timeline->resolution).text : ""));
}

static bool print_core(struct writer *writer, const struct profile_timeline *timeline)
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

static bool print_by_weight(struct writer *writer)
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
    const char *name = profile->unit == PROFILE_INSTRUCTIONS ? "Exact instructions, by weight"
                                                             : "Host time, by weight";
    bool printed = print_track(writer, &track, json_string(name));
    free(spans);
    return printed;
}

bool report_speedscope(const struct profile *profile, FILE *out, struct error *error)
{
    struct writer writer = {.profile = profile, .out = out};
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
          "\"exporter\":\"emuprof\",\"activeProfileIndex\":0",
          out);
    bool fine = totals_compute(&writer.totals, profile) && print_title(profile, out) &&
                print_frames(profile, out);
    fputs(",\n\"profiles\":[", out);
    for (size_t i = 0; fine && i < profile->core_count; i++)
        fine = print_core(&writer, &profile->cores[i].timeline);
    fine = fine && print_by_weight(&writer);
    fputs("]}\n", out);
    totals_free(&writer.totals);
    return fine || error_no_memory(error);
}
