/*
 * The page's data, as web/unpack.js reads it: JSON, a zero byte and the columns of numbers that
 * the JSON refers to, all deflated and in base 64, so that no name can be taken for markup.
 *
 * As in jansson, a function that gives a json_t gives a new reference, or NULL without memory.
 */
#ifndef EMUPROF_REPORT_HTML_PACK_H
#define EMUPROF_REPORT_HTML_PACK_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* A zeroed one is empty. */
struct html_pack {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
};

/* One member of each struct in an array. */
struct html_field {
    const void *items;
    size_t count;
    size_t stride;
    size_t offset;
    size_t size;
};

#define HTML_FIELD(items, count, member)                                                           \
    ((struct html_field){(items), (count), sizeof *(items),                                        \
                         offsetof(__typeof__(*(items)), member),                                   \
                         sizeof(__typeof__((items)->member))})

/* The items of an array of numbers or strings. */
#define HTML_ITEMS(items, count)                                                                   \
    ((struct html_field){(items), (count), sizeof *(items), 0, sizeof *(items)})

/* Unsigned numbers of 1, 4 or 8 bytes. */
json_t *html_numbers(struct html_pack *pack, struct html_field field);

/* The same, stored as differences, for numbers that are close to their neighbours. */
json_t *html_steps(struct html_pack *pack, struct html_field field);

/* Indices, of which PROFILE_NONE becomes -1. */
json_t *html_indices(struct html_pack *pack, struct html_field field);

/* Strings, of which NULL becomes null. */
json_t *html_strings(struct html_field field);

/* Appends to a JSON array and gives it back; on failure, releases both and gives NULL. */
json_t *html_append(json_t *array, json_t *item);

/* Writes the page around `data`, which may be NULL for want of memory. Frees it and the pack. */
bool html_write_page(struct html_pack *pack, json_t *data, FILE *out, struct error *error);

#endif
