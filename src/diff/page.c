#include "diff/page.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "diff/phrases.h"
#include "page/pack.h"
#include "query/names.h"

static const struct html_column node_columns[] = {
    HTML_COLUMN("parent", INDICES, changed_node, parent),
    HTML_COLUMN("fn", INDICES, changed_node, function),
    HTML_COLUMN("self", NUMBERS, changed_node, self[NEW]),
    HTML_COLUMN("baseSelf", NUMBERS, changed_node, self[BASE]),
    HTML_COLUMN("total", NUMBERS, changed_node, total[NEW]),
    HTML_COLUMN("baseTotal", NUMBERS, changed_node, total[BASE]),
    HTML_COLUMN("calls", NUMBERS, changed_node, calls[NEW]),
    HTML_COLUMN("baseCalls", NUMBERS, changed_node, calls[BASE]),
    HTML_COLUMN("net", SIGNED, changed_node, net),
    HTML_COLUMN("netTotal", SIGNED, changed_node, net_total),
    {0},
};

static const struct html_column context_columns[] = {
    HTML_COLUMN("name", STRINGS, changed_context, name),
    HTML_COLUMN("root", INDICES, changed_context, root),
    {0},
};

static const struct html_column function_columns[] = {
    HTML_COLUMN("name", STRINGS, changed_function, label),
    HTML_COLUMN("label", STRINGS, changed_function, label),
    HTML_COLUMN("path", STRINGS, changed_function, file),
    HTML_COLUMN("newName", STRINGS, changed_function, name[NEW]),
    HTML_COLUMN("baseName", STRINGS, changed_function, name[BASE]),
    HTML_COLUMN("self", NUMBERS, changed_function, self[NEW]),
    HTML_COLUMN("baseSelf", NUMBERS, changed_function, self[BASE]),
    HTML_COLUMN("total", NUMBERS, changed_function, total[NEW]),
    HTML_COLUMN("baseTotal", NUMBERS, changed_function, total[BASE]),
    HTML_COLUMN("calls", NUMBERS, changed_function, calls[NEW]),
    HTML_COLUMN("baseCalls", NUMBERS, changed_function, calls[BASE]),
    HTML_COLUMN("blame", SIGNED, changed_function, blame),
    HTML_COLUMN("moved", SIGNED, changed_function, moved),
    HTML_COLUMN("movedWith", INDICES, changed_function, moved_with),
    {0},
};

static const struct html_column inline_columns[] = {
    HTML_COLUMN("fn", INDICES, changed_inline, function),
    HTML_COLUMN("depth", INDICES, changed_inline, depth),
    HTML_COLUMN("total", NUMBERS, changed_inline, total[NEW]),
    HTML_COLUMN("baseTotal", NUMBERS, changed_inline, total[BASE]),
    {0},
};

static const struct html_column ranked_column[] = {
    {"fn", HTML_INDICES, sizeof(uint32_t), 0, sizeof(uint32_t)},
    {0},
};

static json_t *pack_sentences(const struct sentences *sentences)
{
    return html_strings((const char *const *)sentences->items, sentences->count);
}

static json_t *pack_table(const struct table *table)
{
    json_t *titles = json_array();
    json_t *is_text = json_array();
    size_t columns = table_column_count(table);
    for (size_t i = 0; i < columns; i++) {
        titles = with_item(titles, json_string(table->columns[i].title));
        is_text = with_item(is_text, json_boolean(table->columns[i].is_text));
    }
    json_t *rows = json_array();
    for (size_t first = 0; columns && first < table->cell_count; first += columns) {
        json_t *row = json_array();
        struct number room;
        for (size_t cell = first; cell < first + columns; cell++)
            row = with_item(row, json_string(table_cell_text(table, cell, &room)));
        rows = with_item(rows, row);
    }
    return json_pack("{s:o,s:o,s:o}", "titles", titles, "isText", is_text, "rows", rows);
}

static json_t *pack_findings(const struct findings *findings)
{
    json_t *item = json_pack("{s:s}", "headline", findings->headline);
    item = with_member(item, "broken", pack_sentences(&findings->broken));
    item = with_member(item, "causes", pack_sentences(&findings->causes));
    item = with_member(item, "caveats", pack_sentences(&findings->caveats));
    item = with_member(item, "frames", pack_table(&findings->tables[TABLE_OF_FRAMES]));
    return with_member(item, "contexts", pack_table(&findings->tables[TABLE_OF_CONTEXTS]));
}

static json_t *pack_functions(struct html_pack *pack, const struct changes *changes)
{
    json_t *whys = json_array();
    for (size_t i = 0; i < changes->function_count; i++)
        whys = with_item(whys, json_null());
    bool fine = whys != NULL;
    for (size_t i = 0; fine && i < changes->ranked_count; i++) {
        struct phrase why = phrase_why(changes, &changes->functions[changes->ranked[i]]);
        fine = !strstr(why.text, NAME_LOST) &&
               json_array_set_new(whys, changes->ranked[i], json_string(why.text)) == 0;
    }
    json_t *table =
        fine ? html_table(pack, function_columns, changes->functions, changes->function_count)
             : NULL;
    return with_member(table, "why", whys);
}

static json_t *pack_inlines(struct html_pack *pack, const struct changes *changes)
{
    json_t *names = json_array();
    for (size_t i = 0; names && i < changes->inline_count; i++) {
        char *name = names_shorten(changes->inlines[i].name ? changes->inlines[i].name : "");
        names = with_item(names, json_string_nocheck(name));
        free(name);
    }
    json_t *table = html_table(pack, inline_columns, changes->inlines, changes->inline_count);
    return with_member(table, "name", names);
}

/* A page charts one set of changes: the one that explains the verdict. */
struct charted {
    const struct changes *changes;
    const char *scope;
    bool estimated;
    uint64_t per; /* their figures are sums over this many frames, or 1 */
};

static struct charted choose_changes(const struct diff *diff)
{
    static const struct changes none = {.cause.function = PROFILE_NONE, .path = PROFILE_NONE};
    const struct profile_frames *frames = &diff->profile[NEW].frames;
    const struct changes *shown = diff_shown(diff);
    if (diff->has_estimate && !(shown && diff->slow_frames_fail))
        return (struct charted){&diff->estimate, "a mean frame, estimated from the whole runs",
                                true, frames->count};
    if (shown && diff->cut)
        return (struct charted){
            shown, diff->flight[NEW] == frames->typical ? "a typical frame" : "the worst frame",
            .per = 1};
    return (struct charted){shown ? shown : &none, "the whole run", .per = 1};
}

static json_t *pack_paths(const struct diff *diff)
{
    json_t *paths = json_array();
    for (int side = 0; side < SIDES; side++) {
        char *path = text_to_utf8(diff->path[side]);
        paths = with_item(paths, json_string(path));
        free(path);
    }
    return paths;
}

bool diff_write_page(const struct diff *diff, const struct findings *findings, FILE *out,
                     struct error *error)
{
    struct charted charted = choose_changes(diff);
    const struct changes *changes = charted.changes;
    struct html_pack pack = {0};
    json_t *data = json_pack("{s:s,s:s,s:s,s:b}", "unit", "instructions", "verdict",
                             verdict_key(diff->verdict), "scope", charted.scope, "estimated",
                             charted.estimated);
    data = with_member(data, "per", html_number(charted.per));
    data = with_member(data, "runs", pack_paths(diff));
    data = with_member(data, "account", pack_findings(findings));
    data = with_member(data, "nodes",
                       html_table(&pack, node_columns, changes->nodes, changes->node_count));
    data =
        with_member(data, "contexts",
                    html_table(&pack, context_columns, changes->contexts, changes->context_count));
    data = with_member(data, "functions", pack_functions(&pack, changes));
    data = with_member(data, "inlines", pack_inlines(&pack, changes));
    data = with_member(data, "ranked",
                       html_table(&pack, ranked_column, changes->ranked, changes->ranked_count));
    return html_write_page(&pack, data, out, error);
}
