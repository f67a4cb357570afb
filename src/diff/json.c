#include "diff/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json_build.h"
#include "base/text.h"
#include "diff/phrases.h"

static json_int_t whole(uint64_t number)
{
    return number > INT64_MAX ? INT64_MAX : (json_int_t)number;
}

static json_t *quotient(uint64_t sum, uint64_t per)
{
    return sum % per ? json_real((double)sum / (double)per) : json_integer(whole(sum / per));
}

static json_t *mean_pair(const uint64_t sums[SIDES], uint64_t per)
{
    return json_pack("{s:o,s:o}", "base", quotient(sums[BASE], per), "new",
                     quotient(sums[NEW], per));
}

static json_t *pair(const uint64_t figure[SIDES])
{
    return mean_pair(figure, 1);
}

/* Takes text from malloc, which may hold any bytes. */
static json_t *taken_text(char *text)
{
    char *valid = text ? text_to_utf8(text) : NULL;
    json_t *string = valid ? json_string(valid) : NULL;
    free(valid);
    free(text);
    return string;
}

static json_t *any_text(const char *text)
{
    return text ? taken_text(strdup(text)) : json_null();
}

static const char *label_of(const struct changes *changes, uint32_t function)
{
    return function == PROFILE_NONE ? NULL : changes->functions[function].label;
}

static json_t *inlines_of(const struct changes *changes, uint32_t root)
{
    json_t *list = json_array();
    for (size_t i = (size_t)root + 1; i < changes->inline_count && changes->inlines[i].depth; i++) {
        const struct changed_inline *node = &changes->inlines[i];
        list = with_item(list, json_pack("{s:s,s:i,s:o,s:o}", "name", node->name, "depth",
                                         (int)node->depth, "self", pair(node->self), "total",
                                         pair(node->total)));
    }
    return list;
}

static json_t *function_of(const struct changes *changes, const struct changed_function *function,
                           bool inlines)
{
    const char *status = function->name[NEW] ? "changed" : "removed";
    json_t *object = json_pack(
        "{s:s,s:s?,s:s?,s:s,s:I,s:I,s:s?,s:o,s:o,s:o,s:s?,s:o}", "name", changes_name(function),
        "base_name", function->name[BASE], "file", function->file, "status",
        function->name[BASE] ? status : "added", "change", (json_int_t)function->blame, "moved",
        (json_int_t)function->moved, "moved_with", label_of(changes, function->moved_with), "self",
        pair(function->self), "total", pair(function->total), "calls", pair(function->calls),
        "caller", label_of(changes, function->caller), "why",
        taken_text(marks_removed(phrase_why(changes, function).text)));
    return inlines ? with_member(object, "inlines", inlines_of(changes, function->inlined))
                   : object;
}

static json_t *path_of(const struct changes *changes)
{
    if (changes->path == PROFILE_NONE)
        return json_null();
    const struct changed_node *end = &changes->nodes[changes->path];
    const struct node_total *shape = changes->totals[NEW].nodes;
    json_t *functions = json_array();
    for (uint32_t i = changes->contexts[end->context].root + 1; i <= changes->path; i++) {
        if (shape[i].end > changes->path)
            functions =
                with_item(functions, json_string(label_of(changes, changes->nodes[i].function)));
    }
    return json_pack("{s:s,s:o,s:I}", "context", changes->contexts[end->context].name, "functions",
                     functions, "change", (json_int_t)changes->path_change);
}

static json_t *cause_of(const struct changes *changes)
{
    const struct cause *cause = &changes->cause;
    if (cause->function == PROFILE_NONE)
        return json_null();
    return json_pack("{s:s,s:I,s:b,s:s?,s:s?,s:o}", "name", label_of(changes, cause->function),
                     "change", (json_int_t)cause->change, "with_callees", cause->with_callees,
                     "caller", label_of(changes, cause->caller), "inlined",
                     cause->inlined == PROFILE_NONE ? NULL : changes->inlines[cause->inlined].name,
                     "why", taken_text(marks_removed(phrase_why_cause(changes).text)));
}

static json_t *changes_of(const struct changes *changes, bool inlines)
{
    json_t *functions = json_array();
    for (size_t i = 0; i < changes->ranked_count; i++)
        functions = with_item(
            functions, function_of(changes, &changes->functions[changes->ranked[i]], inlines));
    json_t *contexts = json_array();
    for (size_t i = 0; i < changes->context_count; i++)
        contexts = with_item(contexts, json_pack("{s:s,s:o}", "name", changes->contexts[i].name,
                                                 "busy", pair(changes->contexts[i].busy)));
    return json_pack("{s:o,s:I,s:o,s:o,s:o,s:o}", "busy", pair(changes->busy), "change",
                     (json_int_t)sides_change(changes->busy), "cause", cause_of(changes), "path",
                     path_of(changes), "contexts", contexts, "functions", functions);
}

static json_t *spread_of(const struct diff *diff, enum frame_length measure)
{
    static const enum figure figures[] = {FIGURE_MEAN, FIGURE_MEDIAN, FIGURE_P99, FIGURE_SLOWEST,
                                          FIGURE_WORST};
    json_t *object = json_object();
    for (size_t i = 0; i < ARRAY_LENGTH(figures); i++) {
        uint64_t both[SIDES];
        uint64_t per =
            diff_frame_figures(&diff->frames[BASE], &diff->frames[NEW], measure, figures[i], both);
        object = with_member(object, budget_figures[figures[i]], mean_pair(both, per));
    }
    return object;
}

static json_t *frames_of(const struct diff *diff)
{
    if (!diff->has_frames)
        return json_null();
    const struct profile_frames *frames = diff->frames;
    json_t *example = json_null();
    if (diff->flight[NEW])
        example =
            json_pack("{s:o,s:o}", "number",
                      pair((uint64_t[]){diff->flight[BASE]->number, diff->flight[NEW]->number}),
                      "changes", changes_of(&diff->frame, false));
    return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o}", "count",
                     pair((uint64_t[]){frames[BASE].count, frames[NEW].count}), "late",
                     pair((uint64_t[]){frames[BASE].late, frames[NEW].late}), "busy",
                     spread_of(diff, MEASURE_BUSY), "instructions",
                     spread_of(diff, MEASURE_INSTRUCTIONS), "ticks", spread_of(diff, MEASURE_TICKS),
                     "example", example);
}

static json_t *limits_of(const struct diff *diff)
{
    json_t *list = json_array();
    for (size_t i = 0; i < diff->check_count; i++) {
        const struct check *check = &diff->checks[i];
        const struct rule *rule = check->rule;
        list = with_item(
            list,
            json_pack("{s:s,s:I,s:s,s:s?,s:s,s:s,s:o,s:o}", "verdict", verdict_key(check->verdict),
                      "line", (json_int_t)rule->line, "subject", budget_subjects[rule->subject],
                      "name",
                      rule->subject == SUBJECT_FRAME ? budget_measures[rule->measure] : check->name,
                      "figure", budget_figures[rule->figure], "limit", limit_text(rule->limit).text,
                      "value", mean_pair(check->figure, check->per), "ceiling",
                      quotient(check->ceiling, check->per)));
    }
    return list;
}

static json_t *with_sentences(json_t *list, const struct sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++)
        list = with_item(list, taken_text(marks_removed(sentences->items[i])));
    return list;
}

static json_t *summary_of(const struct findings *findings)
{
    json_t *list = with_item(json_array(), taken_text(marks_removed(findings->headline)));
    list = with_sentences(with_sentences(list, &findings->broken), &findings->causes);
    return with_sentences(list, &findings->caveats);
}

static json_t *figures_of(const struct diff *diff)
{
    const uint64_t inexact[SIDES] = {totals_doubt_bound(&diff->profile[BASE]),
                                     totals_doubt_bound(&diff->profile[NEW])};
    const struct metric *metric = diff_metric(diff);
    return json_pack(
        "{s:s*,s:s,s:b,s:o,s:o,s:o,s:o,s:o}", "metric",
        metric_is_instructions(metric) ? NULL : metric->name, "stop",
        words_stop_reasons[diff->profile[NEW].stop.reason], "cut", diff->cut, "ticks",
        pair(diff->ticks), "inexact", pair(inexact), "polled",
        pair((uint64_t[]){diff->polls[BASE].instructions, diff->polls[NEW].instructions}), "limits",
        limits_of(diff), "frames", frames_of(diff));
}

json_t *diff_json(const struct diff *diff, const struct findings *findings, bool inlines)
{
    json_t *object = json_pack(
        "{s:i,s:s,s:o,s:o,s:o,s:o,s:o,s:o}", "version", 1, "verdict", verdict_key(diff->verdict),
        "reason", any_text(diff->verdict == VERDICT_CANNOT ? diff->reason.message : NULL), "name",
        any_text(diff->name), "base", any_text(diff->path[BASE]), "new", any_text(diff->path[NEW]),
        "summary", summary_of(findings), "caveats",
        with_sentences(json_array(), &findings->caveats));
    if (diff->compared &&
        (json_object_update_new(object, figures_of(diff)) ||
         (!diff->cut && json_object_update_new(object, changes_of(&diff->run, inlines))))) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *diff_json_several(json_t *results, enum gate_verdict verdict)
{
    return json_pack("{s:i,s:s,s:o}", "version", 1, "verdict", verdict_key(verdict), "profiles",
                     results);
}
