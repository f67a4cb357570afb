#include "image/name_search.h"

#include <string.h>

#include "base/text.h"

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

/* Leaves out a name's template arguments and ABI tags, and all from its parameters or suffix on. */
static void make_bare(const char *name, char *bare, size_t room)
{
    static const char anonymous[] = "(anonymous namespace)::";
    size_t length = 0;
    size_t depth = 0;
    for (const char *at = name; *at && length + 1 < room; at++) {
        if (strncmp(at, anonymous, sizeof anonymous - 1) == 0)
            at += sizeof anonymous - 2;
        else if (*at == '<' || *at == '[')
            depth++;
        else if (depth > 0)
            depth -= *at == '>' || *at == ']';
        else if (*at == '.' || (*at == '(' && !strstr(at, ")::")))
            break;
        else
            bare[length++] = *at;
    }
    bare[length] = '\0';
}

static const char *after_scope(const char *name)
{
    const char *scope = strstr(name, "::");
    return scope ? scope + 2 : NULL;
}

static enum closeness closeness_of(const char *wanted, const struct name_candidate *candidate,
                                   const char *bare)
{
    const char *name = candidate->name;
    if (strcmp(wanted, name) == 0 || (candidate->symbol && strcmp(wanted, candidate->symbol) == 0))
        return MATCH_EXACT;
    size_t length = strlen(wanted);
    if (strcmp(wanted, bare) == 0 ||
        (strncmp(wanted, name, length) == 0 && strchr("( .", name[length])))
        return strchr(name, '.') ? MATCH_CLONE : MATCH_BARE;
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
