#include "image/labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/input_file.h"

enum {
    LARGEST_FILE_MB = 256
};

#define BLANKS " \t\v\f"
#define SEPARATORS BLANKS ",;:=|"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* Which of several names for one address is kept: the lowest. */
enum strength {
    STRENGTH_GLOBAL,
    STRENGTH_LOCAL,
    STRENGTH_WEAK,
    STRENGTH_ABSOLUTE,
    STRENGTH_NOT_CODE
};

struct entry {
    uint32_t address;
    enum strength strength;
    const char *name; /* in the text, so it also gives the order of the lines */
};

struct parser {
    const char *path;
    size_t line;
    struct entry *entries;
    size_t count;
    size_t capacity;
    struct error *error;
};

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

/* Reads a field that is a hex number, and steps over it and the separators after it. */
static bool take_hex(char **cursor, uint64_t *number)
{
    char *at = *cursor + (**cursor == '"');
    if (at[0] == '0' && is_one_of(at[1], "xX"))
        at += 2;
    size_t digits = strspn(at, HEX_DIGITS);
    char *end = at + digits + (at[digits] == '"');
    if (digits == 0 || (*end && !is_one_of(*end, SEPARATORS)))
        return false;
    *number = strtoull(at, NULL, 16);
    *cursor = end + strspn(end, SEPARATORS);
    return true;
}

static bool is_nm_type(const char *at)
{
    return is_one_of(at[0], "AaBbCcDdGgIiNnpRrSsTtUuVvWw?-") &&
           (!at[1] || is_one_of(at[1], BLANKS));
}

/* Steps over the size and the type letter that nm puts before a name. */
static enum strength take_nm_type(char **cursor)
{
    char *at = *cursor;
    uint64_t size;
    if (strspn(at, HEX_DIGITS) >= 8)
        take_hex(&at, &size);
    if (!is_nm_type(at) || !at[1])
        return STRENGTH_GLOBAL;
    *cursor = at + 1 + strspn(at + 1, BLANKS);
    if (is_one_of(*at, "Tt"))
        return *at == 'T' ? STRENGTH_GLOBAL : STRENGTH_LOCAL;
    if (is_one_of(*at, "Ww"))
        return STRENGTH_WEAK;
    /* Code that is copied to RAM, or lies in a ROM, has these types. */
    return is_one_of(*at, "ADd") ? STRENGTH_ABSOLUTE : STRENGTH_NOT_CODE;
}

/* A # starts a comment unless it is inside a word, as in "{lambda()#1}". */
static char *trim_line(char *line)
{
    line += strspn(line, SEPARATORS);
    size_t length = 0;
    while (line[length] &&
           !(line[length] == '#' && (length == 0 || is_one_of(line[length - 1], SEPARATORS))))
        length++;
    while (length > 0 && is_one_of(line[length - 1], BLANKS ",;"))
        length--;
    line[length] = '\0';
    return line;
}

static char *trim_name(char *name)
{
    bool quoted = name[0] == '"';
    name += quoted;
    name[strcspn(name, quoted ? "\"" : "\t")] = '\0'; /* nm -l puts a source line after a tab */
    return name;
}

static bool parse_line(struct parser *parser, char *line)
{
    line = trim_line(line);
    char *name = line;
    uint64_t address;
    bool is_undefined = is_one_of(line[0], "Uwv") && line[1] == ' ';
    bool is_heading = line[0] && line[strlen(line) - 1] == ':' && !strpbrk(line, BLANKS);
    if (!line[0] || is_undefined || is_heading)
        return true;
    if (!take_hex(&name, &address))
        return error_set(parser->error, "%s:%zu: expected a hex address and a name, not '%.60s'",
                         parser->path, parser->line, line);
    if (address > UINT32_MAX)
        return error_set(parser->error, "%s:%zu: the address in '%.60s' does not fit in 32 bits",
                         parser->path, parser->line, line);

    enum strength strength = take_nm_type(&name);
    name = trim_name(name);
    if (!name[0])
        return error_set(parser->error, "%s:%zu: the address has no name after it", parser->path,
                         parser->line);
    if (strength == STRENGTH_NOT_CODE || name[0] == '$' || strncmp(name, ".L", 2) == 0)
        return true;
    if (!ARRAY_RESERVE(parser->entries, parser->capacity, parser->count + 1))
        return error_no_memory(parser->error);
    parser->entries[parser->count++] = (struct entry){(uint32_t)address & ~1U, strength, name};
    return true;
}

static bool parse_lines(struct parser *parser, char *text)
{
    while (*text) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        parser->line++;
        if (!parse_line(parser, text))
            return false;
        text = next;
    }
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->address != b->address)
        return ARRAY_ORDER(a->address, b->address);
    if (a->strength != b->strength)
        return ARRAY_ORDER(a->strength, b->strength);
    int order = ARRAY_ORDER(strspn(a->name, "_"), strspn(b->name, "_"));
    return order ? order : ARRAY_ORDER(a->name, b->name);
}

static bool keep_labels(struct parser *parser, struct labels *labels)
{
    if (parser->count == 0)
        return error_set(parser->error, "%s: it has no labels for code", parser->path);
    qsort(parser->entries, parser->count, sizeof *parser->entries, compare_entries);
    labels->items = array_new(parser->count, sizeof *labels->items);
    if (!labels->items)
        return error_no_memory(parser->error);
    for (size_t i = 0; i < parser->count; i++) {
        const struct entry *entry = &parser->entries[i];
        if (i > 0 && entry->address == entry[-1].address)
            continue;
        char *name = strdup(entry->name);
        if (!name)
            return error_no_memory(parser->error);
        labels->items[labels->count++] = (struct label){entry->address, name};
    }
    return true;
}

bool labels_parse(struct labels *labels, char *text, size_t size, const char *path,
                  struct error *error)
{
    *labels = (struct labels){0};
    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return error_set(error, "%s: it is UTF-16 text; save it as UTF-8", path);
    if (strlen(text) != size)
        return error_set(error,
                         "%s: it is not UTF-8 text; a labels file has a hex address and "
                         "a name on each line",
                         path);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;

    struct parser parser = {.path = path, .error = error};
    bool parsed = parse_lines(&parser, text) && keep_labels(&parser, labels);
    free(parser.entries);
    if (!parsed)
        labels_free(labels);
    return parsed;
}

bool labels_read(struct labels *labels, const char *path, struct error *error)
{
    *labels = (struct labels){0};
    size_t size;
    char *text = input_file_read(path, LARGEST_FILE_MB, &size, error);
    bool parsed = text && labels_parse(labels, text, size, path, error);
    free(text);
    return parsed;
}

const struct label *labels_before(const struct labels *labels, uint32_t address)
{
    size_t low = 0;
    for (size_t high = labels->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (labels->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &labels->items[low - 1] : NULL;
}

void labels_free(struct labels *labels)
{
    for (size_t i = 0; i < labels->count; i++)
        free(labels->items[i].name);
    free(labels->items);
    *labels = (struct labels){0};
}
