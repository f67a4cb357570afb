/*
 * The page's data, as web/unpack.js reads it: columns of numbers and the JSON that refers to them,
 * deflated and in base 64, so that no name can be taken for markup.
 *
 * Every json_t that is passed is consumed, and NULL stands for want of memory both ways. So calls
 * can follow one another unchecked, and html_write_page reports the failure.
 */
#ifndef EMUPROF_PAGE_PACK_H
#define EMUPROF_PAGE_PACK_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"
#include "base/json_build.h"

/* A zeroed one is empty. */
struct html_pack {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed;
};

enum html_coding {
    HTML_NUMBERS, /* unsigned, of 1, 4 or 8 bytes */
    HTML_STEPS,   /* the same, stored as differences because neighbours are close */
    HTML_SIGNED,  /* int64_t */
    HTML_INDICES, /* PROFILE_NONE becomes -1 */
    HTML_STRINGS  /* NULL becomes null */
};

/* One member of each struct in an array. A list of them ends with a NULL key. */
struct html_column {
    const char *key;
    enum html_coding coding;
    size_t stride;
    size_t offset;
    size_t size;
};

#define HTML_COLUMN(key, coding, type, member)                                                     \
    {                                                                                              \
        (key), HTML_##coding, sizeof(struct type), offsetof(struct type, member),                  \
            sizeof(((struct type *)0)->member)                                                     \
    }

/* Adds the columns of `count` rows to a JSON object, and gives it back. */
json_t *html_columns(struct html_pack *pack, json_t *table, const struct html_column *columns,
                     const void *rows, size_t count);

/* A new JSON object of those columns. */
json_t *html_table(struct html_pack *pack, const struct html_column *columns, const void *rows,
                   size_t count);

json_t *html_strings(const char *const *strings, size_t count);
json_t *html_number(uint64_t number);
json_t *html_index(uint32_t index);

/* Writes the page around its data, and frees the pack. */
bool html_write_page(struct html_pack *pack, json_t *data, FILE *out, struct error *error);

#endif
