#include "file/schema.h"

#include <string.h>

#include "words/words.h"

#define MEMBER(owner, member) (((struct owner *)0)->member)
#define PLAIN(owner, member, kind)                                                                 \
    .key = #member, .type = FIELD_##kind, .offset = offsetof(struct owner, member),                \
    .size = sizeof MEMBER(owner, member)
#define CHOICE(owner, member, words) PLAIN(owner, member, CHOICE), .choices = (words)
#define RECORD(owner, member, layout) PLAIN(owner, member, RECORD), .fields = (layout)
#define POINTER(owner, member, kind, layout)                                                       \
    .key = #member, .type = FIELD_##kind, .offset = offsetof(struct owner, member),                \
    .size = sizeof *MEMBER(owner, member), .fields = (layout)
#define ARRAY(owner, member, count, kind, layout)                                                  \
    POINTER(owner, member, kind, layout), .count_offset = offsetof(struct owner, count)
#define OTHERS(owner, names, count)                                                                \
    PLAIN(owner, others, OTHERS), .choices = (names), .width = FIGURES_##count

/* In the order of enum other_figure. */
static const char *const of_paths[] = {"self", "idle", "total", "total_idle"};
static const char *const of_stretches[] = {"length", "idle"};
static const char *const of_sites[] = {"count"};
static const char *const of_contexts[] = {"longest"};
static const char *const of_spreads[] = {"sum",    "least",         "most",
                                         "median", "percentile_99", "slowest_mean"};

static const struct field metric[] = {
    {PLAIN(metric, name, WORD), .required = true},
    {PLAIN(metric, unit, WORD), .required = true},
    {CHOICE(metric, combine, words_metric_rules), .required = true},
    {PLAIN(metric, paths_only, FLAG)},
    {PLAIN(metric, sampled, FLAG)},
    {0},
};

const struct field schema_metrics[] = {
    {RECORD(profile, metric, metric), .required = true},
    {.key = "other_metrics",
     .type = FIELD_LIST,
     .offset = offsetof(struct profile, others.metrics),
     .size = sizeof(struct metric),
     .count_offset = offsetof(struct profile, others.count),
     .fields = metric},
    {0},
};

static const struct field stop[] = {
    {CHOICE(profile_stop, reason, words_stop_reasons), .required = true},
    {PLAIN(profile_stop, detail, TEXT)},
    {PLAIN(profile_stop, address, NUMBER)},
    {PLAIN(profile_stop, node, NODE)},
    {PLAIN(profile_stop, unreached, TEXT)},
    {0},
};

static const struct field image[] = {
    {PLAIN(profile_image, name, TEXT), .required = true},
    {PLAIN(profile_image, isa, TEXT), .required = true},
    {0},
};

static const struct field file[] = {
    {PLAIN(profile_file, path, TEXT), .required = true},
    {PLAIN(profile_file, text, TEXT)},
    {0},
};

static const struct field cost[] = {
    {PLAIN(profile_call_cost, calls, NUMBER)},
    {PLAIN(profile_call_cost, sum, NUMBER)},
    {PLAIN(profile_call_cost, least, NUMBER)},
    {PLAIN(profile_call_cost, most, NUMBER)},
    {PLAIN(profile_call_cost, most_at, NUMBER)},
    {OTHERS(profile_call_cost, of_spreads, COST)},
    {0},
};

static const struct field function[] = {
    {PLAIN(profile_function, name, TEXT), .required = true},
    {PLAIN(profile_function, symbol, TEXT)},
    {CHOICE(profile_function, kind, words_function_kinds)},
    {PLAIN(profile_function, file, FILE)},
    {PLAIN(profile_function, line, NUMBER)},
    {PLAIN(profile_function, image, INDEX)},
    {PLAIN(profile_function, address, NUMBER)},
    {PLAIN(profile_function, size, NUMBER)},
    {RECORD(profile_function, cost, cost)},
    {PLAIN(profile_function, polled, NUMBER)},
    {0},
};

static const struct field span[] = {
    {PLAIN(profile_span, node, INDEX)},
    {PLAIN(profile_span, weight, NUMBER)},
    {PLAIN(profile_span, idle, FLAG)},
    {0},
};

static const struct field timeline[] = {
    {PLAIN(profile_timeline, resolution, NUMBER)},
    {PLAIN(profile_timeline, marks_returns, FLAG)},
    {ARRAY(profile_timeline, spans, span_count, TABLE, span)},
    {0},
};

static const struct field core[] = {
    {PLAIN(profile_core, name, TEXT), .required = true},
    {PLAIN(profile_core, reports_sleep, FLAG)},
    {PLAIN(profile_core, sleep, NUMBER)},
    {RECORD(profile_core, timeline, timeline)},
    {0},
};

static const struct field row[] = {
    {PLAIN(schema_row, depth, NUMBER)},
    {PLAIN(schema_row, self, NUMBER)},
    {PLAIN(schema_row, idle, NUMBER)},
    {PLAIN(schema_row, calls, NUMBER)},
    {PLAIN(schema_row, function, INDEX)},
    {OTHERS(schema_row, of_paths, PATH)},
    {0},
};

static const struct field baseline_row[] = {
    {PLAIN(schema_row, depth, NUMBER)},
    {PLAIN(schema_row, self, NUMBER)},
    {PLAIN(schema_row, idle, NUMBER)},
    {PLAIN(schema_row, calls, NUMBER)},
    {OTHERS(schema_row, of_paths, PATH)},
    {PLAIN(schema_row, id, TEXT)},
    {0},
};

const struct field schema_tree = {.key = "tree", .size = sizeof(struct schema_row), .fields = row};
const struct field schema_baseline_tree = {
    .key = "tree", .size = sizeof(struct schema_row), .fields = baseline_row};

static const struct field context[] = {
    {PLAIN(profile_context, name, TEXT), .required = true},
    {CHOICE(profile_context, kind, words_context_kinds), .required = true},
    {PLAIN(profile_context, core, NUMBER)},
    {PLAIN(profile_context, entries, NUMBER)},
    {PLAIN(profile_context, longest, NUMBER)},
    {OTHERS(profile_context, of_contexts, SINGLE)},
    {.key = "tree", .type = FIELD_TREE},
    {PLAIN(profile_context, stack_bytes, NUMBER)},
    {PLAIN(profile_context, stack_node, NODE)},
    {0},
};

static const struct field fold[] = {
    {PLAIN(profile_fold, context, INDEX)},
    {PLAIN(profile_fold, function, FUNCTION)},
    {PLAIN(profile_fold, self, NUMBER)},
    {PLAIN(profile_fold, idle, NUMBER)},
    {PLAIN(profile_fold, total, NUMBER)},
    {PLAIN(profile_fold, total_idle, NUMBER)},
    {PLAIN(profile_fold, calls, NUMBER)},
    {OTHERS(profile_fold, of_paths, FOLD)},
    {0},
};

static const struct field masked[] = {
    {PLAIN(profile_masked, instructions, NUMBER)}, {OTHERS(profile_masked, of_stretches, SINGLE)},
    {PLAIN(profile_masked, times, NUMBER)},        {PLAIN(profile_masked, start, NUMBER)},
    {PLAIN(profile_masked, node, NODE)},           {0},
};

static const struct field doubt[] = {
    {PLAIN(profile_doubt, events, NUMBER)},
    {PLAIN(profile_doubt, bound, NUMBER)},
    {PLAIN(profile_doubt, first_address, NUMBER)},
    {0},
};

static const struct field location[] = {
    {PLAIN(profile_location, file, INDEX)},
    {PLAIN(profile_location, line, NUMBER)},
    {PLAIN(profile_location, caller, INDEX)},
    {PLAIN(profile_location, inlined, TEXT)},
    {0},
};

static const struct field site[] = {
    {PLAIN(profile_site, function, INDEX)},   {PLAIN(profile_site, address, NUMBER)},
    {PLAIN(profile_site, size, NUMBER)},      {PLAIN(profile_site, encoding, NUMBER)},
    {PLAIN(profile_site, location, INDEX)},   {PLAIN(profile_site, count, NUMBER)},
    {OTHERS(profile_site, of_sites, SINGLE)}, {0},
};

static const struct field frame[] = {
    {PLAIN(profile_frame, start, NUMBER)},       {PLAIN(profile_frame, instructions, NUMBER)},
    {PLAIN(profile_frame, idle, NUMBER)},        {PLAIN(profile_frame, ticks, NUMBER)},
    {OTHERS(profile_frame, of_stretches, PATH)}, {0},
};

static const struct field spread[] = {
    {PLAIN(profile_spread, sum, NUMBER)},          {PLAIN(profile_spread, least, NUMBER)},
    {PLAIN(profile_spread, median, NUMBER)},       {PLAIN(profile_spread, percentile_99, NUMBER)},
    {PLAIN(profile_spread, slowest_mean, NUMBER)}, {PLAIN(profile_spread, most, NUMBER)},
    {OTHERS(profile_spread, of_spreads, SPREAD)},  {0},
};

static const struct field share[] = {
    {PLAIN(profile_share, node, STEP)},      {PLAIN(profile_share, self, NUMBER)},
    {PLAIN(profile_share, idle, NUMBER)},    {PLAIN(profile_share, calls, NUMBER)},
    {OTHERS(profile_share, of_paths, PATH)}, {0},
};

static const struct field flight[] = {
    {PLAIN(profile_flight, number, NUMBER)},
    {RECORD(profile_flight, frame, frame)},
    {PLAIN(profile_flight, context, INDEX)},
    {ARRAY(profile_flight, shares, share_count, TABLE, share)},
    {PLAIN(profile_flight, lead_in, NUMBER)},
    {RECORD(profile_flight, timeline, timeline)},
    {0},
};

static const struct field frames[] = {
    {PLAIN(profile_frames, tracked, FLAG)},
    {PLAIN(profile_frames, start_marker, TEXT)},
    {PLAIN(profile_frames, end_marker, TEXT)},
    {PLAIN(profile_frames, core, NUMBER)},
    {PLAIN(profile_frames, deadline, NUMBER)},
    {PLAIN(profile_frames, started, NUMBER)},
    {PLAIN(profile_frames, ended_by_marker, NUMBER)},
    {PLAIN(profile_frames, count, NUMBER)},
    {PLAIN(profile_frames, late, NUMBER)},
    {RECORD(profile_frames, instructions, spread)},
    {RECORD(profile_frames, busy, spread)},
    {RECORD(profile_frames, ticks, spread)},
    {PLAIN(profile_frames, first_number, NUMBER)},
    {ARRAY(profile_frames, listed, listed_count, TABLE, frame)},
    {ARRAY(profile_frames, worst, worst_count, LIST, flight)},
    {POINTER(profile_frames, typical, POINTER, flight)},
    {0},
};

/* A chain can be followed only once the trees are read, so those with one come after contexts. */
const struct field schema_profile[] = {
    {PLAIN(profile, window, TEXT)},
    {PLAIN(profile, window_closed, FLAG)},
    {PLAIN(profile, filter, TEXT)},
    {PLAIN(profile, merged_runs, NUMBER)},
    {PLAIN(profile, idle_rule, NUMBER)},
    {PLAIN(profile, from_run, FLAG)},
    {ARRAY(profile, notes, note_count, TEXTS, NULL)},
    {POINTER(profile, doubts, KEYED, doubt), .choices = words_doubt_kinds},
    {ARRAY(profile, images, image_count, LIST, image)},
    {ARRAY(profile, contexts, context_count, LIST, context)},
    {RECORD(profile, stop, stop), .required = true},
    {ARRAY(profile, functions, function_count, LIST, function)},
    {ARRAY(profile, folds, fold_count, LIST, fold)},
    {ARRAY(profile, masked, masked_count, LIST, masked)},
    {RECORD(profile, frames, frames)},
    {ARRAY(profile, cores, core_count, LIST, core)},
    {ARRAY(profile, files, file_count, LIST, file)},
    {ARRAY(profile, locations, location_count, TABLE, location)},
    {ARRAY(profile, sites, site_count, TABLE, site)},
    {0},
};

struct schema_key schema_other_key(const struct metric *other, const char *figure)
{
    struct schema_key key;
    stpcpy(stpcpy(stpcpy(key.text, other->name), "."), figure);
    return key;
}

struct schema_columns schema_columns(const struct field *table, const struct others *others)
{
    struct schema_columns columns = {0};
    char *end = columns.text;
    for (const struct field *column = table->fields; column->key; column++) {
        if (column->type != FIELD_OTHERS)
            end = stpcpy(stpcpy(end, column == table->fields ? "" : " "), column->key);
        end = stpcpy(end, column->type == FIELD_STEP ? "_step" : "");
        for (size_t i = 0; i < others->count * column->width; i++)
            end = stpcpy(stpcpy(end, " "), schema_other_key(&others->metrics[i / column->width],
                                                            column->choices[i % column->width])
                                               .text);
    }
    return columns;
}

const struct field *schema_text_column(const struct field *table)
{
    for (const struct field *column = table->fields; column->key; column++) {
        if (column->type == FIELD_TEXT)
            return column;
    }
    return NULL;
}

bool schema_set(const struct field *field, void *record, uint64_t value)
{
    void *member = (char *)record + field->offset;
    if (field->type == FIELD_FLAG && value > 1)
        return false;
    if (field->size == sizeof(uint8_t))
        *(uint8_t *)member = (uint8_t)value;
    else if (field->size == sizeof(uint32_t))
        *(uint32_t *)member = (uint32_t)value;
    else
        *(uint64_t *)member = value;
    return schema_get(field, record) == value;
}

void *schema_get_pointer(const struct field *field, const void *record)
{
    void *pointer;
    memcpy(&pointer, (const char *)record + field->offset, sizeof pointer);
    return pointer;
}

void schema_set_pointer(const struct field *field, void *record, void *pointer)
{
    memcpy((char *)record + field->offset, &pointer, sizeof pointer);
}

size_t schema_get_count(const struct field *field, const void *record)
{
    size_t count;
    memcpy(&count, (const char *)record + field->count_offset, sizeof count);
    return count;
}

void schema_set_count(const struct field *field, void *record, size_t count)
{
    memcpy((char *)record + field->count_offset, &count, sizeof count);
}
