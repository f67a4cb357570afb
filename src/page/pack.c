#include "page/pack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "page/assets.h"

enum {
    LONGEST_VARINT = 10,
    BASE64_CHUNK = 3 * 1024
};

json_t *html_number(uint64_t number)
{
    return json_integer((json_int_t)number);
}

json_t *html_index(uint32_t index)
{
    return json_integer((int32_t)index);
}

static const void *cell(const struct html_column *column, const void *rows, size_t row)
{
    return (const char *)rows + row * column->stride + column->offset;
}

static json_t *pack_strings(const struct html_column *column, const void *rows, size_t count)
{
    json_t *strings = json_array();
    for (size_t i = 0; strings && i < count; i++) {
        const char *text = *(const char *const *)cell(column, rows, i);
        strings = with_item(strings, text ? json_string_nocheck(text) : json_null());
    }
    return strings;
}

json_t *html_strings(const char *const *strings, size_t count)
{
    static const struct html_column whole = {.stride = sizeof(char *)};
    return pack_strings(&whole, strings, count);
}

static uint64_t number_at(const struct html_column *column, const void *rows, size_t row)
{
    const void *item = cell(column, rows, row);
    if (column->size == sizeof(uint64_t))
        return *(const uint64_t *)item;
    return column->size == sizeof(uint32_t) ? *(const uint32_t *)item : *(const uint8_t *)item;
}

/* 0, -1, 1, -2... become 0, 1, 2, 3... */
static uint64_t zigzag(uint64_t number)
{
    return number >> 63 ? ~(number << 1) : number << 1;
}

static uint64_t encode(enum html_coding coding, uint64_t number, uint64_t previous)
{
    switch (coding) {
    case HTML_STEPS:
        return zigzag(number - previous);
    case HTML_SIGNED:
        return zigzag(number);
    case HTML_INDICES:
        return (uint32_t)(number + 1);
    default:
        return number;
    }
}

static json_t *pack_numbers(struct html_pack *pack, const struct html_column *column,
                            const void *rows, size_t count)
{
    static const char *const codings[] = {"numbers", "steps", "signed", "indices"};
    size_t start = pack->size;
    uint64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        if (!ARRAY_RESERVE(pack->bytes, pack->capacity, pack->size + LONGEST_VARINT))
            return NULL;
        uint64_t number = number_at(column, rows, i);
        uint64_t rest = encode(column->coding, number, previous);
        for (; rest >= 0x80; rest >>= 7)
            pack->bytes[pack->size++] = (uint8_t)(rest | 0x80);
        pack->bytes[pack->size++] = (uint8_t)rest;
        previous = number;
    }
    return json_pack("{s:[s,I,I]}", "column", codings[column->coding], (json_int_t)start,
                     (json_int_t)count);
}

json_t *html_columns(struct html_pack *pack, json_t *table, const struct html_column *columns,
                     const void *rows, size_t count)
{
    for (const struct html_column *column = columns; table && column->key; column++)
        table =
            with_member(table, column->key,
                        column->coding == HTML_STRINGS ? pack_strings(column, rows, count)
                                                       : pack_numbers(pack, column, rows, count));
    return table;
}

json_t *html_table(struct html_pack *pack, const struct html_column *columns, const void *rows,
                   size_t count)
{
    return html_columns(pack, json_object(), columns, rows, count);
}

static int append_bytes(const char *bytes, size_t size, void *subject)
{
    struct html_pack *pack = subject;
    /* jansson carries on after a failure inside a key, so the failure has to last. */
    pack->failed |= !ARRAY_RESERVE(pack->bytes, pack->capacity, pack->size + size);
    if (pack->failed)
        return -1;
    memcpy(pack->bytes + pack->size, bytes, size);
    pack->size += size;
    return 0;
}

/* The JSON follows the columns. It holds no zero byte, so the last one marks where it starts. */
static uint8_t *deflate_data(struct html_pack *pack, const json_t *data, uLongf *size)
{
    if (append_bytes("", 1, pack) != 0 ||
        json_dump_callback(data, append_bytes, pack, JSON_COMPACT) != 0)
        return NULL;
    *size = compressBound(pack->size);
    uint8_t *deflated = malloc(*size);
    if (deflated && compress2(deflated, size, pack->bytes, pack->size, Z_BEST_SPEED) == Z_OK)
        return deflated;
    free(deflated);
    return NULL;
}

/* Without padding, which atob does not need. */
static void write_base64(const uint8_t *bytes, size_t size, FILE *out)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < size; start += BASE64_CHUNK) {
        char text[BASE64_CHUNK / 3 * 4];
        size_t length = 0;
        unsigned held = 0;
        unsigned bits = 0;
        for (size_t i = start; i < size && i < start + BASE64_CHUNK; i++) {
            held = held << 8 | bytes[i];
            for (bits += 8; bits >= 6; bits -= 6)
                text[length++] = digits[held >> (bits - 6) & 63];
        }
        if (bits > 0)
            text[length++] = digits[held << (6 - bits) & 63];
        fwrite(text, 1, length, out);
    }
}

bool html_write_page(struct html_pack *pack, json_t *data, FILE *out, struct error *error)
{
    uLongf size = 0;
    uint8_t *deflated = data ? deflate_data(pack, data, &size) : NULL;
    json_decref(data);
    free(pack->bytes);
    *pack = (struct html_pack){0};
    if (!deflated)
        return error_no_memory(error);

    const char *page = (const char *)html_page_template;
    const char *mark = strstr(page, HTML_DATA_MARK);
    fwrite(page, 1, (size_t)(mark - page), out);
    write_base64(deflated, size, out);
    fputs(mark + strlen(HTML_DATA_MARK), out);
    free(deflated);
    return !ferror(out) || error_set(error, "cannot write the page: %s", strerror(errno));
}
