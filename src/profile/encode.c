#include "profile/encode.h"

#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include "base/array.h"
#include "profile/file.h"
#include "profile/numbers.h"
#include "profile/schema.h"

enum {
    ROWS_IN_A_STRING = 32,
    WIDEST_ROW = 8 * 22
};

struct encoder {
    const struct profile *profile;
    const struct profile_ids *ids;
};

/* Throughout, json_null() stands for a member that is left out, and NULL for no memory. */
static json_t *encode_record(const struct encoder *encoder, const struct field *fields,
                             const void *record);

static json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_is_null(value) || json_object_set_new_nocheck(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *with_item(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

/* Writes a row's numbers, and gives the text that ends it, if any. */
static const char *put_row(char **at, const struct field *columns, const void *record,
                           const void *previous)
{
    for (const struct field *column = columns; column->key; column++) {
        if (column->type == FIELD_TEXT)
            return schema_get_pointer(column, record);
        uint64_t value = schema_get(column, record);
        if (column->type == FIELD_STEP && previous)
            value = (uint32_t)(value - schema_get(column, previous));
        if (column != columns)
            *(*at)++ = ' ';
        if (column->type == FIELD_INDEX && value == PROFILE_NONE)
            *(*at)++ = '-';
        else
            *at = number_put(*at, value);
    }
    return NULL;
}

static json_t *encode_table(const struct encoder *encoder, const struct field *table,
                            const char *records, size_t count)
{
    if (!count)
        return json_null();
    size_t rows_in_a_string = encoder->ids ? 1 : ROWS_IN_A_STRING;
    for (const struct field *column = table->fields; column->key; column++)
        rows_in_a_string = column->type == FIELD_TEXT ? 1 : rows_in_a_string;

    json_t *rows = json_array();
    for (size_t i = 0; rows && i < count;) {
        char numbers[ROWS_IN_A_STRING * WIDEST_ROW];
        char *at = numbers;
        const char *text = NULL;
        for (size_t row = 0; row < rows_in_a_string && i < count; row++, i++) {
            if (row)
                *at++ = ',';
            const char *record = records + i * table->size;
            text = put_row(&at, table->fields, record, i ? record - table->size : NULL);
        }
        size_t length = (size_t)(at - numbers);
        rows = with_item(rows, text ? json_pack("s%++", numbers, length, " ", text)
                                    : json_stringn_nocheck(numbers, length));
    }
    json_t *object = with_member(json_object(), "columns", json_string(schema_columns(table).text));
    return with_member(object, "rows", rows);
}

static json_t *encode_tree(const struct encoder *encoder, const struct profile_context *context)
{
    const struct profile *profile = encoder->profile;
    uint32_t first = context->root + 1;
    size_t count = 0;
    while (first + count < profile->node_count &&
           profile->nodes[first + count].parent != PROFILE_NONE)
        count++;
    struct schema_row *rows = array_new(count, sizeof *rows);
    if (!rows)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        const struct profile_node *node = &profile->nodes[first + i];
        rows[i] = (struct schema_row){
            .depth = node->parent < first ? 1 : rows[node->parent - first].depth + 1,
            .self = node->self,
            .idle = node->idle,
            .calls = node->calls,
            .function = node->function,
            .id = encoder->ids ? encoder->ids->functions[node->function] : NULL,
        };
    }
    const struct field *table = encoder->ids ? &schema_baseline_tree : &schema_tree;
    json_t *tree = encode_table(encoder, table, (const char *)rows, count);
    free(rows);
    return tree;
}

static json_t *encode_chain(const struct encoder *encoder, uint32_t node)
{
    const struct profile_node *nodes = encoder->profile->nodes;
    json_t *upwards = json_array();
    for (; nodes[node].parent != PROFILE_NONE; node = nodes[node].parent)
        upwards = with_item(upwards, json_string(encoder->ids->functions[nodes[node].function]));
    json_t *chain = upwards ? json_pack("[I]", (json_int_t)nodes[node].context) : NULL;
    for (size_t i = json_array_size(upwards); i-- > 0;)
        chain = with_item(chain, json_incref(json_array_get(upwards, i)));
    json_decref(upwards);
    return chain;
}

static json_t *encode_reference(const struct encoder *encoder, enum field_type type, uint32_t index)
{
    if (index == PROFILE_NONE)
        return json_null();
    if (!encoder->ids || type == FIELD_INDEX)
        return json_integer(index);
    if (type == FIELD_NODE)
        return encode_chain(encoder, index);
    return json_string((type == FIELD_FILE ? encoder->ids->files : encoder->ids->functions)[index]);
}

static json_t *encode_scalar(const struct field *field, uint64_t value)
{
    if (!value && !field->required)
        return json_null();
    if (field->type == FIELD_CHOICE)
        return json_string(field->choices[value]);
    if (field->type == FIELD_FLAG)
        return json_true();
    return json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value);
}

static json_t *unless_empty(json_t *value)
{
    if (!value || json_object_size(value) || json_array_size(value))
        return value;
    json_decref(value);
    return json_null();
}

/* NOLINTBEGIN(misc-no-recursion): it goes only as deep as the schema. */
static json_t *encode_list(const struct encoder *encoder, const struct field *field,
                           const void *record)
{
    const char *items = schema_get_pointer(field, record);
    json_t *list = json_array();
    for (size_t i = 0; list && i < schema_get_count(field, record); i++) {
        const void *item = items + i * field->size;
        list = with_item(list, field->type == FIELD_TEXTS
                                   ? json_string(*(char *const *)item)
                                   : encode_record(encoder, field->fields, item));
    }
    return unless_empty(list);
}

static json_t *encode_keyed(const struct encoder *encoder, const struct field *field,
                            const char *items)
{
    json_t *object = json_object();
    for (size_t i = 0; field->choices[i]; i++) {
        json_t *item = encode_record(encoder, field->fields, items + i * field->size);
        object = with_member(object, field->choices[i], unless_empty(item));
    }
    return unless_empty(object);
}

static json_t *encode_field(const struct encoder *encoder, const struct field *field,
                            const void *record)
{
    const char *member = (const char *)record + field->offset;
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_FLAG:
    case FIELD_CHOICE:
        return encode_scalar(field, schema_get(field, record));
    case FIELD_TEXT:
        member = schema_get_pointer(field, record);
        return member ? json_string(member) : json_null();
    case FIELD_RECORD:
        return unless_empty(encode_record(encoder, field->fields, member));
    case FIELD_POINTER:
        member = schema_get_pointer(field, record);
        return member ? encode_record(encoder, field->fields, member) : json_null();
    case FIELD_KEYED:
        return encode_keyed(encoder, field, member);
    case FIELD_TEXTS:
    case FIELD_LIST:
        return encode_list(encoder, field, record);
    case FIELD_TABLE:
        return encode_table(encoder, field, schema_get_pointer(field, record),
                            schema_get_count(field, record));
    case FIELD_TREE:
        return encode_tree(encoder, record);
    default:
        return encode_reference(encoder, field->type, (uint32_t)schema_get(field, record));
    }
}

static json_t *with_fields(json_t *object, const struct encoder *encoder,
                           const struct field *fields, const void *record)
{
    for (const struct field *field = fields; object && field->key; field++)
        object = with_member(object, field->key, encode_field(encoder, field, record));
    return object;
}

static json_t *encode_record(const struct encoder *encoder, const struct field *fields,
                             const void *record)
{
    return with_fields(json_object(), encoder, fields, record);
}

/* An object stays on one line unless it holds a list or a table. */
static bool needs_lines(json_t *value)
{
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        if (needs_lines(member))
            return true;
    }
    return json_is_array(value);
}

/* jansson indents everything or nothing, where a diff reads best with one record on each line. */
static bool print_value(json_t *value, int indent, FILE *out)
{
    /* Most of a file is rows of numbers, which need none of jansson's slow search for escapes. */
    const char *text = json_string_value(value);
    if (text && !text[strspn(text, "0123456789 ,-")])
        return fprintf(out, "\"%s\"", text) > 0;
    if (indent && !needs_lines(value))
        return json_dumpf(value, out, JSON_ENCODE_ANY) == 0;
    bool is_array = json_is_array(value);
    size_t count = is_array ? json_array_size(value) : json_object_size(value);
    void *member = json_object_iter(value);
    fputc(is_array ? '[' : '{', out);
    for (size_t i = 0; i < count; i++, member = json_object_iter_next(value, member)) {
        fprintf(out, "%s\n%*s", i ? "," : "", indent + 1, "");
        if (!is_array)
            fprintf(out, "\"%s\": ", json_object_iter_key(member));
        json_t *item = is_array ? json_array_get(value, i) : json_object_iter_value(member);
        if (!print_value(item, indent + 1, out))
            return false;
    }
    fprintf(out, "\n%*s%c", indent, "", is_array ? ']' : '}');
    return true;
}
/* NOLINTEND(misc-no-recursion) */

/* An id is left out where it is the same as the member that it defaults to. */
static bool add_ids(json_t *list, const char *default_key, char *const *ids)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        if (strcmp(json_string_value(json_object_get(item, default_key)), ids[i]) != 0 &&
            json_object_set_new(item, "id", json_string(ids[i])) != 0)
            return false;
    }
    return true;
}

bool profile_encode(const struct profile *profile, const struct profile_ids *ids, FILE *out)
{
    struct encoder encoder = {profile, ids};
    json_t *root = json_pack("{sssi}", "format", SCHEMA_FORMAT, "version", SCHEMA_VERSION);
    root = with_fields(root, &encoder, schema_profile, profile);
    bool fine = root != NULL;
    if (fine && ids)
        fine = add_ids(json_object_get(root, "functions"), "name", ids->functions) &&
               add_ids(json_object_get(root, "files"), "path", ids->files);
    fine = fine && print_value(root, 0, out) && fputc('\n', out) != EOF;
    json_decref(root);
    return fine;
}

bool profile_write(const struct profile *profile, FILE *out, struct error *error)
{
    return profile_encode(profile, NULL, out) || error_no_memory(error);
}
