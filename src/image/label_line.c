#include "image/label_line.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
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
    if (is_one_of(name[0], "$.") || (type != 't' && symbol_is_boundary(name)))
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

struct fields {
    const char *digits;
    char *name;
    char type; /* nm's letter, or 0 */
};

/* "ADDRESS NAME", or nm's "ADDRESS [SIZE] TYPE NAME", whose numbers have at least 8 digits. */
static struct fields split_address_first(char *line)
{
    struct fields fields = {hex_digits(line), next_field(line), 0};
    char *type = strspn(fields.name, HEX_DIGITS) >= 8 ? next_field(fields.name) : fields.name;
    bool is_padded = strspn(line, HEX_DIGITS) >= 8;
    if (is_nm_type(type) && type[1] && (is_padded || is_one_of(type[0], "TtW"))) {
        fields.type = type[0];
        fields.name = type + 1 + strspn(type + 1, BLANKS);
    }
    return fields;
}

/* "NAME 0xADDRESS", or nm -P's "NAME TYPE ADDRESS". Without 0x, a header must say the order. */
static struct fields split_name_first(char *line, const struct label_layout *layout)
{
    char *end = line[0] == '"' ? line + 1 + strcspn(line + 1, "\"") : line;
    end += strcspn(end, BLANKS ",;=|");
    char *second = end + strspn(end, SEPARATORS);
    struct fields fields = {.name = line};
    if (is_nm_type(second) && (hex_digits(next_field(second)) || is_one_of(second[0], "Uwv"))) {
        fields.type = second[0];
        fields.digits = is_one_of(fields.type, "Uwv") ? "0" : next_field(second);
    } else if (has_prefix(second) || layout->name_first) {
        fields.digits = hex_digits(second);
    }
    if (fields.digits)
        *(end - (end > line && end[-1] == ':')) = '\0';
    return fields;
}

/* The field of a header row that heads the addresses, or NULL if this is no such row. */
static const char *address_heading(char *line)
{
    static const char *const words[] = {"addr", "location", "value", "offset", "start"};
    if (strpbrk(line, "0123456789") || hex_digits(line))
        return NULL;
    for (char *field = line; *field; field = next_field(field)) {
        for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
            if (strncasecmp(field + (field[0] == '"'), words[i], strlen(words[i])) == 0)
                return field;
        }
    }
    return NULL;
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
    if (!line[0] || is_nm_filler(line))
        return NULL;
    const char *heading = layout->has_rows ? NULL : address_heading(line);
    layout->has_rows = true;
    if (heading) {
        layout->name_first = heading != line;
        return NULL;
    }

    bool address_first =
        !layout->name_first && hex_digits(line) &&
        (is_one_of(line[line[0] == '"'], "0123456789") || !has_prefix(next_field(line)));
    struct fields fields =
        address_first ? split_address_first(line) : split_name_first(line, layout);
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
