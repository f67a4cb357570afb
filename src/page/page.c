/* A profile as the page's data. */
#include "page/page.h"

#include <stdlib.h>
#include <string.h>

#include "page/code.h"
#include "page/time.h"
#include "profile/source_text.h"
#include "query/names.h"
#include "words/words.h"

static const struct html_column node_columns[] = {
    HTML_COLUMN("parent", INDICES, profile_node, parent),
    HTML_COLUMN("fn", INDICES, profile_node, function),
    HTML_COLUMN("self", NUMBERS, profile_node, self),
    HTML_COLUMN("idle", NUMBERS, profile_node, idle),
    HTML_COLUMN("calls", NUMBERS, profile_node, calls),
    {0},
};

static const struct html_column context_columns[] = {
    HTML_COLUMN("name", STRINGS, profile_context, name),
    HTML_COLUMN("core", INDICES, profile_context, core),
    HTML_COLUMN("root", INDICES, profile_context, root),
    HTML_COLUMN("entries", NUMBERS, profile_context, entries),
    HTML_COLUMN("longest", NUMBERS, profile_context, longest),
    HTML_COLUMN("stackBytes", NUMBERS, profile_context, stack_bytes),
    HTML_COLUMN("stackNode", INDICES, profile_context, stack_node),
    {0},
};

static const struct html_column function_columns[] = {
    HTML_COLUMN("file", INDICES, profile_function, file),
    HTML_COLUMN("line", NUMBERS, profile_function, line),
    HTML_COLUMN("address", STEPS, profile_function, address),
    HTML_COLUMN("size", NUMBERS, profile_function, size),
    HTML_COLUMN("costCalls", NUMBERS, profile_function, cost.calls),
    HTML_COLUMN("costSum", NUMBERS, profile_function, cost.sum),
    HTML_COLUMN("least", NUMBERS, profile_function, cost.least),
    HTML_COLUMN("most", NUMBERS, profile_function, cost.most),
    HTML_COLUMN("mostAt", NUMBERS, profile_function, cost.most_at),
    {0},
};

static const struct html_column total_columns[] = {
    HTML_COLUMN("self", NUMBERS, function_total, self),
    HTML_COLUMN("idle", NUMBERS, function_total, idle),
    HTML_COLUMN("total", NUMBERS, function_total, total),
    HTML_COLUMN("totalIdle", NUMBERS, function_total, total_idle),
    HTML_COLUMN("calls", NUMBERS, function_total, calls),
    {0},
};

static const struct html_column masked_columns[] = {
    HTML_COLUMN("node", INDICES, profile_masked, node),
    HTML_COLUMN("start", NUMBERS, profile_masked, start),
    HTML_COLUMN("instructions", NUMBERS, profile_masked, instructions),
    HTML_COLUMN("times", NUMBERS, profile_masked, times),
    {0},
};

static json_t *pack_functions(struct html_pack *pack, const struct profile *profile,
                              const struct totals *totals, char *const *labels)
{
    size_t count = profile->function_count;
    json_t *table = html_table(pack, function_columns, profile->functions, count);
    table = html_columns(pack, table, total_columns, totals->functions, count);
    char **names = names_new(profile, NAMES_FULL);
    table =
        with_member(table, "name", names ? html_strings((const char *const *)names, count) : NULL);
    names_free(names);
    return with_member(table, "label", html_strings((const char *const *)labels, count));
}

static json_t *pack_contexts(struct html_pack *pack, const struct profile *profile)
{
    json_t *kinds = json_array();
    for (size_t i = 0; i < profile->context_count; i++)
        kinds = with_item(kinds, json_string(words_context_kinds[profile->contexts[i].kind]));
    json_t *table = html_table(pack, context_columns, profile->contexts, profile->context_count);
    return with_member(table, "kind", kinds);
}

static json_t *pack_stop(const struct profile *profile)
{
    char *words = words_stop_in_full(profile);
    json_t *stop =
        json_pack("{s:s,s:b}", "words", words, "bad", words_stop_is_bad(profile->stop.reason));
    free(words);
    return with_member(stop, "node", html_index(profile->stop.node));
}

/* The note on missing source qualifies no figure, so only the Source view shows it. */
static json_t *add_caveats(json_t *data, const struct profile *profile)
{
    struct sentences caveats = {0};
    json_t *strings = words_caveats(&caveats, profile) ? json_array() : NULL;
    const char *missing = NULL;
    for (size_t i = 0; i < caveats.count; i++) {
        if (strstr(caveats.items[i], SOURCE_TEXT_NOTE))
            missing = caveats.items[i];
        else
            strings = with_item(strings, json_string(caveats.items[i]));
    }
    data = with_member(data, "missingSource", missing ? json_string(missing) : json_null());
    sentences_free(&caveats);
    return with_member(data, "caveats", strings);
}

static json_t *pack_profile(struct html_pack *pack, const struct profile *profile,
                            const struct totals *totals, char *const *labels)
{
    json_t *data =
        json_pack("{s:s,s:s}", "title", words_firmware(profile), "unit", profile->metric.unit);
    data = with_member(data, "filtered", json_boolean(profile->filter));
    data = with_member(data, "total", html_number(totals->all));
    data = with_member(data, "idle", html_number(totals->idle));
    data = with_member(data, "stop", pack_stop(profile));
    data = add_caveats(data, profile);
    data = with_member(data, "nodes",
                       html_table(pack, node_columns, profile->nodes, profile->node_count));
    data = with_member(data, "contexts", pack_contexts(pack, profile));
    data = with_member(data, "functions", pack_functions(pack, profile, totals, labels));
    data = with_member(data, "masked",
                       html_table(pack, masked_columns, profile->masked, profile->masked_count));
    data = with_member(data, "cores", html_cores(pack, profile, totals));
    data = with_member(data, "frames", html_frames(pack, profile, labels));
    return html_add_code(pack, data, profile);
}

bool report_html(const struct profile *profile, FILE *out, struct error *error)
{
    struct html_pack pack = {0};
    struct totals totals;
    char **labels = totals_compute(&totals, profile) ? names_new(profile, NAMES_SHORT) : NULL;
    json_t *data = labels ? pack_profile(&pack, profile, &totals, labels) : NULL;
    names_free(labels);
    totals_free(&totals);
    return html_write_page(&pack, data, out, error);
}
