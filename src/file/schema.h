/* The profile file's layout as data, so that its reader and its writer cannot disagree. */
#ifndef EMUPROF_FILE_SCHEMA_H
#define EMUPROF_FILE_SCHEMA_H

#include "profile/profile.h"

#define SCHEMA_FORMAT "emuprof"

enum {
    SCHEMA_VERSION = 2,
    SCHEMA_LONGEST_KEY = METRIC_LONGEST_WORD + sizeof ".percentile_99"
};

enum field_type {
    FIELD_NUMBER,
    FIELD_STEP, /* a column less the row before it, so that an insertion changes one row */
    FIELD_FLAG,
    FIELD_CHOICE,
    FIELD_TEXT,
    FIELD_TEXTS,
    FIELD_WORD,     /* a metric's name or unit */
    FIELD_OTHERS,   /* a number "METRIC.FIGURE" for each other metric and each of `choices` */
    FIELD_INDEX,    /* PROFILE_NONE if absent, as are the next three */
    FIELD_FILE,     /* an index, or in a baseline an id */
    FIELD_FUNCTION, /* an index, or in a baseline an id */
    FIELD_NODE,     /* an index, or in a baseline a chain */
    FIELD_RECORD,
    FIELD_POINTER, /* to one record, or NULL */
    FIELD_KEYED,   /* a record for each of `choices` */
    FIELD_LIST,    /* of records */
    FIELD_TABLE,   /* records as rows of numbers in strings, which parse several times faster */
    FIELD_TREE     /* a context's nodes, as a table of schema_rows */
};

/* A struct's member. A list of them ends with a NULL key. */
struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    size_t size; /* of the member, or of one of its records */
    size_t count_offset;
    const struct field *fields;
    const char *const *choices;
    enum other_figure_count width; /* how many of `choices` OTHERS has */
    bool required;                 /* the rest are left out when zero or empty */
};

/* A node. Its parent is the last row before it that is one less deep. */
struct schema_row {
    uint32_t depth;
    others_handle others;
    uint64_t self;
    uint64_t idle;
    uint64_t calls;
    uint32_t function;
    char *id; /* in place of `function` in a baseline */
};

/* The metrics come first, since they decide the columns of the rest. */
extern const struct field schema_metrics[];
extern const struct field schema_profile[];
extern const struct field schema_tree;
extern const struct field schema_baseline_tree;

/* A table's column names, with spaces between. */
struct schema_columns {
    char text[80 + METRIC_MOST_OTHERS * FIGURES_PATH * SCHEMA_LONGEST_KEY];
};
struct schema_columns schema_columns(const struct field *table, const struct others *others);

/* "cycles.self" */
struct schema_key {
    char text[SCHEMA_LONGEST_KEY];
};
struct schema_key schema_other_key(const struct metric *metric, const char *figure);

/* The column that takes the rest of each row, or NULL. */
const struct field *schema_text_column(const struct field *table);

/* A member that is a number of any width, a flag, a choice or an index. */
static inline uint64_t schema_get(const struct field *field, const void *record)
{
    const void *member = (const char *)record + field->offset;
    if (field->size == sizeof(uint8_t))
        return *(const uint8_t *)member;
    return field->size == sizeof(uint32_t) ? *(const uint32_t *)member : *(const uint64_t *)member;
}
/* Gives false if the value does not fit. */
bool schema_set(const struct field *field, void *record, uint64_t value);

/* A member that is a pointer. */
void *schema_get_pointer(const struct field *field, const void *record);
void schema_set_pointer(const struct field *field, void *record, void *pointer);

/* The count beside a member that is an array. */
size_t schema_get_count(const struct field *field, const void *record);
void schema_set_count(const struct field *field, void *record, size_t count);

#endif
