/* Rebuilds the tree, then drops each figure that was measured over something the tree lost. */
#include "edit/filter.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/text.h"
#include "edit/filter_match.h"
#include "profile/tree.h"
#include "query/totals.h"
#include "words/words.h"

enum fate {
    DROPPED,
    CALLER, /* stays, with no weight, for the chain's sake */
    KEPT
};

struct context_state {
    uint64_t old_total;
    bool keeps_a_fold;
    bool drops_a_fold;
};

struct filtering {
    struct profile *profile;
    struct matches matches;
    uint8_t *fates;     /* by old node */
    uint32_t *new_node; /* by old node; PROFILE_NONE unless it is kept */
    bool *lost_self;    /* by function */
    struct totals before;
    struct totals after;
    struct context_state *contexts;
    bool matched_in_folds;
};

static void decide_fates(struct filtering *filtering)
{
    const struct profile *profile = filtering->profile;
    const struct matches *matches = &filtering->matches;
    for (uint32_t i = 0; i < profile->node_count;) {
        const struct profile_node *node = &profile->nodes[i];
        bool is_root = node->parent == PROFILE_NONE;
        uint8_t bits =
            is_root ? matches->contexts[node->context] : matches->functions[node->function];
        bool in_focus = matches_for(bits, FILTER_FOCUS);
        if (matches_for(bits, FILTER_EXCLUDE) ||
            (is_root && matches->focuses_contexts && !in_focus)) {
            i = filtering->before.nodes[i].end;
            continue;
        }
        if (is_root ? !matches->focuses_functions
                    : in_focus || filtering->fates[node->parent] == KEPT)
            filtering->fates[i] = KEPT;
        i++;
    }
    for (size_t i = profile->node_count; i-- > 0;) {
        uint32_t parent = profile->nodes[i].parent;
        if (filtering->fates[i] != DROPPED && parent != PROFILE_NONE &&
            filtering->fates[parent] == DROPPED)
            filtering->fates[parent] = CALLER;
    }
}

/* A context's outermost function has no caller to take its cost, so it is never hidden. */
static uint32_t copy_node(struct filtering *filtering, struct tree *tree, uint32_t index)
{
    const struct profile_node *node = &filtering->profile->nodes[index];
    if (node->parent == PROFILE_NONE)
        return tree_root(tree, node->context);
    bool is_kept = filtering->fates[index] == KEPT;
    bool is_hidden = matches_for(filtering->matches.functions[node->function], FILTER_HIDE) &&
                     filtering->before.nodes[index].depth > 1;
    uint32_t parent = filtering->new_node[node->parent];
    uint32_t copy = is_hidden ? parent : tree_child(tree, parent, node->function);
    struct profile_node weights = {.self = is_kept ? node->self : 0,
                                   .idle = is_kept ? node->idle : 0,
                                   .calls = is_hidden ? 0 : node->calls};
    if (copy != PROFILE_NONE)
        tree_add(tree, copy, &weights);
    filtering->lost_self[node->function] |= node->self && is_hidden;
    return copy;
}

static bool rebuild_tree(struct filtering *filtering)
{
    struct profile *profile = filtering->profile;
    size_t old_count = profile->node_count;
    struct tree tree = {0};
    for (uint32_t i = 0; i < old_count; i++) {
        if (profile->nodes[i].self && filtering->fates[i] != KEPT)
            filtering->lost_self[profile->nodes[i].function] = true;
        if (filtering->fates[i] != DROPPED &&
            (filtering->new_node[i] = copy_node(filtering, &tree, i)) == PROFILE_NONE) {
            tree_free(&tree);
            return false;
        }
    }
    uint32_t *place = tree_finish(&tree, profile);
    if (!place)
        return false;
    for (size_t i = 0; i < old_count; i++)
        filtering->new_node[i] =
            filtering->fates[i] == KEPT ? place[filtering->new_node[i]] : PROFILE_NONE;
    free(place);
    tree_redirect(profile, filtering->new_node);
    return true;
}

static void note_contexts(struct filtering *filtering)
{
    const struct profile *profile = filtering->profile;
    for (size_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        struct context_state *context = &filtering->contexts[node->context];
        if (node->parent == PROFILE_NONE) {
            context->old_total = filtering->before.nodes[i].total;
        } else if (profile->functions[node->function].kind == PROFILE_FUNCTION_FOLD) {
            /* Hiding a function below a fold would add to what the folds must explain. */
            bool has_callees = filtering->before.nodes[i].end > i + 1;
            context->keeps_a_fold |= filtering->fates[i] == KEPT || has_callees;
            context->drops_a_fold |= filtering->fates[i] != KEPT || has_callees;
        }
    }
}

/*
 * Folds tell what a context's folded paths hold all together. Once a filter has kept only some of
 * those paths, or matched inside them, the FOLD function becomes an ordinary row instead.
 */
static void settle_folds(struct filtering *filtering)
{
    struct profile *profile = filtering->profile;
    bool still_true = true;
    for (size_t i = 0; i < profile->fold_count; i++) {
        const struct context_state *context = &filtering->contexts[profile->folds[i].context];
        filtering->matched_in_folds |=
            filtering->matches.functions[profile->folds[i].function] != 0;
        still_true &=
            !filtering->matched_in_folds && !(context->keeps_a_fold && context->drops_a_fold);
    }
    size_t kept = 0;
    for (size_t i = 0; i < profile->fold_count; i++) {
        if (still_true && filtering->contexts[profile->folds[i].context].keeps_a_fold)
            profile->folds[kept++] = profile->folds[i];
        else if (profile->folds[i].self)
            filtering->lost_self[profile->folds[i].function] = true;
    }
    profile->fold_count = kept;
    for (size_t i = 0; i < profile->function_count; i++) {
        struct profile_function *function = &profile->functions[i];
        if (!still_true && function->kind == PROFILE_FUNCTION_FOLD)
            function->kind = PROFILE_FUNCTION_LABEL;
    }
}

/* Sites are summed over callers, so a part of a function has no place: its site has size 0. */
static bool settle_sites(struct filtering *filtering)
{
    struct profile *profile = filtering->profile;
    if (!profile->site_count)
        return true;
    struct profile_site *sites =
        array_new(profile->site_count + profile->function_count, sizeof *sites);
    if (!sites)
        return false;
    size_t count = 0;
    size_t next = 0;
    for (uint32_t function = 0; function < profile->function_count; function++) {
        bool keeps_sites = !filtering->lost_self[function];
        uint64_t unplaced = filtering->after.functions[function].self -
                            (keeps_sites ? filtering->before.functions[function].self : 0);
        if (unplaced)
            sites[count++] = (struct profile_site){
                .function = function, .location = PROFILE_NONE, .count = unplaced};
        for (; next < profile->site_count && profile->sites[next].function == function; next++) {
            if (keeps_sites)
                sites[count++] = profile->sites[next];
        }
    }
    free(profile->sites);
    profile->sites = sites;
    profile->site_count = count;
    return true;
}

/* The samples that a filter leaves are only near the exact sum, so they are stretched to it. */
static void stretch(struct profile_timeline *timeline, uint64_t length)
{
    uint64_t sampled = 0;
    for (size_t i = 0; i < timeline->span_count; i++)
        sampled += timeline->spans[i].weight;
    if (sampled == length)
        return;
    size_t kept = 0;
    uint64_t passed = 0;
    uint64_t given = 0;
    for (size_t i = 0; sampled && i < timeline->span_count; i++) {
        struct profile_span span = timeline->spans[i];
        passed += span.weight;
        uint64_t end = (uint64_t)((double)passed / (double)sampled * (double)length);
        span.weight = (passed == sampled || end > length ? length : end) - given;
        given += span.weight;
        if (span.weight)
            timeline->spans[kept++] = span;
    }
    timeline->span_count = kept;
}

static void drop_flights(struct profile_frames *frames)
{
    profile_free_flights(frames->worst, frames->worst_count);
    profile_free_flights(frames->typical, frames->typical ? 1 : 0);
    frames->worst = frames->typical = NULL;
    frames->worst_count = 0;
}

static void settle_the_rest(struct filtering *filtering)
{
    struct profile *profile = filtering->profile;
    bool lost_any = filtering->after.all != filtering->before.all;
    for (size_t i = 0; i < profile->function_count; i++) {
        if (filtering->after.functions[i].total != filtering->before.functions[i].total)
            profile->functions[i].cost = (struct profile_call_cost){0};
    }
    for (size_t i = 0; i < profile->context_count; i++) {
        struct profile_context *context = &profile->contexts[i];
        uint64_t total = filtering->after.nodes[context->root].total;
        if (total == filtering->contexts[i].old_total)
            continue;
        context->longest = 0;
        context->entries = total ? context->entries : 0;
        context->stack_bytes = context->stack_node == PROFILE_NONE ? 0 : context->stack_bytes;
    }
    for (uint32_t i = 0; lost_any && i < profile->core_count; i++) {
        stretch(&profile->cores[i].timeline, totals_of_core(&filtering->after, profile, i).total);
        profile->cores[i].reports_sleep = false;
    }
    if (lost_any)
        drop_flights(&profile->frames);
}

static bool describe(struct filtering *filtering, const struct filter *filters, size_t count)
{
    struct profile *profile = filtering->profile;
    profile->filter = matches_describe(profile->filter, filters, count);
    if (!profile->filter || !filtering->matched_in_folds)
        return profile->filter != NULL;
    char *text =
        text_format("%s, which could not look into the %s %s in folded call paths", profile->filter,
                    number_grouped(filtering->before.folded).text, words_units[profile->unit]);
    free(profile->filter);
    profile->filter = text;
    return text != NULL;
}

static bool run_filters(struct filtering *filtering)
{
    struct profile *profile = filtering->profile;
    filtering->fates = array_new(profile->node_count, sizeof *filtering->fates);
    filtering->new_node = array_new(profile->node_count, sizeof *filtering->new_node);
    filtering->lost_self = array_new(profile->function_count, sizeof *filtering->lost_self);
    filtering->contexts = array_new(profile->context_count, sizeof *filtering->contexts);
    if (!filtering->fates || !filtering->new_node || !filtering->lost_self ||
        !filtering->contexts || !totals_compute(&filtering->before, profile))
        return false;
    decide_fates(filtering);
    note_contexts(filtering);
    settle_folds(filtering);
    if (!rebuild_tree(filtering) || !totals_compute(&filtering->after, profile) ||
        !settle_sites(filtering))
        return false;
    settle_the_rest(filtering);
    return tree_drop_unused_functions(profile);
}

bool filter_apply(struct profile *profile, struct filter *filters, size_t count,
                  struct error *error)
{
    if (!count)
        return true;
    struct filtering filtering = {.profile = profile};
    bool fine = matches_find(&filtering.matches, profile, filters, count, error) &&
                ((run_filters(&filtering) && describe(&filtering, filters, count)) ||
                 error_no_memory(error));
    matches_free(&filtering.matches);
    totals_free(&filtering.before);
    totals_free(&filtering.after);
    free(filtering.fates);
    free(filtering.new_node);
    free(filtering.lost_self);
    free(filtering.contexts);
    return fine;
}
