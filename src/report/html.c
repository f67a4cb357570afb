/* A profile as the page's data. web/types.d.ts describes the result. */
#include "report/html.h"

#include "report/html_pack.h"

static json_t *pack_nodes(struct html_pack *pack, const struct profile *profile)
{
    const struct profile_node *nodes = profile->nodes;
    size_t count = profile->node_count;
    json_t *parent = html_indices(pack, HTML_FIELD(nodes, count, parent));
    json_t *function = html_indices(pack, HTML_FIELD(nodes, count, function));
    json_t *self = html_numbers(pack, HTML_FIELD(nodes, count, self));
    return json_pack("{s:o,s:o,s:o}", "parent", parent, "fn", function, "self", self);
}

bool report_html(const struct profile *profile, FILE *out, struct error *error)
{
    struct html_pack pack = {0};
    json_t *data = json_pack(
        "{s:o,s:o,s:o}", "nodes", pack_nodes(&pack, profile), "functions",
        html_strings(HTML_FIELD(profile->functions, profile->function_count, name)), "contexts",
        html_strings(HTML_FIELD(profile->contexts, profile->context_count, name)));
    return html_write_page(&pack, data, out, error);
}
