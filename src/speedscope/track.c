/*
 * speedscope has two forms of profile. A sampled one repeats the whole chain for each span, and an
 * evented one says which frames open and close. Either can be far the larger, so both sizes are
 * estimated first. If even the smaller is out of proportion, deep chains are cut until it is not.
 * The long arrays are spelt with raw calls, for speed.
 */
#include "speedscope/track.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Rough sizes in bytes. A track may take so much for each span and node before it is cut. */
enum {
    FRAME_SIZE = 4,
    EVENT_SIZE = 36,
    SIZE_FOR_A_SPAN = 512,
    SIZE_FOR_A_NODE = 4 * EVENT_SIZE,
    LEAST_DEPTH = 64
};

enum {
    REMEMBERED_SAMPLES = 512,
    MOST_REMEMBERED_FRAMES = 44
};

/* A timeline comes back to the same few chains, so the text of a short one is kept. */
struct sample {
    uint32_t node;
    uint32_t length; /* 0 if nothing is kept */
    char text[2 * MOST_REMEMBERED_FRAMES];
};

struct printer {
    const struct track *track;
    uint32_t most_depth;
    uint32_t *shown; /* by node, from first_node: itself, or its caller just below most_depth */
    uint32_t *path;  /* nodes on their way to be opened */
    struct sample *samples;
    struct json_writer *json;
};

static uint32_t shown_node(const struct printer *printer, const struct profile_span *span)
{
    const struct track *track = printer->track;
    if (span->node == PROFILE_NONE)
        return PROFILE_NONE;
    uint32_t node = printer->shown[span->node - track->first_node];
    return track->shows_context || track->totals->nodes[node].depth ? node : PROFILE_NONE;
}

/* The next frame outwards, or PROFILE_NONE. */
static uint32_t caller_of(const struct track *track, uint32_t node)
{
    bool is_last = !track->shows_context && track->totals->nodes[node].depth == 1;
    return is_last ? PROFILE_NONE : track->profile->nodes[node].parent;
}

static bool holds(const struct track *track, uint32_t outer, uint32_t inner)
{
    return inner != PROFILE_NONE && outer <= inner && inner < track->totals->nodes[outer].end;
}

static uint64_t frame_of(const struct printer *printer, uint32_t node)
{
    const struct profile *profile = printer->track->profile;
    uint32_t depth = printer->track->totals->nodes[node].depth;
    if (depth > printer->most_depth)
        return profile->function_count + profile->context_count;
    return depth ? profile->nodes[node].function
                 : profile->function_count + profile->nodes[node].context;
}

static void cut_at(struct printer *printer, uint32_t most_depth)
{
    const struct track *track = printer->track;
    printer->most_depth = most_depth;
    for (uint32_t node = track->first_node; node < track->end_node; node++) {
        uint32_t parent = track->profile->nodes[node].parent;
        bool is_shown = track->totals->nodes[node].depth <= most_depth + 1;
        printer->shown[node - track->first_node] =
            is_shown ? node : printer->shown[parent - track->first_node];
    }
}

static uint64_t sampled_size(const struct printer *printer)
{
    uint64_t frames = 0;
    for (size_t i = 0; i < printer->track->span_count; i++) {
        uint32_t node = shown_node(printer, &printer->track->spans[i]);
        frames += 2 + (node == PROFILE_NONE ? 0 : printer->track->totals->nodes[node].depth);
    }
    return frames * FRAME_SIZE;
}

/* Stops counting once past `enough`. */
static uint64_t evented_size(const struct printer *printer, uint64_t enough)
{
    const struct track *track = printer->track;
    uint64_t size = 0;
    uint32_t last = PROFILE_NONE;
    for (size_t i = 0; i < track->span_count && size <= enough; i++) {
        uint32_t node = shown_node(printer, &track->spans[i]);
        for (uint32_t at = node; at != PROFILE_NONE && !holds(track, at, last);
             at = caller_of(track, at))
            size += 2 * (uint64_t)EVENT_SIZE;
        last = node;
    }
    return size;
}

/* Cuts chains until one form fits, and gives whether that form is events. */
static bool choose_form(struct printer *printer)
{
    const struct track *track = printer->track;
    uint32_t node_count = track->end_node - track->first_node;
    uint64_t budget =
        (uint64_t)track->span_count * SIZE_FOR_A_SPAN + (uint64_t)node_count * SIZE_FOR_A_NODE;
    uint32_t depth = 0;
    for (uint32_t node = track->first_node; node < track->end_node; node++)
        depth = track->totals->nodes[node].depth > depth ? track->totals->nodes[node].depth : depth;
    for (;; depth /= 2) {
        cut_at(printer, depth);
        uint64_t sampled = sampled_size(printer);
        uint64_t best = sampled < budget ? sampled : budget;
        if (evented_size(printer, best) < best)
            return true;
        if (sampled <= budget || depth < 2 * LEAST_DEPTH)
            return false;
    }
}

/* Puts in `path` the frames of `node` that `open` lacks, innermost first, and gives their count. */
static size_t path_beyond(struct printer *printer, uint32_t node, uint32_t open)
{
    size_t count = 0;
    for (; node != PROFILE_NONE && !holds(printer->track, node, open);
         node = caller_of(printer->track, node))
        printer->path[count++] = node;
    return count;
}

static void put_sample(struct printer *printer, uint32_t node)
{
    struct json_writer *json = printer->json;
    struct sample *kept = &printer->samples[node % REMEMBERED_SAMPLES];
    char *start = json_room(json, MOST_REMEMBERED_FRAMES * (NUMBER_DIGITS + 1));
    if (kept->length && kept->node == node) {
        memcpy(start, kept->text, sizeof kept->text);
        json->used += kept->length;
        return;
    }

    size_t before = json->used;
    size_t count = path_beyond(printer, node, PROFILE_NONE);
    for (size_t left = count; left-- > 0;) {
        json_raw_number(json, frame_of(printer, printer->path[left]));
        if (left)
            json_raw(json, ",");
    }
    if (count <= MOST_REMEMBERED_FRAMES && json->used - before <= sizeof kept->text) {
        kept->node = node;
        kept->length = (uint32_t)(json->used - before);
        memcpy(kept->text, start, kept->length);
    }
}

static void put_samples(struct printer *printer)
{
    const struct track *track = printer->track;
    struct json_writer *json = printer->json;
    json_put_text(json, "type", "sampled");
    json_begin_array(json, "samples", JSON_ONE_LINE);
    for (size_t i = 0; i < track->span_count; i++) {
        if (i)
            json_raw(json, ",");
        json_raw(json, "[");
        put_sample(printer, shown_node(printer, &track->spans[i]));
        json_raw(json, "]");
    }
    json_end(json);
    json_break_line(json);
    json_begin_array(json, "weights", JSON_ONE_LINE);
    for (size_t i = 0; i < track->span_count; i++) {
        if (i)
            json_raw(json, ",");
        if (track->spans[i].weight)
            json_raw_number(json, track->spans[i].weight);
        else /* speedscope passes over a weight of 0, and would join the calls on either side */
            json_raw(json, "1e-99");
    }
}

static inline void put_event(struct printer *printer, const char *opening, uint32_t node,
                             uint64_t at)
{
    json_raw(printer->json, opening);
    json_raw_number(printer->json, frame_of(printer, node));
    json_raw(printer->json, ",\"at\":");
    json_raw_number(printer->json, at);
    json_raw(printer->json, "}");
}

static void put_events(struct printer *printer)
{
    const struct track *track = printer->track;
    json_put_text(printer->json, "type", "evented");
    json_begin_array(printer->json, "events", JSON_ONE_LINE);
    uint32_t open = PROFILE_NONE;
    uint64_t at = 0;
    bool is_first = true;
    for (size_t i = 0; i <= track->span_count; i++) {
        bool is_end = i == track->span_count;
        uint32_t node = is_end ? PROFILE_NONE : shown_node(printer, &track->spans[i]);
        for (; open != PROFILE_NONE && !holds(track, open, node); open = caller_of(track, open))
            put_event(printer, ",{\"type\":\"C\",\"frame\":", open, at);
        for (size_t left = path_beyond(printer, node, open); left-- > 0; is_first = false) {
            if (!is_first)
                json_raw(printer->json, ",");
            put_event(printer, "{\"type\":\"O\",\"frame\":", printer->path[left], at);
        }
        open = node;
        at += is_end ? 0 : track->spans[i].weight;
    }
}

static void put_heading(const struct track *track, struct json_writer *json)
{
    uint64_t length = 0;
    for (size_t i = 0; i < track->span_count; i++)
        length += track->spans[i].weight;
    json_begin_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, "name", track->name);
    json_put_text(json, "unit", metric_known_unit(&track->profile->metric, "none"));
    json_put_number(json, "startValue", 0);
    json_put_number(json, "endValue", length);
}

bool track_print(const struct track *track, struct json_writer *json)
{
    size_t node_count = track->end_node - track->first_node;
    struct printer printer = {
        .track = track,
        .shown = array_new(node_count, sizeof *printer.shown),
        .path = array_new(node_count, sizeof *printer.path),
        .samples = array_new(REMEMBERED_SAMPLES, sizeof *printer.samples),
        .json = json,
    };
    bool fine = printer.shown && printer.path && printer.samples;
    if (fine) {
        put_heading(track, json);
        (choose_form(&printer) ? put_events : put_samples)(&printer);
        json_end(json);
        json_end(json);
    }
    free(printer.shown);
    free(printer.path);
    free(printer.samples);
    return fine;
}
