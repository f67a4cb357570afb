#include "load/rows.h"

#include <string.h>

#include "base/array.h"
#include "file/limits.h"

bool rows_fit(const json_t *value, const struct field *table, const struct others *others)
{
    const char *columns = json_string_value(json_object_get(value, "columns"));
    return columns && strcmp(columns, schema_columns(table, others).text) == 0;
}

static size_t count_rows(const json_t *strings, const struct field *table)
{
    size_t count = json_array_size(strings);
    for (size_t i = 0; !schema_text_column(table) && i < json_array_size(strings); i++) {
        const char *at = json_string_value(json_array_get(strings, i));
        for (; at && (at = strchr(at, ',')); at++)
            count++;
    }
    return count;
}

/* Gives the end of the number, or NULL. strtoull would take signs and spaces, and is slower. */
static const char *read_digits(const char *at, uint64_t *number)
{
    const char *start = at;
    uint64_t value = 0;
    for (; *at >= '0' && *at <= '9'; at++) {
        if (value > INT64_MAX / 10)
            return NULL;
        value = value * 10 + (uint64_t)(*at - '0');
    }
    *number = value;
    return at > start ? at : NULL;
}

static const char *read_number(const char *at, const struct field *column, void *record)
{
    uint64_t value = PROFILE_NONE;
    at = *at == '-' && column->type == FIELD_INDEX ? at + 1 : read_digits(at, &value);
    return at && field_set(column, record, value) ? at : NULL;
}

static const char *read_others(const char *at, const struct field *column, struct others *others,
                               char *record)
{
    for (size_t metric = 0; metric < others->count; metric++) {
        for (enum other_figure figure = 0; figure < (enum other_figure)column->width; figure++) {
            uint64_t value;
            if (*at != ' ' || !(at = read_digits(at + 1, &value)))
                return NULL;
            others_set(others, (others_handle *)(record + column->offset), column->width, figure,
                       metric, value);
        }
    }
    return at;
}

/* Gives the end of the row's numbers, or NULL. */
static const char *read_numbers(const char *at, const struct field *columns, struct others *others,
                                void *record)
{
    for (const struct field *column = columns; at && column->key && column->type != FIELD_TEXT;
         column++) {
        if (column->type == FIELD_OTHERS)
            at = read_others(at, column, others, record);
        else
            at = column == columns || *at++ == ' ' ? read_number(at, column, record) : NULL;
    }
    return at;
}

static bool read_string(const char *at, const struct field *table, struct others *others,
                        char *records, size_t *count, struct error *error)
{
    const struct field *text = schema_text_column(table);
    while (at) {
        char *record = records + *count * table->size;
        at = read_numbers(at, table->fields, others, record);
        if (!at || (*at && *at != (text ? ' ' : ',')))
            break;
        ++*count;
        if (!*at++)
            return true;
        if (text) {
            field_set_pointer(text, record, strdup(at));
            return field_get_pointer(text, record) || error_no_memory(error);
        }
    }
    return error_set(error, "row %zu of \"%s\" is not \"%s\"", *count, table->key,
                     schema_columns(table, others).text);
}

static void sum_steps(const struct field *table, char *records, size_t count)
{
    for (const struct field *column = table->fields; column->key; column++) {
        for (size_t i = 1; column->type == FIELD_STEP && i < count; i++) {
            char *record = records + i * table->size;
            field_set(column, record,
                      field_get(column, record) + field_get(column, record - table->size));
        }
    }
}

bool rows_read(const json_t *value, const struct field *table, struct others *others,
               void **records, size_t *count, struct error *error)
{
    *records = NULL;
    *count = 0;
    const json_t *strings = json_object_get(value, "rows");
    if (!rows_fit(value, table, others) || !json_is_array(strings))
        return error_set(error, "\"%s\" is not a table with the columns \"%s\"", table->key,
                         schema_columns(table, others).text);
    size_t expected = count_rows(strings, table);
    if (expected > MOST_ROWS)
        return error_set(error, "\"%s\" is past the limit of %d rows", table->key, MOST_ROWS);
    *records = array_new(expected, table->size);
    if (!*records)
        return error_no_memory(error);
    for (size_t i = 0; i < json_array_size(strings); i++) {
        const char *text = json_string_value(json_array_get(strings, i));
        if (!read_string(text, table, others, *records, count, error))
            return false;
    }
    sum_steps(table, *records, *count);
    return true;
}
