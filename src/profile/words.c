#include "profile/words.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/numbers.h"

const char *const words_units[] = {"instructions", "microseconds", NULL};
const char *const words_stop_reasons[] = {"none",  "exit",        "breakpoint", "address",
                                          "idle",  "budget",      "failed",     "fault",
                                          "stuck", "interrupted", NULL};
const char *const words_function_kinds[] = {"symbol", "label", "address", "fold", "host", NULL};
const char *const words_context_kinds[] = {"boot", "thread", "exception", "host", NULL};

const char *words_stop(enum profile_stop_reason reason)
{
    static const char *const clauses[] = {
        [PROFILE_STOP_NONE] = "the host gave no reason",
        [PROFILE_STOP_EXIT] = "the firmware exited",
        [PROFILE_STOP_BREAKPOINT] = "the firmware reached a breakpoint",
        [PROFILE_STOP_ADDRESS] = "the firmware reached the stop address",
        [PROFILE_STOP_IDLE] = "the firmware went idle",
        [PROFILE_STOP_BUDGET] = "the instruction budget ran out",
        [PROFILE_STOP_FAILED] = "the firmware exited with a failure",
        [PROFILE_STOP_FAULT] = "the firmware faulted",
        [PROFILE_STOP_STUCK] = "the firmware got stuck",
        [PROFILE_STOP_INTERRUPTED] = "the run was interrupted",
    };
    return clauses[reason];
}

const char *words_firmware(const struct profile *profile)
{
    return profile->image_count && profile->images[0].name ? profile->images[0].name : "firmware";
}

char *words_stop_in_full(const struct profile *profile)
{
    const struct profile_stop *stop = &profile->stop;
    if (!stop->detail)
        return strdup(words_stop(stop->reason));
    if (stop->reason == PROFILE_STOP_NONE)
        return strdup(stop->detail);
    return text_format("%s: %s", words_stop(stop->reason), stop->detail);
}

bool sentences_add(struct sentences *sentences, char *sentence)
{
    if (!sentence || !ARRAY_RESERVE(sentences->items, sentences->capacity, sentences->count + 1)) {
        free(sentence);
        return false;
    }
    sentences->items[sentences->count++] = sentence;
    return true;
}

void sentences_free(struct sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++)
        free(sentences->items[i]);
    free(sentences->items);
    *sentences = (struct sentences){0};
}

static bool add_early_stop(struct sentences *sentences, const struct profile *profile)
{
    if (profile->stop.reason < PROFILE_STOP_BUDGET)
        return true;
    char *why = words_stop_in_full(profile);
    bool added = why && sentences_add(sentences, text_format("Stopped because %s.", why));
    free(why);
    return added;
}

static bool add_folding(struct sentences *sentences, const struct profile *profile)
{
    uint64_t folded = 0;
    for (size_t i = 0; i < profile->fold_count; i++)
        folded += profile->folds[i].self;
    if (!folded)
        return true;
    return sentences_add(sentences,
                         text_format("The call tree outgrew its budget, so %s %s lie in folded "
                                     "call paths. Each function's self, total and calls still "
                                     "count them. RA8_EMU_PROFILE_MAX_NODES sets the budget.",
                                     number_grouped(folded).text, words_units[profile->unit]));
}

/* The recorder writes a window as "FROM..TO", where either side may be empty. */
static char *window_sentence(const char *window)
{
    const char *dots = strstr(window, "..");
    if (!dots)
        return text_format("Only part of the run is profiled: %s.", window);
    const char *to = dots + strlen("..");
    return text_format("Only a window is profiled, from %s%.*s to %s.",
                       dots == window ? "the start" : "", (int)(dots - window), window,
                       *to ? to : "the end");
}

static char *filter_sentence(const struct profile *profile)
{
    return text_format("Filtered by %s.%s", profile->filter,
                       profile->frames.count ? " Frame lengths are not filtered." : "");
}

bool words_scope(struct sentences *sentences, const struct profile *profile)
{
    if (profile->merged_runs > 1 &&
        !sentences_add(sentences, text_format("The figures are the sum of %s runs.",
                                              number_grouped(profile->merged_runs).text)))
        return false;
    if (profile->window && !sentences_add(sentences, window_sentence(profile->window)))
        return false;
    if (profile->filter && !sentences_add(sentences, filter_sentence(profile)))
        return false;
    return add_folding(sentences, profile);
}

static bool add_unreached(struct sentences *sentences, const char *marker, const char *where)
{
    return sentences_add(sentences, text_format("The frame marker %s was never reached%s. If the "
                                                "compiler inlined it, mark it noinline.",
                                                marker, where));
}

bool words_frames(struct sentences *sentences, const struct profile *profile)
{
    const struct profile_frames *frames = &profile->frames;
    if (!frames->tracked)
        return true;
    if (!frames->started && !frames->start_marker)
        return sentences_add(sentences, strdup("The host never started a frame."));
    if (!frames->started && profile->window)
        return sentences_add(sentences, strdup("No frame began in the window."));
    if (!frames->started)
        return add_unreached(sentences, frames->start_marker, "");
    if (frames->end_marker && !frames->ended_by_marker)
        return add_unreached(sentences, frames->end_marker, " inside a frame");
    if (!frames->count)
        return sentences_add(sentences, strdup("A frame began, but none ended."));
    if (frames->listed_count && frames->listed_count < frames->count)
        return sentences_add(sentences, text_format("Only the first %s frames are listed.",
                                                    number_grouped(frames->listed_count).text));
    return true;
}

bool words_caveats(struct sentences *sentences, const struct profile *profile)
{
    return words_doubts(sentences, profile) && add_early_stop(sentences, profile) &&
           words_scope(sentences, profile);
}
