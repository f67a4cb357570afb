#include "report/html_pack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "report/html_assets.h"

enum {
    LONGEST_VARINT = 10,
    BASE64_CHUNK = 3 * 1024
};

enum coding {
    CODING_NUMBERS,
    CODING_STEPS,
    CODING_INDICES
};

static const void *field_item(struct html_field field, size_t index)
{
    return (const char *)field.items + index * field.stride + field.offset;
}

static uint64_t field_number(struct html_field field, size_t index)
{
    const void *item = field_item(field, index);
    if (field.size == sizeof(uint64_t))
        return *(const uint64_t *)item;
    return field.size == sizeof(uint32_t) ? *(const uint32_t *)item : *(const uint8_t *)item;
}

static uint64_t encode(enum coding coding, uint64_t number, uint64_t previous)
{
    if (coding == CODING_STEPS)
        return number >= previous ? 2 * (number - previous) : 2 * (previous - number) - 1;
    return coding == CODING_INDICES ? (uint32_t)(number + 1) : number;
}

static json_t *column(struct html_pack *pack, struct html_field field, enum coding coding)
{
    static const char *const names[] = {"numbers", "steps", "indices"};
    size_t start = pack->size;
    uint64_t previous = 0;
    for (size_t i = 0; i < field.count; i++) {
        if (!ARRAY_RESERVE(pack->bytes, pack->capacity, pack->size + LONGEST_VARINT))
            return NULL;
        uint64_t number = field_number(field, i);
        uint64_t rest = encode(coding, number, previous);
        for (; rest >= 0x80; rest >>= 7)
            pack->bytes[pack->size++] = (uint8_t)(rest | 0x80);
        pack->bytes[pack->size++] = (uint8_t)rest;
        previous = number;
    }
    return json_pack("{s:[s,I,I]}", "column", names[coding], (json_int_t)start,
                     (json_int_t)field.count);
}

json_t *html_numbers(struct html_pack *pack, struct html_field field)
{
    return column(pack, field, CODING_NUMBERS);
}

json_t *html_steps(struct html_pack *pack, struct html_field field)
{
    return column(pack, field, CODING_STEPS);
}

json_t *html_indices(struct html_pack *pack, struct html_field field)
{
    return column(pack, field, CODING_INDICES);
}

json_t *html_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *html_strings(struct html_field field)
{
    json_t *strings = json_array();
    for (size_t i = 0; strings && i < field.count; i++) {
        const char *text = *(const char *const *)field_item(field, i);
        strings = html_append(strings, text ? json_string_nocheck(text) : json_null());
    }
    return strings;
}

static int append_bytes(const char *bytes, size_t size, void *subject)
{
    struct html_pack *pack = subject;
    if (size == 0)
        return 0;
    if (!ARRAY_RESERVE(pack->bytes, pack->capacity, pack->size + size))
        return -1;
    memcpy(pack->bytes + pack->size, bytes, size);
    pack->size += size;
    return 0;
}

static uint8_t *deflate_data(const struct html_pack *columns, const json_t *data, uLongf *size)
{
    struct html_pack whole = {0};
    uint8_t *deflated = NULL;
    if (json_dump_callback(data, append_bytes, &whole, JSON_COMPACT) == 0 &&
        append_bytes("", 1, &whole) == 0 &&
        append_bytes((const char *)columns->bytes, columns->size, &whole) == 0) {
        *size = compressBound(whole.size);
        deflated = malloc(*size);
    }
    if (deflated && compress2(deflated, size, whole.bytes, whole.size, Z_BEST_SPEED) != Z_OK) {
        free(deflated);
        deflated = NULL;
    }
    free(whole.bytes);
    return deflated;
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
