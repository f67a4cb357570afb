/*
 * A core is a process and a context a thread. A context's slices close when it is preempted and
 * open again when it resumes, so that their lengths are its own.
 */
#include "export/perfetto.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/text.h"
#include "export/shallow.h"
#include "query/names.h"

struct tracer {
    const struct profile *profile;
    FILE *out;
    char **names; /* as JSON */
    struct shallow shallow;
    uint32_t *opening; /* room for one chain */
    uint32_t core;
    uint32_t at; /* the shallow node that is running, or PROFILE_NONE */
    uint64_t now;
};

/* Takes the event, which is NULL if memory ran out. */
static bool put_event(const struct tracer *tracer, json_t *event)
{
    /* Not json_dumps, which drops a key that it has no memory for. */
    fputs(",\n", tracer->out);
    bool written = event && json_dumpf(event, tracer->out, JSON_COMPACT) == 0;
    json_decref(event);
    return written;
}

static bool put_name(const struct tracer *tracer, const char *what, size_t core, size_t track,
                     const char *name)
{
    return name && put_event(tracer, json_pack("{s:s,s:s,s:I,s:I,s:i,s:{s:s}}", "ph", "M", "name",
                                               what, "pid", (json_int_t)core + 1, "tid",
                                               (json_int_t)track, "ts", 0, "args", "name", name));
}

/* Perfetto takes a thread that has its process's number for the main one. */
static size_t track_of(const struct profile *profile, size_t context)
{
    return profile->core_count + 1 + context;
}

static bool put_tracks(const struct tracer *tracer)
{
    const struct profile *profile = tracer->profile;
    char scale[sizeof " (1 us is 1 of the )" + METRIC_LONGEST_WORD] = "";
    if (metric_is_instructions(&profile->metric))
        stpcpy(scale, " (1 us is 1 instruction)");
    else if (!metric_has_unit(&profile->metric, metric_wall.unit))
        snprintf(scale, sizeof scale, " (1 us is 1 of the %s)", profile->metric.unit);
    bool ok = true;
    for (size_t i = 0; ok && i < profile->core_count; i++) {
        bool several = profile->core_count > 1;
        char *name = text_format("%s%s%s%s", words_firmware(profile), several ? ", " : "",
                                 several ? profile->cores[i].name : "", scale);
        ok = put_name(tracer, "process_name", i, 0, name);
        free(name);
    }
    for (size_t i = 0; ok && i < profile->context_count; i++) {
        const struct profile_context *context = &profile->contexts[i];
        ok = put_name(tracer, "thread_name", context->core, track_of(profile, i), context->name);
    }
    return ok;
}

static bool put_caveats(const struct tracer *tracer, const struct sentences *caveats)
{
    bool ok = true;
    for (size_t i = 0; ok && i < caveats->count; i++)
        ok = put_event(tracer, json_pack("{s:s,s:s,s:s,s:i,s:i,s:i}", "ph", "i", "s", "p", "name",
                                         caveats->items[i], "pid", 1, "tid", 0, "ts", 0));
    return ok;
}

static void put_edge(const struct tracer *tracer, char phase, uint32_t node, const char *extra)
{
    const struct profile_node *at = &tracer->shallow.tree.nodes[node];
    fprintf(tracer->out,
            ",\n{\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"tid\":%zu,\"ts\":%" PRIu64 ",\"name\":%s%s}",
            phase, tracer->core + 1, track_of(tracer->profile, at->context), tracer->now,
            tracer->names[at->function], extra);
}

static uint32_t unless_root(const struct profile_node *nodes, uint32_t node)
{
    return node == PROFILE_NONE || nodes[node].parent == PROFILE_NONE ? PROFILE_NONE : node;
}

/*
 * Closes the slices of the running chain that `node` lacks, and opens its own. It `passes` if it
 * leaves again at the same moment, to make a call anew.
 */
static void move_to(struct tracer *tracer, uint32_t node, bool passes)
{
    const struct profile_node *nodes = tracer->shallow.tree.nodes;
    size_t count = 0;
    uint32_t from = tracer->at;
    uint32_t to = node = unless_root(nodes, node);
    while (from != to) {
        if (from == PROFILE_NONE || (to != PROFILE_NONE && to > from)) {
            tracer->opening[count++] = to;
            to = unless_root(nodes, nodes[to].parent);
        } else {
            from = unless_root(nodes, nodes[from].parent);
        }
    }

    /* speedscope pairs an end with a like begin at the same moment, unless their args differ. */
    uint32_t next = count ? nodes[tracer->opening[count - 1]].function : PROFILE_NONE;
    for (uint32_t at = tracer->at; at != from; at = unless_root(nodes, nodes[at].parent))
        put_edge(tracer, 'E', at, passes || nodes[at].function == next ? ",\"args\":{}" : "");
    while (count)
        put_edge(tracer, 'B', tracer->opening[--count], "");
    tracer->at = node;
}

static void put_stretch(struct tracer *tracer, uint32_t node, uint64_t weight)
{
    move_to(tracer, tracer->shallow.of_node[node], !weight);
    tracer->now += weight;
}

static void put_core(struct tracer *tracer, uint32_t core)
{
    const struct profile *profile = tracer->profile;
    const struct profile_timeline *timeline = &profile->cores[core].timeline;
    tracer->core = core;
    tracer->now = 0;
    for (size_t i = 0; i < timeline->span_count; i++)
        put_stretch(tracer, timeline->spans[i].node, timeline->spans[i].weight);
    for (uint32_t i = 0; !timeline->span_count && i < profile->node_count; i++) {
        if (profile->nodes[i].self && profile->contexts[profile->nodes[i].context].core == core)
            put_stretch(tracer, i, profile->nodes[i].self);
    }
    move_to(tracer, PROFILE_NONE, false);
}

static bool put_frames(const struct tracer *tracer)
{
    const struct profile *profile = tracer->profile;
    const struct profile_frames *frames = &profile->frames;
    if (!frames->tracked || !frames->listed_count ||
        !profile->cores[frames->core].timeline.span_count)
        return true;
    size_t track = track_of(profile, profile->context_count);
    for (size_t i = 0; i < frames->listed_count; i++)
        fprintf(tracer->out,
                ",\n{\"ph\":\"X\",\"pid\":%" PRIu32 ",\"tid\":%zu,\"ts\":%" PRIu64
                ",\"dur\":%" PRIu64 ",\"name\":\"frame %" PRIu64 "\"}",
                frames->core + 1, track, frames->listed[i].start, frames->listed[i].instructions,
                frames->first_number + i);
    return put_name(tracer, "thread_name", frames->core, track, "(frames)");
}

static bool add_timeline_caveats(struct sentences *caveats, const struct profile *profile)
{
    uint64_t resolution = 1;
    bool ordered = false;
    for (size_t i = 0; i < profile->core_count; i++) {
        const struct profile_timeline *timeline = &profile->cores[i].timeline;
        ordered |= timeline->span_count > 0;
        if (timeline->span_count && timeline->resolution > resolution)
            resolution = timeline->resolution;
    }
    if (!ordered)
        return sentences_add(caveats, text_format("The profile has no timeline, so the slices "
                                                  "show each call path's weight, in no order."));
    return resolution == 1 ||
           sentences_add(caveats,
                         text_format("The timeline holds one sample for every %s %s, so "
                                     "the slices' lengths are estimates.",
                                     number_grouped(resolution).text, profile->metric.unit));
}

static bool quote_names(char **names)
{
    for (; *names; names++) {
        json_t *string = json_string(*names);
        char *quoted = json_dumps(string, JSON_ENCODE_ANY);
        json_decref(string);
        if (!quoted)
            return false;
        free(*names);
        *names = quoted;
    }
    return true;
}

static bool put_trace(struct tracer *tracer, const struct sentences *caveats)
{
    fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":1,\"tid\":0,"
          "\"ts\":0,\"args\":{\"sort_index\":0}}",
          tracer->out);
    if (!put_tracks(tracer) || !put_caveats(tracer, caveats) || !put_frames(tracer))
        return false;
    for (uint32_t core = 0; core < tracer->profile->core_count; core++)
        put_core(tracer, core);
    fputs("\n]}\n", tracer->out);
    return true;
}

bool report_perfetto(const struct profile *profile, FILE *out, struct error *error)
{
    struct tracer tracer = {.profile = profile,
                            .out = out,
                            .names = names_new(profile, NAMES_FULL),
                            .opening = array_new(profile->node_count, sizeof(uint32_t)),
                            .at = PROFILE_NONE};
    struct sentences caveats = {0};
    bool ok = tracer.names && tracer.opening && quote_names(tracer.names) &&
              words_caveats(&caveats, profile) && add_timeline_caveats(&caveats, profile) &&
              shallow_build(&tracer.shallow, profile, &caveats) && put_trace(&tracer, &caveats);
    sentences_free(&caveats);
    shallow_free(&tracer.shallow);
    names_free(tracer.names);
    free(tracer.opening);
    return ok || error_no_memory(error);
}
