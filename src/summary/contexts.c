/* Threads and handlers: their shares, their stacks, and where they masked interrupts. */
#include <stdlib.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/ranking.h"
#include "base/text.h"
#include "summary/report.h"
#include "words/chain.h"

enum {
    SUMMARY_CONTEXTS = 8,
    SUMMARY_CHAINS = 3,
    MOST_DETAILED = 256
};

static size_t usual_rows(const struct sheet *sheet, size_t in_summary)
{
    return sheet->options.by == BY_SUMMARY ? in_summary : SIZE_MAX;
}

static void add_context(struct sheet *sheet, struct table *table, uint32_t index)
{
    const struct profile *profile = sheet->profile;
    const struct profile_context *context = &profile->contexts[index];
    const struct node_total *sum = &sheet->totals.nodes[context->root];
    bool has_runs = context->kind == PROFILE_CONTEXT_EXCEPTION && context->entries;
    uint64_t busy = sum->total - sum->idle;
    table_add(table, number_percent(busy, sheet->totals.all).text);
    table_count(table, busy);
    table_count_if_any(table, has_runs ? 0 : context->entries);
    table_count_if_any(table, has_runs ? context->entries : 0);
    table_add(table, has_runs ? number_mean(busy, context->entries).text : "");
    table_count_if_any(table, has_runs ? context->longest : 0);
    table_add(table, profile->core_count > 1 ? profile->cores[context->core].name : "");
    table_take(table, sheet_node_name(sheet, context->root));
}

/* Idle has a row of its own, since some kernels spend it inside a handler. */
static void add_idle(const struct sheet *sheet, struct table *table)
{
    table_add(table, number_percent(sheet->totals.idle, sheet->totals.all).text);
    table_count(table, sheet->totals.idle);
    while (table->columns[table->next_column + 1].title)
        table_add(table, "");
    table_add(table, "idle");
}

static void print_shares(struct sheet *sheet, const struct rank *ranks, size_t count)
{
    const struct column columns[] = {
        {"share", .tone = TONE_BOLD},
        {sheet->unit, .spare = 1},
        {"switches", .spare = 2},
        {"runs", .spare = 2},
        {"mean", .spare = 3},
        {"longest", .spare = 3},
        {"core", .is_text = true, .spare = 5},
        {"context", .is_text = true},
        {0},
    };
    struct table table = {.columns = columns};
    size_t rows = sheet_rows(sheet, count, usual_rows(sheet, SUMMARY_CONTEXTS));
    for (size_t i = 0; i < rows; i++)
        add_context(sheet, &table, ranks[i].index);
    if (sheet->totals.idle)
        add_idle(sheet, &table);
    sheet_heading(sheet, "Threads and handlers", sheet->totals.idle ? "idle has its own row" : "");
    sheet_print(sheet, &table);
    sheet_say_more(sheet, count - rows, "--by thread");
}

/* Leaves out whole callers, which reads better than a cut through a name. */
static void add_chain(struct sheet *sheet, struct table *table, uint32_t node)
{
    size_t room = table_room(table, &sheet->terminal);
    table_take(table, chain_text_within(sheet->profile, sheet->names, node, room));
}

static void print_stacks(struct sheet *sheet, struct rank *ranks)
{
    static const struct column columns[] = {
        {"bytes", .tone = TONE_BOLD}, {"reached by", .is_text = true}, {0}};
    const struct profile_context *contexts = sheet->profile->contexts;
    size_t count = 0;
    for (uint32_t i = 0; i < sheet->profile->context_count; i++) {
        if (contexts[i].stack_bytes)
            ranks[count++] = (struct rank){contexts[i].stack_bytes, 0, i};
    }
    if (!count)
        return;
    ranking_sort(ranks, count);

    struct table table = {.columns = columns};
    size_t rows = sheet_rows(sheet, count, usual_rows(sheet, SUMMARY_CHAINS));
    for (size_t i = 0; i < rows; i++) {
        const struct profile_context *context = &contexts[ranks[i].index];
        table_count(&table, context->stack_bytes);
        add_chain(sheet, &table,
                  context->stack_node == PROFILE_NONE ? context->root : context->stack_node);
    }
    sheet_heading(sheet, "Deepest stack use", "");
    sheet_print(sheet, &table);
    sheet_say_more(sheet, count - rows, "--by thread");
}

void section_contexts(struct sheet *sheet)
{
    const struct profile *profile = sheet->profile;
    bool in_full = sheet->options.by == BY_THREAD;
    size_t count = 0;
    struct rank *ranks = array_new(profile->context_count, sizeof *ranks);
    if (!ranks) {
        sheet->failed = true;
        return;
    }
    for (uint32_t i = 0; i < profile->context_count; i++) {
        const struct node_total *sum = &sheet->totals.nodes[profile->contexts[i].root];
        /* In the summary, a context that only idles is in the row for idle. */
        if (in_full ? sum->total || profile->contexts[i].entries : sum->total > sum->idle)
            ranks[count++] = (struct rank){sum->total - sum->idle, sum->total, i};
    }
    ranking_sort(ranks, count);

    if (count > (in_full ? 0 : 1))
        print_shares(sheet, ranks, count);
    for (size_t i = 0; in_full && i < sheet_rows(sheet, count, MOST_DETAILED); i++)
        section_context_functions(sheet, ranks[i].index);
    print_stacks(sheet, ranks);
    free(ranks);
}

void section_masked(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"longest", .tone = TONE_BOLD},
        {"at", .spare = 2},
        {"times", .spare = 1},
        {"masked by", .is_text = true},
        {0},
    };
    const struct profile *profile = sheet->profile;
    if (!profile->masked_count)
        return;
    struct table table = {.columns = columns};
    size_t rows = sheet_rows(sheet, profile->masked_count, usual_rows(sheet, SUMMARY_CHAINS));
    for (size_t i = 0; i < rows; i++) {
        const struct profile_masked *masked = &profile->masked[i];
        table_count(&table, masked->instructions);
        table_count_if_any(&table, masked->start);
        table_count(&table, masked->times);
        add_chain(sheet, &table, masked->node);
    }
    sheet_heading(sheet, "Interrupts masked", "in instructions");
    sheet_print(sheet, &table);
    sheet_say_more(sheet, profile->masked_count - rows, "--by thread");
}
