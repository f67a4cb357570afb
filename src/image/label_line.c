#include "image/label_line.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "image/symbol_names.h"

#define BLANKS " \t\v\f"
#define SEPARATORS BLANKS ",;:=|"
#define HEX_DIGITS "0123456789abcdefABCDEF"

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static char *next_field(char *at)
{
    at += strcspn(at, SEPARATORS);
    return at + strspn(at, SEPARATORS);
}

static bool has_prefix(const char *field)
{
    field += field[0] == '"';
    return field[0] == '0' && is_one_of(field[1], "xX");
}

/* The digits of a field that is a hex number; otherwise NULL. */
static const char *hex_digits(const char *field)
{
    const char *digits = field + (field[0] == '"') + (has_prefix(field) ? 2 : 0);
    const char *end = digits + strspn(digits, HEX_DIGITS);
    if (end == digits)
        return NULL;
    end += *end == '"';
    return !*end || is_one_of(*end, SEPARATORS) ? digits : NULL;
}

/* A # starts a comment unless it is inside a word, as in "{lambda()#1}". */
static char *trim_line(char *line)
{
    size_t length = 0;
    while (line[length] &&
           !(line[length] == '#' && (length == 0 || is_one_of(line[length - 1], SEPARATORS))))
        length++;
    while (length > 0 && is_one_of(line[length - 1], BLANKS ",;"))
        length--;
    line[length] = '\0';
    return line;
}

/* A name may hold spaces, and commas between brackets. Whatever follows it is left out. */
static char *trim_name(char *name)
{
    if (name[0] == '"') {
        name[1 + strcspn(name + 1, "\"")] = '\0';
        return name + 1;
    }
    size_t depth = 0;
    char *end = name;
    for (; *end && *end != '\t' && (depth > 0 || !is_one_of(*end, ",;")); end++) {
        depth += is_one_of(*end, "(<[{");
        depth -= depth > 0 && is_one_of(*end, ")>]}");
    }
    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
    return name;
}

static bool is_nm_type(const char *field)
{
    return is_one_of(field[0], "AaBbCcDdGgIiNnpRrSsTtUuVvWw?-") && (!field[1] || field[1] == ' ');
}

static enum label_kind nm_kind(char type, const char *name, uint64_t address)
{
    if (is_one_of(name[0], "$.") || symbol_is_compiler_label(name, type == 't') ||
        (type != 't' && symbol_is_boundary(name)))
        return LABEL_NONE;
    switch (type) {
    case 'T':
        return LABEL_GLOBAL;
    case 't':
        return LABEL_LOCAL;
    case 'W':
        return LABEL_WEAK;
    case 'A':
        return address & 1 ? LABEL_WEAK : LABEL_ABSOLUTE; /* the Thumb bit marks a function */
    default:
        return LABEL_NONE;
    }
}

struct label_fields {
    const char *digits;
    char *name;
    char type; /* nm's letter, or 0 */
};

/* "ADDRESS NAME", or nm's "ADDRESS [SIZE] TYPE NAME", whose numbers have at least 8 digits. */
static struct label_fields split_address_first(char *line)
{
    struct label_fields fields = {hex_digits(line), next_field(line), 0};
    char *type = strspn(fields.name, HEX_DIGITS) >= 8 ? next_field(fields.name) : fields.name;
    bool is_padded = strspn(line, HEX_DIGITS) >= 8;
    if (is_nm_type(type) && type[1] && (is_padded || is_one_of(type[0], "TtW"))) {
        fields.type = type[0];
        fields.name = type + 1 + strspn(type + 1, BLANKS);
    }
    return fields;
}

/* "NAME 0xADDRESS", or nm -P's "NAME TYPE ADDRESS". Without 0x, the order would be unclear. */
static struct label_fields split_name_first(char *line)
{
    char *end = line[0] == '"' ? line + 1 + strcspn(line + 1, "\"") : line;
    end += strcspn(end, BLANKS ",;=|");
    char *second = end + strspn(end, SEPARATORS);
    struct label_fields fields = {.name = line};
    if (is_nm_type(second) && (hex_digits(next_field(second)) || is_one_of(second[0], "Uwv"))) {
        fields.type = second[0];
        fields.digits = is_one_of(fields.type, "Uwv") ? "0" : next_field(second);
    } else if (has_prefix(second)) {
        fields.digits = hex_digits(second);
    }
    if (fields.digits)
        *(end - (end > line && end[-1] == ':')) = '\0';
    return fields;
}

/* The start of the next column, or NULL after the last. */
static char *next_column(char *at, char separator)
{
    for (bool quoted = false; *at; at++) {
        quoted ^= *at == '"';
        if (*at == separator && !quoted)
            return at + 1 + strspn(at + 1, " ");
    }
    return NULL;
}

/* The column whose heading holds the earliest of the words, or -1. */
static int find_heading(char *header, char separator, const char *const *words)
{
    for (; *words; words++) {
        int column = 0;
        for (char *at = header; at; column++) {
            char *next = next_column(at, separator);
            for (; *at && at != next; at++) {
                if (strncasecmp(at, *words, strlen(*words)) == 0)
                    return column;
            }
            at = next;
        }
    }
    return -1;
}

static bool read_header(char *line, struct label_layout *layout)
{
    static const char *const addresses[] = {"addr", "location", "start", "value", "offset", NULL};
    static const char *const names[] = {"name", "label", "symbol", "function", NULL};
    if (strpbrk(line, "0123456789") || hex_digits(line))
        return false;
    const char *mark = strpbrk(line, "\t;,|");
    layout->separator = *(mark ? mark : " ");
    layout->address_column = find_heading(line, layout->separator, addresses);
    layout->name_column = find_heading(line, layout->separator, names);
    layout->has_header = layout->address_column >= 0 && layout->name_column >= 0 &&
                         layout->address_column != layout->name_column;
    return layout->has_header;
}

static struct label_fields split_columns(char *line, const struct label_layout *layout)
{
    struct label_fields fields = {.name = line + strlen(line)};
    for (int column = 0; line; column++) {
        char *next = next_column(line, layout->separator);
        if (column == layout->address_column)
            fields.digits = hex_digits(line);
        if (column == layout->name_column) {
            fields.name = line;
            if (next)
                next[-1] = '\0'; /* the separator or a space after it, which trim_name drops */
        }
        line = next;
    }
    return fields;
}

static struct label_fields split(char *line, const struct label_layout *layout)
{
    if (layout->has_header)
        return split_columns(line, layout);
    line += strspn(line, SEPARATORS);
    /* In "add 0x100" the first field is a name, though it could be a number. */
    bool address_first = hex_digits(line) && (is_one_of(line[line[0] == '"'], "0123456789") ||
                                              !has_prefix(next_field(line)));
    return address_first ? split_address_first(line) : split_name_first(line);
}

/* nm lists undefined symbols with no address, and heads each of several files with its name. */
static bool is_nm_filler(const char *line)
{
    return (is_one_of(line[0], "Uwv") && line[1] == ' ' && !has_prefix(line + 2)) ||
           (line[strlen(line) - 1] == ':' && !strpbrk(line, BLANKS) && !hex_digits(line));
}

const char *label_line_parse(struct label_line *label, char *line, struct label_layout *layout)
{
    label->kind = LABEL_NONE;
    line = trim_line(line);
    line += strspn(line, " ");
    if (!line[0] || is_nm_filler(line) || (!layout->has_rows && strncmp(line, "sep=", 4) == 0))
        return NULL;
    bool is_header = !layout->has_rows && read_header(line, layout);
    layout->has_rows = true;
    if (is_header)
        return NULL;

    struct label_fields fields = split(line, layout);
    if (!fields.digits)
        return "expected a hex address and a name";
    uint64_t address = strtoull(fields.digits, NULL, 16);
    if (address > UINT32_MAX)
        return "the address does not fit in 32 bits";
    label->name = trim_name(fields.name);
    if (!label->name[0])
        return "the address has no name";
    label->address = (uint32_t)address & ~1U;
    label->kind = fields.type ? nm_kind(fields.type, label->name, address) : LABEL_PLAIN;
    return NULL;
}
