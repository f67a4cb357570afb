#include "file/encode.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bounds.h"
#include "base/json_writer.h"
#include "file/file.h"
#include "file/limits.h"
#include "file/schema.h"

enum {
    ROWS_IN_A_STRING = 32
};

struct encoder {
    const struct profile *profile;
    const struct profile_ids *ids;
    size_t indent;
    size_t values;
    size_t most_rows;
    struct spool spool;
};

/* An object or an array that is open. A diff reads best with one record on each line. */
struct group {
    const char *closing;
    bool has_lines; /* one for each member */
    bool has_members;
};

static struct group begin_group(struct encoder *encoder, bool is_array, bool has_lines)
{
    spool_text(&encoder->spool, is_array ? "[" : "{");
    encoder->values++;
    encoder->indent += has_lines;
    return (struct group){is_array ? "]" : "}", has_lines, false};
}

static void new_line(struct encoder *encoder)
{
    spool_text(&encoder->spool, "\n");
    for (size_t i = 0; i < encoder->indent; i++)
        spool_text(&encoder->spool, " ");
}

/* `key` is NULL in an array. */
static void begin_member(struct encoder *encoder, struct group *group, const char *key)
{
    if (group->has_members)
        spool_text(&encoder->spool, group->has_lines ? "," : ", ");
    encoder->values += group->has_members;
    group->has_members = true;
    if (group->has_lines)
        new_line(encoder);
    if (key) {
        spool_text(&encoder->spool, "\"");
        spool_text(&encoder->spool, key);
        spool_text(&encoder->spool, "\": ");
    }
}

static void end_group(struct encoder *encoder, const struct group *group)
{
    encoder->indent -= group->has_lines;
    if (group->has_lines)
        new_line(encoder);
    spool_text(&encoder->spool, group->closing);
}

/* The figures of an OTHERS field are numbered through one metric, then the next. */
static uint64_t figure_at(const struct others *others, const struct field *field,
                          const void *record, size_t number)
{
    return others_get(others, (others_handle)schema_get(field, record), number % field->width,
                      number / field->width);
}

/* `previous` is NULL for the first row. */
static void put_row(struct spool *spool, const struct others *others, const struct field *columns,
                    const void *record, const void *previous)
{
    for (const struct field *column = columns; column->key; column++) {
        if (column->type == FIELD_TEXT && !schema_get_pointer(column, record))
            return;
        if (column->type == FIELD_OTHERS) {
            for (size_t i = 0; i < others->count * column->width; i++) {
                spool_text(spool, " ");
                spool_number(spool, figure_at(others, column, record, i));
            }
            continue;
        }
        if (column != columns)
            spool_text(spool, " ");
        if (column->type == FIELD_TEXT) {
            spool_escaped(spool, schema_get_pointer(column, record));
            return;
        }
        uint64_t value = schema_get(column, record);
        if (column->type == FIELD_STEP && previous)
            value = (uint32_t)(value - schema_get(column, previous));
        if (column->type == FIELD_INDEX && value == PROFILE_NONE)
            spool_text(spool, "-");
        else
            spool_number(spool, value);
    }
}

static void put_table(struct encoder *encoder, const struct field *table, const char *records,
                      size_t count)
{
    struct spool *spool = &encoder->spool;
    encoder->most_rows = most_of(encoder->most_rows, count);
    struct group object = begin_group(encoder, false, true);
    begin_member(encoder, &object, "columns");
    spool_string(spool, schema_columns(table, &encoder->profile->others).text);
    begin_member(encoder, &object, "rows");

    size_t rows_in_a_string = encoder->ids || schema_text_column(table) ? 1 : ROWS_IN_A_STRING;
    struct group strings = begin_group(encoder, true, true);
    for (size_t first = 0; first < count; first += rows_in_a_string) {
        begin_member(encoder, &strings, NULL);
        spool_text(spool, "\"");
        for (size_t i = first; i < first + rows_in_a_string && i < count; i++) {
            const char *record = records + i * table->size;
            if (i > first)
                spool_text(spool, ",");
            put_row(spool, &encoder->profile->others, table->fields, record,
                    i ? record - table->size : NULL);
        }
        spool_text(spool, "\"");
    }
    end_group(encoder, &strings);
    end_group(encoder, &object);
}

static bool is_below_a_root(const struct profile *profile, size_t node)
{
    return node < profile->node_count && profile->nodes[node].parent != PROFILE_NONE;
}

static void put_tree(struct encoder *encoder, const struct profile_context *context)
{
    const struct profile *profile = encoder->profile;
    uint32_t first = context->root + 1;
    size_t count = 0;
    while (is_below_a_root(profile, first + count))
        count++;

    struct schema_row *rows = array_new(count, sizeof *rows);
    if (!rows) {
        encoder->spool.out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct profile_node *node = &profile->nodes[first + i];
        rows[i] = (struct schema_row){
            .depth = node->parent < first ? 1 : rows[node->parent - first].depth + 1,
            .others = node->others,
            .self = node->self,
            .idle = node->idle,
            .calls = node->calls,
            .function = node->function,
            .id = encoder->ids ? encoder->ids->functions[node->function] : NULL,
        };
    }
    put_table(encoder, encoder->ids ? &schema_baseline_tree : &schema_tree, (const char *)rows,
              count);
    free(rows);
}

/* The context's index, then the id of each function down to the node. */
static void put_chain(struct encoder *encoder, uint32_t node)
{
    const struct profile_node *nodes = encoder->profile->nodes;
    size_t depth = 0;
    for (uint32_t at = node; nodes[at].parent != PROFILE_NONE; at = nodes[at].parent)
        depth++;
    uint32_t *functions = array_new(depth, sizeof *functions);
    if (!functions) {
        encoder->spool.out_of_memory = true;
        return;
    }
    for (size_t i = depth; i-- > 0; node = nodes[node].parent)
        functions[i] = nodes[node].function;

    struct group chain = begin_group(encoder, true, true);
    begin_member(encoder, &chain, NULL);
    spool_number(&encoder->spool, nodes[node].context);
    for (size_t i = 0; i < depth; i++) {
        begin_member(encoder, &chain, NULL);
        spool_string(&encoder->spool, encoder->ids->functions[functions[i]]);
    }
    end_group(encoder, &chain);
    free(functions);
}

static void put_reference(struct encoder *encoder, enum field_type type, uint32_t index)
{
    const struct profile_ids *ids = encoder->ids;
    if (!ids || type == FIELD_INDEX)
        spool_number(&encoder->spool, index);
    else if (type == FIELD_NODE)
        put_chain(encoder, index);
    else
        spool_string(&encoder->spool, (type == FIELD_FILE ? ids->files : ids->functions)[index]);
}

/* The id of an item in a list, or NULL where it is the same as the member that it defaults to. */
static const char *id_of(const struct encoder *encoder, const void *list, size_t index)
{
    const struct profile *profile = encoder->profile;
    if (!encoder->ids || (list != profile->functions && list != profile->files))
        return NULL;
    bool is_file = list == profile->files;
    const char *id = (is_file ? encoder->ids->files : encoder->ids->functions)[index];
    const char *usual = is_file ? profile->files[index].path : profile->functions[index].name;
    return strcmp(id, usual) != 0 ? id : NULL;
}

/* The room that a member takes in the file. An object takes as much as its largest member. */
enum extent {
    LEFT_OUT,
    ONE_LINE,
    LINES
};

static enum extent larger(enum extent a, enum extent b)
{
    return a > b ? a : b;
}

/* NOLINTBEGIN(misc-no-recursion): it goes only as deep as the schema. */
static enum extent extent_of_field(const struct encoder *encoder, const struct field *field,
                                   const void *record);

static enum extent extent_of_record(const struct encoder *encoder, const struct field *fields,
                                    const void *record)
{
    enum extent extent = LEFT_OUT;
    for (const struct field *field = fields; field->key; field++)
        extent = larger(extent, extent_of_field(encoder, field, record));
    return extent;
}

static enum extent extent_of_field(const struct encoder *encoder, const struct field *field,
                                   const void *record)
{
    const char *member = (const char *)record + field->offset;
    enum extent extent = LEFT_OUT;
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_FLAG:
    case FIELD_CHOICE:
        return field->required || schema_get(field, record) ? ONE_LINE : LEFT_OUT;
    case FIELD_WORD:
        return ONE_LINE;
    case FIELD_OTHERS:
        return encoder->profile->others.count && schema_get(field, record) ? ONE_LINE : LEFT_OUT;
    case FIELD_TEXT:
        return schema_get_pointer(field, record) ? ONE_LINE : LEFT_OUT;
    case FIELD_RECORD:
        return extent_of_record(encoder, field->fields, member);
    case FIELD_POINTER:
        member = schema_get_pointer(field, record);
        return member ? larger(ONE_LINE, extent_of_record(encoder, field->fields, member))
                      : LEFT_OUT;
    case FIELD_KEYED:
        for (size_t i = 0; field->choices[i]; i++, member += field->size)
            extent = larger(extent, extent_of_record(encoder, field->fields, member));
        return extent;
    case FIELD_TEXTS:
    case FIELD_LIST:
    case FIELD_TABLE:
        return schema_get_count(field, record) ? LINES : LEFT_OUT;
    case FIELD_TREE:
        return is_below_a_root(encoder->profile, ((const struct profile_context *)record)->root + 1)
                   ? LINES
                   : LEFT_OUT;
    default:
        if (schema_get(field, record) == PROFILE_NONE)
            return LEFT_OUT;
        return field->type == FIELD_NODE && encoder->ids ? LINES : ONE_LINE;
    }
}

static void put_field(struct encoder *encoder, const struct field *field, const void *record);

static void put_others(struct encoder *encoder, struct group *object, const struct field *field,
                       const void *record)
{
    const struct others *others = &encoder->profile->others;
    for (size_t i = 0; i < others->count * field->width; i++) {
        uint64_t value = figure_at(others, field, record, i);
        if (!value)
            continue;
        begin_member(
            encoder, object,
            schema_other_key(&others->metrics[i / field->width], field->choices[i % field->width])
                .text);
        spool_number(&encoder->spool, least_of(value, INT64_MAX));
    }
}

static void put_members(struct encoder *encoder, struct group *object, const struct field *fields,
                        const void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        if (field->type == FIELD_OTHERS) {
            put_others(encoder, object, field, record);
        } else if (extent_of_field(encoder, field, record) != LEFT_OUT) {
            begin_member(encoder, object, field->key);
            put_field(encoder, field, record);
        }
    }
}

/* `id` may be NULL. */
static void put_record(struct encoder *encoder, const struct field *fields, const void *record,
                       const char *id)
{
    struct group object =
        begin_group(encoder, false, extent_of_record(encoder, fields, record) == LINES);
    put_members(encoder, &object, fields, record);
    if (id) {
        begin_member(encoder, &object, "id");
        spool_string(&encoder->spool, id);
    }
    end_group(encoder, &object);
}

static void put_list(struct encoder *encoder, const struct field *field, const void *record)
{
    const char *items = schema_get_pointer(field, record);
    struct group list = begin_group(encoder, true, true);
    for (size_t i = 0; i < schema_get_count(field, record); i++) {
        const void *item = items + i * field->size;
        begin_member(encoder, &list, NULL);
        if (field->type == FIELD_TEXTS)
            spool_string(&encoder->spool, *(char *const *)item);
        else
            put_record(encoder, field->fields, item, id_of(encoder, items, i));
    }
    end_group(encoder, &list);
}

static void put_keyed(struct encoder *encoder, const struct field *field, const void *record)
{
    struct group object =
        begin_group(encoder, false, extent_of_field(encoder, field, record) == LINES);
    const char *item = (const char *)record + field->offset;
    for (size_t i = 0; field->choices[i]; i++, item += field->size) {
        if (extent_of_record(encoder, field->fields, item) != LEFT_OUT) {
            begin_member(encoder, &object, field->choices[i]);
            put_record(encoder, field->fields, item, NULL);
        }
    }
    end_group(encoder, &object);
}

static void put_field(struct encoder *encoder, const struct field *field, const void *record)
{
    struct spool *spool = &encoder->spool;
    switch (field->type) {
    case FIELD_NUMBER: /* jansson reads none that is larger */
        spool_number(spool, least_of(schema_get(field, record), INT64_MAX));
        break;
    case FIELD_FLAG:
        spool_text(spool, "true");
        break;
    case FIELD_CHOICE:
        spool_string(spool, field->choices[schema_get(field, record)]);
        break;
    case FIELD_TEXT:
        spool_string(spool, schema_get_pointer(field, record));
        break;
    case FIELD_WORD:
        spool_string(spool, (const char *)record + field->offset);
        break;
    case FIELD_RECORD:
        put_record(encoder, field->fields, (const char *)record + field->offset, NULL);
        break;
    case FIELD_POINTER:
        put_record(encoder, field->fields, schema_get_pointer(field, record), NULL);
        break;
    case FIELD_KEYED:
        put_keyed(encoder, field, record);
        break;
    case FIELD_TEXTS:
    case FIELD_LIST:
        put_list(encoder, field, record);
        break;
    case FIELD_TABLE:
        put_table(encoder, field, schema_get_pointer(field, record),
                  schema_get_count(field, record));
        break;
    case FIELD_TREE:
        put_tree(encoder, record);
        break;
    default:
        put_reference(encoder, field->type, (uint32_t)schema_get(field, record));
    }
}
/* NOLINTEND(misc-no-recursion) */

static bool is_within(uint64_t count, uint64_t limit, const char *what, struct error *error)
{
    return count <= limit ||
           error_set(error,
                     "the profile is too large to be read back: it has %s %s, and the limit is %s",
                     number_grouped(count).text, what, number_grouped(limit).text);
}

bool profile_encode(const struct profile *profile, const struct profile_ids *ids, FILE *out,
                    struct error *error)
{
    struct encoder encoder = {.profile = profile, .ids = ids, .spool.out = out};
    struct group root = begin_group(&encoder, false, true);
    begin_member(&encoder, &root, "format");
    spool_string(&encoder.spool, SCHEMA_FORMAT);
    begin_member(&encoder, &root, "version");
    spool_number(&encoder.spool, SCHEMA_VERSION);
    put_members(&encoder, &root, schema_metrics, profile);
    put_members(&encoder, &root, schema_profile, profile);
    end_group(&encoder, &root);
    spool_text(&encoder.spool, "\n");
    return (spool_flush(&encoder.spool) || error_no_memory(error)) &&
           is_within(encoder.spool.flushed, (uint64_t)LIMIT_MB << 20, "bytes", error) &&
           is_within(encoder.values, MOST_VALUES, "JSON values", error) &&
           is_within(encoder.most_rows, MOST_ROWS, "rows in one table", error);
}

bool profile_write(const struct profile *profile, FILE *out, struct error *error)
{
    struct error cause;
    if (!profile_check(profile, &cause))
        return error_set(error, "the profile could not be read back: %s", cause.message);
    return profile_encode(profile, NULL, out, error);
}
