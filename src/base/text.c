#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *text_format_list(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);

    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

/* The C library's decoders follow the host's locale, which a library may not depend on. */
size_t text_character(const char *text, uint32_t *code_point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        *code_point = bytes[0];
        return 1;
    }
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;

    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    *code_point = value;
    bool surrogate = value >= 0xd800 && value <= 0xdfff;
    return value < least[length] || value > 0x10ffff || surrogate ? 0 : length;
}

/* The length of the next character if it may stand as it is, and otherwise 0. */
static size_t plain_length(const char *text, bool allows_controls)
{
    uint32_t code_point = 0;
    size_t length = text_character(text, &code_point);
    bool is_control = code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
    return allows_controls || !is_control ? length : 0;
}

static char *escaped(const char *bytes, bool allows_controls)
{
    const char *at = bytes;
    while (*at >= ' ' && *at <= '~')
        at++;
    if (!*at)
        return strdup(bytes);

    size_t room = (size_t)(at - bytes) + 1;
    while (*at) {
        size_t length = plain_length(at, allows_controls);
        room += length ? length : strlen("\\x00");
        at += length ? length : 1;
    }

    char *text = malloc(room);
    if (!text)
        return NULL;
    char *end = text;
    while (*bytes) {
        size_t length = plain_length(bytes, allows_controls);
        if (!length)
            end += snprintf(end, sizeof "\\x00", "\\x%02x", (unsigned char)*bytes++);
        while (length--)
            *end++ = *bytes++;
    }
    *end = '\0';
    return text;
}

char *text_to_utf8(const char *bytes)
{
    return escaped(bytes, true);
}

char *text_made_safe(const char *bytes)
{
    return escaped(bytes, false);
}

void text_print_safely(const char *text, FILE *out)
{
    while (*text) {
        size_t length = plain_length(text, false);
        if (length) {
            fwrite(text, 1, length, out);
            text += length;
        } else {
            fprintf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *text_after_tag(const char *text, const char *tag)
{
    if (!text_starts_with(text, tag))
        return NULL;
    text += strlen(tag);
    return text[0] == ':' && text[1] != ':' ? text + 1 : NULL;
}

size_t text_byte_order_mark(const char *bytes, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && text_starts_with(bytes, mark) ? strlen(mark) : 0;
}

char *text_cut_line(char *text)
{
    char *end = text + strcspn(text, "\r\n");
    char *next = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return next;
}

int text_order(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

const char *text_base_name(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++) {
        if (*at == '/' || *at == '\\')
            name = at + 1;
    }
    return name;
}

bool text_to_number(const char *text, uint64_t *number)
{
    bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *digits = hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *number = strtoull(digits, NULL, hex ? 16 : 10);
    return errno == 0;
}
