#include "names/search.h"

#include <string.h>

#include "base/text.h"
#include "names/syntax.h"

enum closeness {
    MATCH_NONE,
    MATCH_UNSCOPED, /* "draw" for "ui::Panel::draw(int)" */
    MATCH_CLONE,    /* "draw" for "draw.constprop.0" */
    MATCH_BARE,     /* "ui::Panel::draw" for "ui::Panel::draw(int)" */
    MATCH_EXACT
};

void name_search_begin(struct name_search *search, const char *text)
{
    *search = (struct name_search){.text = text, .name = text};
    for (const char *at = text; *at && *at != '['; at++) {
        if (at[0] == ':' && at[1] == ':') {
            at++;
        } else if (at[0] == ':') {
            search->name = at + 1;
            search->file_length = (size_t)(at - text);
        }
    }
    search->suggestion.typed = search->name;
}

/* A scope that was all brackets, as an anonymous namespace is, goes with its "::". */
static bool lacks_scope(const char *bare, size_t length)
{
    return length == 0 || (length >= 2 && bare[length - 1] == ':' && bare[length - 2] == ':');
}

/* How many characters open a Rust "<Type>", "<Type as Trait>" or "<impl Trait for Type>" here. */
static size_t impl_opening(const char *name, const char *at)
{
    return text_starts_with(at, "<impl ") ? strlen("<impl ") : at == name && *at == '<';
}

/* A method's trait is left out as if in brackets, up to the '>' after it. */
static bool opens_brackets(const char *at, size_t depth)
{
    return strchr("<[(", *at) || (depth == 0 && text_starts_with(at, " as "));
}

/* A space ends a return type, unless it comes before template arguments or after parameters. */
static bool ends_return_type(const char *name, const char *at)
{
    return at[1] != '<' && !(at > name && at[-1] == ')');
}

/*
 * Leaves out a name's return type, everything in brackets, its qualifiers and any suffix. A Rust
 * method keeps its type as its scope: "<app::Ring<u8> as Draw>::draw::<u32>" gives
 * "app::Ring::draw".
 */
static void make_bare(const char *name, char *bare, size_t room)
{
    size_t length = 0;
    size_t depth = 0;
    size_t verbatim = 0;
    for (const char *at = name; *at && length + 1 < room; at++) {
        if (depth == 0 && verbatim == 0)
            verbatim = name_operator_length(name, at);
        if (verbatim > 0) {
            verbatim--;
            bare[length++] = *at;
        } else if (depth == 0 && impl_opening(name, at)) {
            at += impl_opening(name, at) - 1;
            length = 0;
        } else if (opens_brackets(at, depth)) {
            depth++;
        } else if (text_starts_with(at, "->") || text_starts_with(at, "::<")) {
            at++;
        } else if (depth > 0 || *at == '>') {
            depth -= depth > 0 && strchr(">])", *at);
        } else if (*at == '.' || (*at == ' ' && !strpbrk(at, "(:"))) {
            break;
        } else if (*at == ' ') {
            length = ends_return_type(name, at) ? 0 : length;
        } else if (*at != ':' || !lacks_scope(bare, length)) {
            bare[length++] = *at;
        }
    }
    bare[length] = '\0';
}

static const char *after_scope(const char *name)
{
    const char *scope = strstr(name, "::");
    return scope ? scope + 2 : NULL;
}

/* As "scale(int)" is in "ui::scale(int) const", and "twice<int>" in "int twice<int>(int)". */
static bool is_in_name(const char *wanted, const char *name)
{
    const char *at = strpbrk(wanted, "(<.") ? strstr(name, wanted) : NULL;
    return at && (at == name || strchr(" :", at[-1])) && strchr("( .", at[strlen(wanted)]);
}

/* As "main" and "loop" are of "main + loop", which labels on a saved profile can give. */
static bool is_part_of_row(const char *wanted, const char *name)
{
    const char *plus = strstr(name, " + ");
    return plus && (strcmp(plus + strlen(" + "), wanted) == 0 ||
                    (strlen(wanted) == (size_t)(plus - name) && strstr(name, wanted) == name));
}

static enum closeness closeness_of(const char *wanted, const struct name_candidate *candidate,
                                   const char *bare)
{
    const char *name = candidate->name;
    if (strcmp(wanted, name) == 0 || (candidate->symbol && strcmp(wanted, candidate->symbol) == 0))
        return MATCH_EXACT;
    if (strcmp(wanted, bare) == 0 || is_in_name(wanted, name))
        return strchr(name, '.') && !strstr(name, "...") ? MATCH_CLONE : MATCH_BARE;
    if (is_part_of_row(wanted, name))
        return MATCH_UNSCOPED;
    for (const char *inner = after_scope(bare); inner; inner = after_scope(inner)) {
        if (strcmp(wanted, inner) == 0)
            return MATCH_UNSCOPED;
    }
    return MATCH_NONE;
}

static bool is_path_end(const char *end, size_t length, const char *path)
{
    size_t whole = path ? strlen(path) : 0;
    return whole >= length && memcmp(path + whole - length, end, length) == 0 &&
           (whole == length || strchr("/\\", path[whole - length - 1]));
}

/* A symbol table keeps only a file's name, where the user may give its folder too. */
static bool is_in_file(const struct name_search *search, const struct name_candidate *candidate)
{
    size_t length = search->file_length;
    if (length == 0 || is_path_end(search->text, length, candidate->image))
        return true;
    const char *file = candidate->file;
    size_t folder = length;
    while (folder > 0 && !strchr("/\\", search->text[folder - 1]))
        folder--;
    if (!file || text_base_name(file) != file || folder == length)
        folder = 0;
    return is_path_end(search->text + folder, length - folder, file);
}

static void list_match(struct name_search *search, const struct name_candidate *candidate)
{
    size_t used = strlen(search->list);
    size_t room = sizeof search->list - used;
    char place[20] = "";
    if (candidate->address != NAME_INLINED)
        snprintf(place, sizeof place, " at 0x%08x", (unsigned)candidate->address);
    const char *file = text_base_name(candidate->file ? candidate->file : candidate->image);
    int length = snprintf(search->list + used, room, "%s%s%s%.200s%s", used ? ", " : "", file,
                          file[0] ? ":" : "", candidate->name, place);
    if (length > 0 && (size_t)length < room)
        search->listed++;
    else
        search->list[used] = '\0';
}

void name_search_offer(struct name_search *search, const struct name_candidate *candidate)
{
    if (!search->name[0] || !is_in_file(search, candidate))
        return;
    char bare[1024];
    make_bare(candidate->name, bare, sizeof bare);
    int closeness = (int)closeness_of(search->name, candidate, bare);
    if (closeness == MATCH_NONE && search->matches == 0) {
        for (const char *inner = bare; inner; inner = after_scope(inner))
            suggest_consider(&search->suggestion, inner);
    }
    if (closeness == MATCH_NONE || closeness < search->closeness)
        return;

    if (closeness > search->closeness) {
        search->closeness = closeness;
        search->matches = search->listed = 0;
        search->list[0] = '\0';
    } else if (candidate->id == search->id) {
        return;
    }
    search->matches++;
    search->id = candidate->id;
    list_match(search, candidate);
}

bool name_search_end(const struct name_search *search, const char *where, uint32_t *id,
                     struct error *error)
{
    if (search->matches == 0) {
        error_set(error, "no function '%.300s' %s", search->text, where);
        return suggest_in_error(&search->suggestion, error);
    }
    if (search->matches > 1)
        return error_set(error, "'%.200s' names %zu functions; give FILE:NAME or the address: %s%s",
                         search->text, search->matches, search->list,
                         search->listed < search->matches ? ", ..." : "");
    *id = search->id;
    return true;
}
