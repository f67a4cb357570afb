/* A profile cut down and put in an order that neither relinking nor a small change disturbs. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "file/encode.h"
#include "file/file.h"
#include "profile/tree.h"
#include "query/names.h"
#include "query/polls.h"
#include "words/words.h"

enum {
    LONGEST_ID = 80
};

/* A file or a function, on its way to its place. */
struct entry {
    char *id;
    const char *name; /* these two order those with one id */
    const char *path;
    uint32_t index;
};

struct ordering {
    char **ids;          /* in the new order, ending with NULL */
    uint32_t *new_index; /* by old index */
};

/* Its strings are the original's, and so are the arrays that baseline_free leaves. */
struct baseline {
    struct profile view;
    struct ordering files;
    struct ordering functions;
    struct profile_flight worst;
    struct profile_flight typical;
};

static int by_id(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    int order = strcmp(a->id, b->id);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->path, b->path);
    return order ? order : ARRAY_ORDER(a->index, b->index);
}

/* Cuts a long id between characters, and keeps '#' for numbering those that are alike. */
static char *tidy_id(char *id)
{
    if (id && strlen(id) > LONGEST_ID) {
        size_t length = LONGEST_ID;
        while ((id[length] & 0xc0) == 0x80)
            length--;
        id[length] = '\0';
    }
    for (char *mark = id; mark && (mark = strchr(mark, '#'));)
        *mark = '_';
    return id;
}

/* Frees the entries, of which an id is NULL if memory ran out. */
static bool put_in_order(struct ordering *ordering, struct entry *entries, size_t count)
{
    ordering->ids = array_new(count + 1, sizeof *ordering->ids);
    ordering->new_index = array_new(count, sizeof *ordering->new_index);
    bool fine = ordering->ids && ordering->new_index;
    for (size_t i = 0; i < count; i++)
        fine = fine && entries[i].id;
    if (fine)
        qsort(entries, count, sizeof *entries, by_id);
    for (size_t i = 0, alike = 0; fine && i < count; i++) {
        const char *id = entries[i].id;
        alike = i && strcmp(id, entries[i - 1].id) == 0 ? alike + 1 : 1;
        ordering->ids[i] = alike > 1 ? text_format("%s#%zu", id, alike) : strdup(id);
        ordering->new_index[entries[i].index] = (uint32_t)i;
        fine = ordering->ids[i] != NULL;
    }
    for (size_t i = 0; i < count; i++)
        free(entries[i].id);
    free(entries);
    return fine;
}

static bool order_files(struct baseline *baseline, const struct profile *profile)
{
    size_t count = profile->file_count;
    struct entry *entries = array_new(count, sizeof *entries);
    baseline->view.files = array_new(count, sizeof *profile->files);
    if (!entries || !baseline->view.files) {
        free(entries);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *path = profile->files[i].path;
        entries[i] = (struct entry){tidy_id(strdup(text_base_name(path))), path, "", i};
    }
    if (!put_in_order(&baseline->files, entries, count))
        return false;
    for (size_t i = 0; i < count; i++)
        baseline->view.files[baseline->files.new_index[i]].path = profile->files[i].path;
    return true;
}

static bool order_functions(struct baseline *baseline, const struct profile *profile)
{
    size_t count = profile->function_count;
    struct entry *entries = array_new(count, sizeof *entries);
    baseline->view.functions = array_new(count, sizeof *profile->functions);
    if (!entries || !baseline->view.functions) {
        free(entries);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct profile_function *function = &profile->functions[i];
        entries[i] = (struct entry){tidy_id(names_shorten(function->name)), function->name,
                                    profile_path(profile, function->file, ""), i};
    }
    struct polled *polled =
        put_in_order(&baseline->functions, entries, count) ? polls_find(profile) : NULL;
    if (!polled)
        return false;

    for (size_t i = 0; i < count; i++) {
        struct profile_function function = profile->functions[i];
        if (function.file != PROFILE_NONE)
            function.file = baseline->files.new_index[function.file];
        if (function.kind != PROFILE_FUNCTION_ADDRESS)
            function.address = 0;
        function.line = 0;
        function.cost.most_at = 0;
        function.polled = polled[i].sure;
        baseline->view.functions[baseline->functions.new_index[i]] = function;
    }
    free(polled);
    return true;
}

static int folds_in_order(const void *first, const void *second)
{
    const struct profile_fold *a = first;
    const struct profile_fold *b = second;
    return ARRAY_ORDER(map_pair(a->context, a->function), map_pair(b->context, b->function));
}

static bool copy_the_rest(struct baseline *baseline, const struct profile *profile)
{
    struct profile *view = &baseline->view;
    view->cores = array_copy(profile->cores, view->core_count, sizeof *view->cores);
    view->contexts = array_copy(profile->contexts, view->context_count, sizeof *view->contexts);
    view->folds = array_copy(profile->folds, view->fold_count, sizeof *view->folds);
    view->masked = array_copy(profile->masked, view->masked_count, sizeof *view->masked);
    if (!view->cores || !view->contexts || !view->folds || !view->masked)
        return false;
    for (size_t i = 0; i < view->core_count; i++)
        view->cores[i].timeline = (struct profile_timeline){.resolution = 1};
    for (size_t i = 0; i < view->fold_count; i++)
        view->folds[i].function = baseline->functions.new_index[view->folds[i].function];
    qsort(view->folds, view->fold_count, sizeof *view->folds, folds_in_order);
    for (size_t i = 0; i < view->masked_count; i++)
        view->masked[i].start = 0;
    return true;
}

/* A diff explains slower frames from these two. */
static bool copy_flight(struct profile_flight *copy, const struct profile_flight *flight)
{
    *copy = *flight;
    copy->frame.start = copy->lead_in = 0;
    copy->timeline = (struct profile_timeline){.resolution = 1};
    copy->shares = array_copy(flight->shares, flight->share_count, sizeof *flight->shares);
    return copy->shares != NULL;
}

static bool copy_flights(struct baseline *baseline, const struct profile_frames *frames)
{
    struct profile_frames *kept = &baseline->view.frames;
    kept->listed_count = 0;
    kept->worst = &baseline->worst;
    kept->worst_count = frames->worst_count ? 1 : 0;
    kept->typical = frames->typical ? &baseline->typical : NULL;
    return (!frames->worst_count || copy_flight(kept->worst, frames->worst)) &&
           (!frames->typical || copy_flight(kept->typical, frames->typical));
}

/* Siblings differ, so no two nodes merge, and each has the same index in the tree as before. */
static bool order_nodes(struct baseline *baseline, const struct profile *profile)
{
    struct tree tree = {0};
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        uint32_t made =
            node->parent == PROFILE_NONE
                ? tree_root(&tree, node->context)
                : tree_child(&tree, node->parent, baseline->functions.new_index[node->function]);
        if (made != i) {
            tree_free(&tree);
            return false;
        }
        tree_add(&tree, i, node);
    }
    uint32_t *new_index = tree_finish(&tree, &baseline->view);
    if (!new_index)
        return false;
    tree_redirect(&baseline->view, new_index);
    free(new_index);
    return true;
}

static void baseline_free(struct baseline *baseline)
{
    free(baseline->view.files);
    free(baseline->view.functions);
    free(baseline->view.cores);
    free(baseline->view.contexts);
    free(baseline->view.folds);
    free(baseline->view.masked);
    free(baseline->view.nodes);
    free(baseline->worst.shares);
    free(baseline->typical.shares);
    names_free(baseline->files.ids);
    names_free(baseline->functions.ids);
    free(baseline->files.new_index);
    free(baseline->functions.new_index);
}

bool profile_write_baseline(const struct profile *profile, FILE *out, struct error *error)
{
    struct baseline baseline = {.view = *profile};
    struct profile *view = &baseline.view;
    view->files = NULL;
    view->functions = NULL;
    view->cores = NULL;
    view->contexts = NULL;
    view->folds = NULL;
    view->masked = NULL;
    view->nodes = NULL;
    view->location_count = view->site_count = 0;
    view->stop.address = words_stop_is_bad(view->stop.reason) ? view->stop.address : 0;

    bool fine = order_files(&baseline, profile) && order_functions(&baseline, profile) &&
                copy_the_rest(&baseline, profile) && copy_flights(&baseline, &profile->frames) &&
                order_nodes(&baseline, profile);
    struct profile_ids ids = {baseline.functions.ids, baseline.files.ids};
    fine = fine ? profile_encode(view, &ids, out, error) : error_no_memory(error);
    baseline_free(&baseline);
    return fine;
}
