/* An account's tables. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "diff/phrases.h"
#include "query/names.h"

enum {
    TELLING_FRACTION = 5
};

static const struct column function_columns[] = {{.title = "Change"},
                                                 {.title = "Function", .is_text = true},
                                                 {.title = "Self"},
                                                 {.title = "Total", .spare = 3},
                                                 {.title = "Calls", .spare = 1},
                                                 {.title = "Why", .is_text = true, .spare = 2},
                                                 {0}};

static const struct column context_columns[] = {
    {.title = "Change"}, {.title = "Context", .is_text = true}, {.title = "Busy"}, {0}};

static const struct column frame_columns[] = {{.title = "Frames", .is_text = true},
                                              {.title = "Busy instructions"},
                                              {.title = "Change"},
                                              {.title = "Ticks"},
                                              {.title = "Change"},
                                              {0}};

static void add_row(struct account *account, enum grid_kind kind, const char *const *cells)
{
    struct grid *grid = &account->grids[kind];
    for (size_t i = 0; grid->columns[i].title; i++)
        account_say(account, &grid->cells, "%s", cells[i]);
}

static uint64_t size_of_change(const struct changed_inline *node)
{
    uint64_t self = sides_size(sides_change(node->self));
    uint64_t total = sides_size(sides_change(node->total));
    return self > total ? self : total;
}

static void add_inline_row(struct account *account, const struct changed_inline *node)
{
    char *name = names_shorten(node->name);
    struct phrase branch = phrase("%.*s↳ %s", (int)strlen("·") * (int)(node->depth - 1), "········",
                                  phrase_name(name).text);
    struct phrase why =
        phrase("inlined; %s in its own lines", phrase_change(sides_change(node->self)).text);
    add_row(account, GRID_FUNCTIONS,
            (const char *[]){"", branch.text, phrase_step(node->self).text,
                             phrase_step(node->total).text, "",
                             sides_change(node->self) ? why.text : "inlined"});
    free(name);
}

/* Leaves out those that changed far less than the one that changed most, unless all are wanted. */
static void add_inline_rows(struct account *account, const struct changes *changes, uint32_t root,
                            bool all)
{
    size_t end = (size_t)root + 1;
    uint64_t greatest = 0;
    for (; end < changes->inline_count && changes->inlines[end].depth; end++) {
        uint64_t size = size_of_change(&changes->inlines[end]);
        greatest = size > greatest ? size : greatest;
    }
    for (size_t i = (size_t)root + 1; i < end; i++) {
        if (size_of_change(&changes->inlines[i]) > (all ? 0 : greatest / TELLING_FRACTION))
            add_inline_row(account, &changes->inlines[i]);
    }
}

static void fill_functions(struct account *account, const struct changes *changes,
                           const struct account_options *options)
{
    size_t rows = changes->ranked_count < options->rows ? changes->ranked_count : options->rows;
    account->grids[GRID_FUNCTIONS].left_out = changes->ranked_count - rows;
    for (size_t i = 0; i < rows; i++) {
        const struct changed_function *function = &changes->functions[changes->ranked[i]];
        add_row(account, GRID_FUNCTIONS,
                (const char *[]){
                    phrase_change(function->blame).text, phrase_name(function->label).text,
                    phrase_step(function->self).text, phrase_step(function->total).text,
                    phrase_step(function->calls).text, phrase_why(changes, function).text});
        if (options->inlines && function->inlined != PROFILE_NONE)
            add_inline_rows(account, changes, function->inlined, options->rows == SIZE_MAX);
    }
}

static int by_size_of_change(const void *first, const void *second)
{
    const struct changed_context *a = first;
    const struct changed_context *b = second;
    int order = ARRAY_ORDER(sides_size(sides_change(b->busy)), sides_size(sides_change(a->busy)));
    return order ? order : ARRAY_ORDER(a->root, b->root);
}

/* With one context changed, the path has said which. */
static void fill_contexts(struct account *account, const struct changes *changes, size_t most)
{
    struct changed_context *changed = array_new(changes->context_count, sizeof *changed);
    account->failed |= !changed;
    size_t count = 0;
    for (size_t i = 0; changed && i < changes->context_count; i++) {
        if (sides_change(changes->contexts[i].busy))
            changed[count++] = changes->contexts[i];
    }
    if (count > 1) {
        qsort(changed, count, sizeof *changed, by_size_of_change);
        account->grids[GRID_CONTEXTS].left_out = count > most ? count - most : 0;
        for (size_t i = 0; i < count && i < most; i++)
            add_row(account, GRID_CONTEXTS,
                    (const char *[]){phrase_change(sides_change(changed[i].busy)).text,
                                     phrase_context(changed[i].name).text,
                                     phrase_step(changed[i].busy).text});
    }
    free(changed);
}

static bool add_frame_row(struct account *account, const struct profile_frames frames[SIDES],
                          enum figure figure, const char *title)
{
    static const enum measure measures[] = {MEASURE_BUSY, MEASURE_TICKS};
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
        account, GRID_FRAMES,
        (const char *[]){title, steps[0].text, changes[0].text, steps[1].text, changes[1].text});
    return changed;
}

static void fill_frames(struct account *account, const struct profile_frames frames[SIDES])
{
    bool changed = add_frame_row(account, frames, FIGURE_MEAN, "mean");
    changed |= add_frame_row(account, frames, FIGURE_MEDIAN, "median");
    changed |= add_frame_row(account, frames, FIGURE_P99, "99th percentile");
    changed |= add_frame_row(account, frames, FIGURE_SLOWEST, "slowest 1%");
    changed |= add_frame_row(account, frames, FIGURE_WORST, "worst");

    const uint64_t count[SIDES] = {frames[BASE].count, frames[NEW].count};
    const uint64_t late[SIDES] = {frames[BASE].late, frames[NEW].late};
    add_row(account, GRID_FRAMES,
            (const char *[]){
                phrase("of %s frames", phrase_step(count).text).text, "", "",
                frames[NEW].deadline ? phrase("%s late", phrase_step(late).text).text : "", ""});
    if (!changed && !sides_change(count) && !sides_change(late))
        sentences_free(&account->grids[GRID_FRAMES].cells);
}

void account_fill_grids(struct account *account, const struct diff *diff,
                        const struct account_options *options)
{
    account->grids[GRID_FUNCTIONS].columns = function_columns;
    account->grids[GRID_CONTEXTS].columns = context_columns;
    account->grids[GRID_FRAMES].columns = frame_columns;
    const struct changes *shown = diff_shown(diff);
    if (shown) {
        fill_functions(account, shown, options);
        fill_contexts(account, shown, options->rows / 2 + 1);
    }
    if (diff->has_frames)
        fill_frames(account, diff->frames);
}
