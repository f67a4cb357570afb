#include "page/code.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/string_set.h"
#include "query/inlines.h"
#include "query/names.h"

static const struct html_column file_columns[] = {
    HTML_COLUMN("path", STRINGS, profile_file, path),
    HTML_COLUMN("text", STRINGS, profile_file, text),
    {0},
};

static const struct html_column location_columns[] = {
    HTML_COLUMN("file", INDICES, profile_location, file),
    HTML_COLUMN("line", STEPS, profile_location, line),
    HTML_COLUMN("caller", INDICES, profile_location, caller),
    {0},
};

static const struct html_column site_columns[] = {
    HTML_COLUMN("fn", STEPS, profile_site, function),
    HTML_COLUMN("location", STEPS, profile_site, location),
    HTML_COLUMN("count", STEPS, profile_site, count),
    {0},
};

static const struct html_column inline_columns[] = {
    HTML_COLUMN("fn", STEPS, inline_node, function),
    HTML_COLUMN("parent", INDICES, inline_node, parent),
    HTML_COLUMN("depth", NUMBERS, inline_node, depth),
    HTML_COLUMN("self", NUMBERS, inline_node, self),
    HTML_COLUMN("total", NUMBERS, inline_node, total),
    {0},
};

static const struct html_column name_column[] = {
    {"inlined", HTML_INDICES, sizeof(uint32_t), 0, sizeof(uint32_t)},
    {0},
};

/* C++ inlines a few very long names in very many places, so each is stored once, and shortened. */
static bool number_name(struct string_set *names, const char *name, uint32_t *number)
{
    *number = name ? string_set_take(names, strdup(name)) : PROFILE_NONE;
    return !name || *number != MAP_ABSENT;
}

static json_t *pack_short_names(const struct string_set *names)
{
    json_t *strings = json_array();
    for (size_t i = 0; strings && i < names->count; i++) {
        char *name = names_shorten(names->items[i]);
        strings = with_item(strings, json_string_nocheck(name));
        free(name);
    }
    return strings;
}

static json_t *pack_locations(struct html_pack *pack, const struct profile *profile,
                              struct string_set *names)
{
    size_t count = profile->location_count;
    uint32_t *numbers = array_new(count, sizeof *numbers);
    bool fine = numbers != NULL;
    for (size_t i = 0; fine && i < count; i++)
        fine = number_name(names, profile->locations[i].inlined, &numbers[i]);
    json_t *table = fine ? html_table(pack, name_column, numbers, count) : NULL;
    free(numbers);
    return html_columns(pack, table, location_columns, profile->locations, count);
}

static json_t *pack_inlines(struct html_pack *pack, const struct profile *profile,
                            struct string_set *names)
{
    struct inlines inlines;
    bool computed = inlines_compute(&inlines, profile);
    uint32_t *numbers = computed ? array_new(inlines.count, sizeof *numbers) : NULL;
    bool fine = numbers != NULL;
    for (size_t i = 0; fine && i < inlines.count; i++) {
        const struct inline_node *node = &inlines.nodes[i];
        fine = number_name(names, node->depth ? node->name : NULL, &numbers[i]);
    }
    json_t *table = fine ? html_table(pack, name_column, numbers, inlines.count) : NULL;
    table = html_columns(pack, table, inline_columns, inlines.nodes, inlines.count);
    free(numbers);
    inlines_free(&inlines);
    return table;
}

json_t *html_add_code(struct html_pack *pack, json_t *data, const struct profile *profile)
{
    struct string_set names = {0};
    data = with_member(data, "locations", pack_locations(pack, profile, &names));
    data = with_member(data, "inlines", pack_inlines(pack, profile, &names));
    data = with_member(data, "inlinedNames", pack_short_names(&names));
    string_set_free(&names);
    data = with_member(data, "files",
                       html_table(pack, file_columns, profile->files, profile->file_count));
    return with_member(data, "sites",
                       html_table(pack, site_columns, profile->sites, profile->site_count));
}
