#include "whatif/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/string_set.h"
#include "base/text.h"
#include "query/names.h"

struct candidate_choice {
    struct whatif *whatif;
    const struct selection *selection;
    char **function_names;
    struct string_set names; /* parallels the candidates */
    size_t capacity;
    bool *has_matched; /* parallels the patterns */
};

bool selection_open(struct selection *selection, const struct whatif_options *options,
                    struct error *error)
{
    *selection = (struct selection){options, array_new(options->pattern_count, sizeof(regex_t)), 0};
    if (!selection->patterns)
        return error_no_memory(error);
    for (; selection->count < options->pattern_count; selection->count++) {
        const char *text = options->patterns[selection->count].text;
        if (regcomp(&selection->patterns[selection->count], text, REG_EXTENDED | REG_NOSUB))
            return error_set(error, "'%s' is not a regular expression", text);
    }
    return true;
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->count; i++)
        regfree(&selection->patterns[i]);
    free(selection->patterns);
}

void candidate_free(struct whatif_candidate *candidate)
{
    free(candidate->name);
    free(candidate->ranges);
    for (size_t i = 0; i < WHATIF_SPEEDUPS; i++)
        free(candidate->effects[i].problem);
}

static bool is_selected(struct candidate_choice *chooser, const char *const *texts,
                        size_t text_count)
{
    const struct selection *selection = chooser->selection;
    bool has_includes = false;
    bool is_included = false;
    bool is_excluded = false;
    for (size_t i = 0; i < selection->count; i++) {
        bool matches = false;
        for (size_t j = 0; j < text_count && !matches; j++)
            matches = texts[j] && regexec(&selection->patterns[i], texts[j], 0, NULL, 0) == 0;
        bool excludes = selection->options->patterns[i].excludes;
        chooser->has_matched[i] |= matches;
        has_includes |= !excludes;
        is_included |= matches && !excludes;
        is_excluded |= matches && excludes;
    }
    return (is_included || !has_includes) && !is_excluded;
}

static bool add_range(struct whatif_candidate *candidate, uint32_t address, uint32_t size)
{
    struct machine_range *last =
        candidate->range_count ? &candidate->ranges[candidate->range_count - 1] : NULL;
    if (last && last->address + last->size == address) {
        last->size += size;
        return true;
    }
    if (!ARRAY_RESERVE(candidate->ranges, candidate->range_capacity, candidate->range_count + 1))
        return false;
    candidate->ranges[candidate->range_count++] = (struct machine_range){address, size};
    return true;
}

static bool add_site(struct candidate_choice *chooser, const char *name,
                     const struct profile_site *site)
{
    struct whatif *whatif = chooser->whatif;
    uint32_t index = string_set_take(&chooser->names, strdup(name));
    if (index == MAP_ABSENT || !ARRAY_RESERVE(whatif->candidates, chooser->capacity, index + 1))
        return false;
    struct whatif_candidate *candidate = &whatif->candidates[index];
    if (index == whatif->candidate_count) {
        whatif->candidate_count++;
        candidate->name = strdup(name);
    }
    candidate->self += site->count;
    return candidate->name && add_range(candidate, site->address, site->size);
}

static bool consider(struct candidate_choice *chooser, const struct profile_site *site)
{
    const struct profile *profile = &chooser->whatif->profile;
    const struct profile_location *location =
        site->location == PROFILE_NONE ? NULL : &profile->locations[site->location];
    uint32_t file = location ? location->file : profile->functions[site->function].file;
    const char *path = profile_path(profile, file, NULL);
    char *line = location && path ? text_format("%s:%u", path, (unsigned)location->line) : NULL;
    const char *texts[] = {[WHATIF_FUNCTION] = chooser->function_names[site->function],
                           [WHATIF_FILE] = path,
                           [WHATIF_LINE] = line,
                           profile->functions[site->function].name};
    const char *name = texts[chooser->whatif->grain];
    bool is_fine =
        (line || !location || !path) && (!is_selected(chooser, texts, ARRAY_LENGTH(texts)) ||
                                         !name || add_site(chooser, name, site));
    free(line);
    return is_fine;
}

static int by_self(const void *a, const void *b)
{
    const struct whatif_candidate *first = a;
    const struct whatif_candidate *second = b;
    int order = ARRAY_ORDER(second->self, first->self);
    return order ? order : strcmp(first->name, second->name);
}

static bool check_choice(const struct candidate_choice *chooser, struct error *error)
{
    const struct whatif_options *options = chooser->selection->options;
    for (size_t i = 0; i < options->pattern_count; i++) {
        if (!chooser->has_matched[i] && !options->patterns[i].excludes)
            return error_set(error, "--include '%s' matches no function, file or line that ran",
                             options->patterns[i].text);
    }
    if (chooser->whatif->candidate_count > 0)
        return true;
    if (options->grain != WHATIF_FUNCTION && chooser->whatif->profile.location_count == 0)
        return error_set(error, "--by %s needs readable debug information (-g)",
                         whatif_grains[options->grain]);
    return error_set(error, "no %s is left to try", whatif_grains[options->grain]);
}

bool candidates_choose(struct whatif *whatif, const struct selection *selection,
                       struct error *error)
{
    struct candidate_choice chooser = {.whatif = whatif,
                                       .selection = selection,
                                       .function_names = names_new(&whatif->profile, NAMES_SHORT),
                                       .has_matched = array_new(selection->count, sizeof(bool))};
    bool is_fine = chooser.function_names && chooser.has_matched;
    for (size_t i = 0; is_fine && i < whatif->profile.site_count; i++)
        is_fine = consider(&chooser, &whatif->profile.sites[i]);
    is_fine = is_fine ? check_choice(&chooser, error) : error_no_memory(error);
    names_free(chooser.function_names);
    string_set_free(&chooser.names);
    free(chooser.has_matched);
    if (!is_fine)
        return false;

    qsort(whatif->candidates, whatif->candidate_count, sizeof *whatif->candidates, by_self);
    while (whatif->candidate_count > selection->options->top)
        candidate_free(&whatif->candidates[--whatif->candidate_count]);
    return true;
}
