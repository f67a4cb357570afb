/* The tables as CSV, with every row and plain numbers. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/ranking.h"
#include "document/terminal.h"
#include "query/inlines.h"
#include "query/lines.h"
#include "query/totals.h"
#include "summary/tables.h"
#include "words/words.h"

struct csv {
    const struct profile *profile;
    struct totals totals;
    FILE *out;
    size_t rows_left;
    uint64_t doubt_bound;
    bool mid_row;
    bool failed;
};

bool csv_print_text(const char *text, FILE *out)
{
    char *safe = terminal_safe(text);
    if (!safe)
        return false;
    bool quoted = strpbrk(safe, ",\";") != NULL;
    if (quoted)
        fputc('"', out);
    if (*safe && strchr("=+-@", *safe))
        fputc('\'', out);
    for (const char *at = safe; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    if (quoted)
        fputc('"', out);
    free(safe);
    return true;
}

static void put_text(struct csv *csv, const char *text)
{
    if (csv->mid_row)
        fputc(',', csv->out);
    csv->mid_row = true;
    csv->failed |= !csv_print_text(text, csv->out);
}

static void put_number(struct csv *csv, uint64_t number)
{
    put_text(csv, number_plain(number).text);
}

static void put_number_if(struct csv *csv, bool known, uint64_t number)
{
    put_text(csv, known ? number_plain(number).text : "");
}

static void put_file(struct csv *csv, uint32_t file)
{
    put_text(csv, profile_path(csv->profile, file, ""));
}

/* CSV has no place for a remark, so a bound on the counts, or an unusual unit, is a column. */
static void put_header(struct csv *csv, const char *columns)
{
    fprintf(csv->out, "%s%s%s\n", columns, csv->doubt_bound ? ",inexact_by" : "",
            csv->profile->unit == PROFILE_INSTRUCTIONS ? "" : ",unit");
}

static void end_row(struct csv *csv)
{
    if (csv->doubt_bound)
        put_number(csv, csv->doubt_bound);
    if (csv->profile->unit != PROFILE_INSTRUCTIONS)
        put_text(csv, words_units[csv->profile->unit]);
    fputc('\n', csv->out);
    csv->mid_row = false;
    csv->rows_left -= csv->rows_left > 0;
}

static void put_function(struct csv *csv, uint32_t index, uint64_t self)
{
    const struct profile_function *function = &csv->profile->functions[index];
    const struct function_total *sum = &csv->totals.functions[index];
    const struct profile_call_cost *cost = &function->cost;
    put_text(csv, function->name);
    put_file(csv, function->file);
    put_number(csv, self);
    put_number(csv, sum->total);
    put_number(csv, sum->calls);
    put_number(csv, sum->idle);
    put_text(csv, number_address(function->address).text);
    put_number_if(csv, cost->calls, cost->least);
    put_text(csv, cost->calls ? number_fixed((double)cost->sum / (double)cost->calls, 2).text : "");
    put_number_if(csv, cost->calls, cost->most);
    put_number_if(csv, cost->calls, cost->most_at);
}

/* The function's own row holds only what is not inlined, so that selfs still sum to the run. */
static void put_with_inlined(struct csv *csv, const struct inlines *inlines, uint32_t function)
{
    uint32_t root = inlines->roots[function];
    bool has_sites = root != PROFILE_NONE;
    put_function(csv, function, has_sites ? inlines->nodes[root].self : 0);
    put_text(csv, "");
    put_text(csv, "");
    end_row(csv);
    for (uint32_t i = root + 1; has_sites && csv->rows_left && i < inlines->nodes[root].end; i++) {
        const struct inline_node *node = &inlines->nodes[i];
        put_text(csv, node->name);
        put_file(csv, node->file);
        put_number(csv, node->self);
        put_number(csv, node->total);
        fputs(",,,,,,,", csv->out);
        put_text(csv, inlines->nodes[node->parent].name);
        put_text(csv, inlines->nodes[root].name);
        end_row(csv);
    }
}

#define FUNCTION_COLUMNS                                                                           \
    "function,file,self,total,calls,idle,address,call_least,call_mean,call_most,call_most_at"

static void put_functions(struct csv *csv, bool with_inlines)
{
    const struct profile *profile = csv->profile;
    const struct function_total *sums = csv->totals.functions;
    struct inlines inlines = {0};
    struct rank *ranks = array_new(profile->function_count, sizeof *ranks);
    csv->failed |= !ranks || (with_inlines && !inlines_compute(&inlines, profile));
    size_t count = 0;
    for (uint32_t i = 0; ranks && !csv->failed && i < profile->function_count; i++) {
        if (sums[i].total || sums[i].calls)
            ranks[count++] = (struct rank){sums[i].self, sums[i].total, i};
    }
    ranking_sort(ranks, count);

    put_header(csv, with_inlines ? FUNCTION_COLUMNS ",inlined_by,inlined_in" : FUNCTION_COLUMNS);
    for (size_t i = 0; csv->rows_left && i < count; i++) {
        if (with_inlines) {
            put_with_inlined(csv, &inlines, ranks[i].index);
        } else {
            put_function(csv, ranks[i].index, ranks[i].weight);
            end_row(csv);
        }
    }
    inlines_free(&inlines);
    free(ranks);
}

static void put_contexts(struct csv *csv)
{
    put_header(csv, "context,kind,core,total,idle,entries,longest,stack_bytes");
    for (size_t i = 0; csv->rows_left && i < csv->profile->context_count; i++) {
        const struct profile_context *context = &csv->profile->contexts[i];
        put_text(csv, context->name);
        put_text(csv, words_context_kinds[context->kind]);
        put_text(csv, csv->profile->cores[context->core].name);
        put_number(csv, csv->totals.nodes[context->root].total);
        put_number(csv, csv->totals.nodes[context->root].idle);
        put_number(csv, context->entries);
        put_number_if(csv, context->kind == PROFILE_CONTEXT_EXCEPTION, context->longest);
        put_number(csv, context->stack_bytes);
        end_row(csv);
    }
}

static void put_lines(struct csv *csv)
{
    size_t count;
    struct line_count *rows = lines_count(csv->profile, &count);
    csv->failed |= !rows;
    put_header(csv, "file,line,self,function");
    for (size_t i = 0; rows && csv->rows_left && i < count; i++) {
        const struct line_count *row = &rows[i];
        put_file(csv, row->file);
        put_number(csv, row->line);
        put_number(csv, row->self);
        put_text(csv, row->inlined ? row->inlined : csv->profile->functions[row->function].name);
        end_row(csv);
    }
    free(rows);
}

static void put_addresses(struct csv *csv)
{
    put_header(csv, "address,function,self,file,line");
    for (size_t i = 0; csv->rows_left && i < csv->profile->site_count; i++) {
        const struct profile_site *site = &csv->profile->sites[i];
        struct line_count row = lines_of_site(csv->profile, site);
        put_text(csv, site->size ? number_address(site->address).text : "");
        put_text(csv, csv->profile->functions[site->function].name);
        put_number(csv, site->count);
        put_file(csv, row.file);
        put_number(csv, row.line);
        end_row(csv);
    }
}

static void put_frames(struct csv *csv)
{
    const struct profile_frames *frames = &csv->profile->frames;
    put_header(csv, "frame,instructions,idle,ticks,start,late");
    for (size_t i = 0; csv->rows_left && i < frames->listed_count; i++) {
        const struct profile_frame *frame = &frames->listed[i];
        put_number(csv, frames->first_number + i);
        put_number(csv, frame->instructions);
        put_number(csv, frame->idle);
        put_number(csv, frame->ticks);
        put_number(csv, frame->start);
        put_number(csv, profile_frame_is_late(frames, frame));
        end_row(csv);
    }
}

bool report_csv(const struct profile *profile, const struct table_options *options, FILE *out,
                struct error *error)
{
    struct csv csv = {
        .profile = profile,
        .out = out,
        .rows_left = options->limit ? options->limit : SIZE_MAX,
        .doubt_bound = totals_doubt_bound(profile),
    };
    if (!totals_compute(&csv.totals, profile))
        csv.failed = true;
    else if (options->by == BY_THREAD)
        put_contexts(&csv);
    else if (options->by == BY_LINE)
        put_lines(&csv);
    else if (options->by == BY_ADDRESS)
        put_addresses(&csv);
    else if (options->by == BY_FRAME)
        put_frames(&csv);
    else
        put_functions(&csv, options->inlines);
    totals_free(&csv.totals);
    return !csv.failed || error_no_memory(error);
}
