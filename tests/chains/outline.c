#include "chains/outline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "query/totals.h"
#include "support/require.h"

static const char *name_of(const struct profile *profile, uint32_t node)
{
    uint32_t function = profile->nodes[node].function;
    return function == PROFILE_NONE ? "" : profile->functions[function].name;
}

static bool leads_to(const struct profile *profile, uint32_t node, uint32_t end, const char *name)
{
    while (node < end && strcmp(name_of(profile, node), name) != 0)
        node++;
    return node < end;
}

static void print_node(const struct profile *profile, uint32_t index, bool counts, FILE *out)
{
    const struct profile_node *node = &profile->nodes[index];
    const struct profile_context *context = &profile->contexts[node->context];
    uint64_t times = node->parent == PROFILE_NONE ? context->entries : node->calls;
    if (node->parent == PROFILE_NONE)
        fprintf(out, "[%s]", context->name);
    else if (counts)
        fprintf(out, "%s %" PRIu64, name_of(profile, index), node->self);
    else
        fputs(name_of(profile, index), out);
    if (times != 1)
        fprintf(out, " x%" PRIu64, times);
    if (node->idle)
        fprintf(out, " idle %" PRIu64, node->idle);
    fputc('\n', out);
}

static char *outline(const struct profile *profile, uint32_t above, const char *only)
{
    char *text;
    size_t size;
    struct totals totals;
    FILE *out = open_memstream(&text, &size);
    require(out && totals_compute(&totals, profile), "out of memory");
    bool whole = above == PROFILE_NONE;
    uint32_t end = whole ? (uint32_t)profile->node_count : totals.nodes[above].end;
    uint32_t margin = whole ? 0 : totals.nodes[above].depth;
    for (uint32_t i = whole ? 0 : above + 1; i < end; i++) {
        const char *context = profile->contexts[profile->nodes[i].context].name;
        if (strcmp(context, "NMI") == 0 || strcmp(context, "IRQ 2") == 0 ||
            (only && !leads_to(profile, i, totals.nodes[i].end, only)))
            continue;
        fprintf(out, "%*s", 2 * (int)(totals.nodes[i].depth - margin), "");
        print_node(profile, i, !only, out);
    }
    totals_free(&totals);
    fclose(out);
    return text;
}

char *outline_tree(const struct profile *profile, const char *only)
{
    return outline(profile, PROFILE_NONE, only);
}

char *outline_callees(const struct profile *profile, uint32_t node)
{
    return outline(profile, node, NULL);
}

static void print_chain(const struct profile *profile, uint32_t node, FILE *out)
{
    for (const char *gap = ""; profile->nodes[node].parent != PROFILE_NONE; gap = " < ") {
        fprintf(out, "%s%s", gap, name_of(profile, node));
        node = profile->nodes[node].parent;
    }
}

static void print_context(const struct profile *profile, const struct profile_context *context,
                          FILE *out)
{
    fprintf(out, "longest %s: %" PRIu64 "\n", context->name, context->longest);
    fprintf(out, "stack %s: %" PRIu32, context->name, context->stack_bytes);
    if (context->stack_node != PROFILE_NONE) {
        fputs(" in ", out);
        print_chain(profile, context->stack_node, out);
    }
    fputc('\n', out);
}

char *outline_measures(const struct profile *profile)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    require(out, "out of memory");
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_call_cost *cost = &profile->functions[i].cost;
        fprintf(out,
                "cost %s: %" PRIu64 " calls, %" PRIu64 " to %" PRIu64 ", %" PRIu64
                " in all, worst ended at %" PRIu64 "\n",
                profile->functions[i].name, cost->calls, cost->least, cost->most, cost->sum,
                cost->most_at);
    }
    for (size_t i = 0; i < profile->context_count; i++)
        print_context(profile, &profile->contexts[i], out);
    for (size_t i = 0; i < profile->masked_count; i++) {
        const struct profile_masked *masked = &profile->masked[i];
        fputs("masked ", out);
        print_chain(profile, masked->node, out);
        fprintf(out, ": %" PRIu64 " from %" PRIu64 ", %" PRIu64 " times\n", masked->instructions,
                masked->start, masked->times);
    }
    if (profile->cores[0].reports_sleep)
        fprintf(out, "sleep: %" PRIu64 "\n", profile->cores[0].sleep);
    fclose(out);
    return text;
}
