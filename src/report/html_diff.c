/* A comparison as the page's data. */
#include "diff/diff.h"
#include "report/html.h"
#include "report/html_pack.h"

static const struct html_column node_columns[] = {
    HTML_COLUMN("parent", INDICES, changed_node, parent),
    HTML_COLUMN("fn", INDICES, changed_node, function),
    HTML_COLUMN("self", NUMBERS, changed_node, self[NEW]),
    HTML_COLUMN("baseSelf", NUMBERS, changed_node, self[BASE]),
    HTML_COLUMN("total", NUMBERS, changed_node, total[NEW]),
    HTML_COLUMN("baseTotal", NUMBERS, changed_node, total[BASE]),
    HTML_COLUMN("calls", NUMBERS, changed_node, calls[NEW]),
    HTML_COLUMN("baseCalls", NUMBERS, changed_node, calls[BASE]),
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

bool report_html_diff(const struct diff_view *view, FILE *out, struct error *error)
{
    const struct changes *changes = view->changes;
    struct html_pack pack = {0};
    json_t *data =
        json_pack("{s:s,s:s}", "unit", "instructions", "verdict", verdict_key(view->verdict));
    data = with_member(data, "runs", html_strings(view->name, SIDES));
    data = with_member(data, "summary", html_strings(view->summary, view->summary_count));
    data = with_member(data, "nodes",
                       html_table(&pack, node_columns, changes->nodes, changes->node_count));
    data =
        with_member(data, "contexts",
                    html_table(&pack, context_columns, changes->contexts, changes->context_count));
    data = with_member(
        data, "functions",
        html_table(&pack, function_columns, changes->functions, changes->function_count));
    return html_write_page(&pack, data, out, error);
}
