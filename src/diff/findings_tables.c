/* The findings' tables: the functions, the contexts and the frames that changed. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bounds.h"
#include "base/ranking.h"
#include "diff/phrases.h"
#include "query/names.h"

enum {
    TELLING_FRACTION = 5
};

static const struct table empty_tables[FINDINGS_TABLES] = {
    [TABLE_OF_FUNCTIONS].columns = {{.title = "Change"},
                                    {"Function", .is_text = true},
                                    {.title = "Self"},
                                    {"Total", .spare = 3},
                                    {"Calls", .spare = 1},
                                    {"Why", .is_text = true, .spare = 2}},
    [TABLE_OF_CONTEXTS].columns = {{.title = "Change"},
                                   {"Context", .is_text = true},
                                   {.title = "Busy"}},
    [TABLE_OF_FRAMES].columns = {{"Frames", .is_text = true},
                                 {.title = "Busy"},
                                 {.title = "Change"},
                                 {.title = "Ticks"},
                                 {.title = "Change"}},
};

static void add_row(struct findings *findings, enum findings_table kind, const char *const *cells)
{
    struct table *table = &findings->tables[kind];
    for (size_t i = 0; table->columns[i].title; i++)
        table_add_marked(table, cells[i]);
    findings->failed |= table->failed;
}

static uint64_t size_of_change(const struct changed_inline *node)
{
    uint64_t self = sides_size(sides_change(node->self));
    uint64_t total = sides_size(sides_change(node->total));
    return most_of(self, total);
}

static void add_inline_row(struct findings *findings, const struct changed_inline *node)
{
    char *name = names_shorten(node->name);
    struct phrase branch = phrase("%.*s↳ %s", (int)strlen("·") * (int)(node->depth - 1), "········",
                                  phrase_name(name).text);
    struct phrase why =
        phrase("inlined; %s in its own lines", phrase_change(sides_change(node->self)).text);
    add_row(findings, TABLE_OF_FUNCTIONS,
            (const char *[]){"", branch.text, phrase_step(node->self).text,
                             phrase_step(node->total).text, "",
                             sides_change(node->self) ? why.text : "inlined"});
    free(name);
}

/* Leaves out those that changed far less than the one that changed most, unless all are wanted. */
static void add_inline_rows(struct findings *findings, const struct changes *changes, uint32_t root,
                            bool all)
{
    size_t end = (size_t)root + 1;
    uint64_t greatest = 0;
    for (; end < changes->inline_count && changes->inlines[end].depth; end++) {
        uint64_t size = size_of_change(&changes->inlines[end]);
        greatest = most_of(greatest, size);
    }
    for (size_t i = (size_t)root + 1; i < end; i++) {
        if (size_of_change(&changes->inlines[i]) > (all ? 0 : greatest / TELLING_FRACTION))
            add_inline_row(findings, &changes->inlines[i]);
    }
}

static void fill_functions(struct findings *findings, const struct changes *changes,
                           const struct findings_options *options)
{
    size_t rows = changes->ranked_count < options->rows ? changes->ranked_count : options->rows;
    findings->rows_left_out[TABLE_OF_FUNCTIONS] = changes->ranked_count - rows;
    for (size_t i = 0; i < rows; i++) {
        const struct changed_function *function = &changes->functions[changes->ranked[i]];
        add_row(findings, TABLE_OF_FUNCTIONS,
                (const char *[]){
                    phrase_change(function->blame).text, phrase_name(function->label).text,
                    phrase_step(function->self).text, phrase_step(function->total).text,
                    phrase_step(function->calls).text, phrase_why(changes, function).text});
        if (options->inlines && function->inlined != PROFILE_NONE)
            add_inline_rows(findings, changes, function->inlined, options->rows == SIZE_MAX);
    }
}

/* If only one context changed there is no table, since the line about the path names it. */
static void fill_contexts(struct findings *findings, const struct changes *changes, size_t most)
{
    struct rank *ranks = array_new(changes->context_count, sizeof *ranks);
    findings->failed |= !ranks;
    size_t count = 0;
    for (uint32_t i = 0; ranks && i < changes->context_count; i++) {
        const struct changed_context *context = &changes->contexts[i];
        if (sides_change(context->busy))
            ranks[count++] =
                (struct rank){sides_size(sides_change(context->busy)), ~context->root, i};
    }
    ranking_sort(ranks, count);
    findings->rows_left_out[TABLE_OF_CONTEXTS] = rest_after(count, most);
    for (size_t i = 0; count > 1 && i < count && i < most; i++) {
        const struct changed_context *context = &changes->contexts[ranks[i].index];
        add_row(findings, TABLE_OF_CONTEXTS,
                (const char *[]){phrase_change(sides_change(context->busy)).text,
                                 phrase_context(context->name).text,
                                 phrase_step(context->busy).text});
    }
    free(ranks);
}

static bool add_frame_row(struct findings *findings, const struct profile_frames frames[SIDES],
                          enum figure figure, const char *title)
{
    static const enum frame_length measures[] = {MEASURE_BUSY, MEASURE_TICKS};
    struct phrase steps[ARRAY_LENGTH(measures)];
    struct number changes[ARRAY_LENGTH(measures)];
    bool changed = false;
    for (size_t i = 0; i < ARRAY_LENGTH(measures); i++) {
        uint64_t pair[SIDES];
        uint64_t per = diff_frame_figures(&frames[BASE], &frames[NEW], measures[i], figure, pair);
        steps[i] = phrase_mean_step(pair, (uint64_t[]){per, per});
        changes[i] = number_percent_change(pair[BASE], pair[NEW]);
        changed |= pair[BASE] != pair[NEW];
    }
    add_row(
        findings, TABLE_OF_FRAMES,
        (const char *[]){title, steps[0].text, changes[0].text, steps[1].text, changes[1].text});
    return changed;
}

static void fill_frames(struct findings *findings, const struct profile_frames frames[SIDES])
{
    bool changed = add_frame_row(findings, frames, FIGURE_MEAN, "mean");
    changed |= add_frame_row(findings, frames, FIGURE_MEDIAN, "median");
    changed |= add_frame_row(findings, frames, FIGURE_P99, "99th percentile");
    changed |= add_frame_row(findings, frames, FIGURE_SLOWEST, "slowest 1%");
    changed |= add_frame_row(findings, frames, FIGURE_WORST, "worst");

    const uint64_t count[SIDES] = {frames[BASE].count, frames[NEW].count};
    const uint64_t late[SIDES] = {frames[BASE].late, frames[NEW].late};
    add_row(findings, TABLE_OF_FRAMES,
            (const char *[]){
                phrase("of %s frames", phrase_step(count).text).text, "", "",
                frames[NEW].deadline ? phrase("%s late", phrase_step(late).text).text : "", ""});
    if (!changed && !sides_change(count) && !sides_change(late))
        findings->tables[TABLE_OF_FRAMES].cell_count = 0;
}

void findings_fill_tables(struct findings *findings, const struct diff *diff,
                          const struct findings_options *options)
{
    memcpy(findings->tables, empty_tables, sizeof empty_tables);
    char *title = findings->frames_title = strdup(phrase_unit(diff, 0).text);
    findings->failed |= !title;
    if (title) {
        *title = (char)toupper((unsigned char)*title);
        findings->tables[TABLE_OF_FRAMES].columns[1].title = title;
    }
    const struct changes *shown = diff_shown(diff);
    if (shown) {
        fill_functions(findings, shown, options);
        fill_contexts(findings, shown, options->rows / 2 + 1);
    }
    if (diff->has_frames)
        fill_frames(findings, diff->frames);
}
