/*
 * The page's data, as web/unpack.js reads it. A table is stored by column, each column of numbers
 * as varints, and the JSON that follows them says where each begins. The whole is deflated and put
 * in base 64, so that no name can be taken for markup.
 *
 * As in the JSON writer, calls follow one another unchecked, and pack_write_page reports a failure.
 */
#ifndef EMUPROF_PAGE_PACK_H
#define EMUPROF_PAGE_PACK_H

#include "base/error.h"
#include "base/json_writer.h"
#include "file/fields.h"

/* A zeroed one is empty. Its user opens and closes the JSON's outer object. */
struct pack {
    struct json_writer json;
    uint8_t *bytes;
    size_t size;
    size_t capacity;
};

/* Notes that memory ran out unless `fine`, and gives `fine`. */
bool pack_check(struct pack *pack, bool fine);

/* Adds a column for each field to the object that is open, or to a new one under `key`. */
#define PACK_COLUMNS(pack, fields, rows, count)                                                    \
    pack_columns(pack, fields, rows, sizeof *(rows), count)
#define PACK_TABLE(pack, key, fields, rows, count)                                                 \
    pack_table(pack, key, fields, rows, sizeof *(rows), count)

void pack_columns(struct pack *pack, const struct field *fields, const void *rows, size_t row_size,
                  size_t count);
void pack_table(struct pack *pack, const char *key, const struct field *fields, const void *rows,
                size_t row_size, size_t count);

/* One column, from a plain array. */
void pack_indices(struct pack *pack, const char *key, const uint32_t *indices, size_t count);

/* Adds the fields of one record to the object that is open. PROFILE_NONE becomes -1. */
void pack_members(struct pack *pack, const struct field *fields, const void *record);

/* Adds a name, shortened, to the array that is open. */
void pack_short_name(struct pack *pack, const char *name);

/* Writes the page around its data, and frees the pack. */
bool pack_write_page(struct pack *pack, FILE *out, struct error *error);

#endif
