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
const char *const words_doubt_kinds[] = {
    "impossible_edge", "bare_start",  "fault_place", "stop_place",
    "captures_differ", "stale_image", NULL};

static const struct doubt_words {
    const char *event;
    const char *effect;
    const char *remedy;
} doubt_words[] = {
    [PROFILE_DOUBT_IMPOSSIBLE_EDGE] = {"PC moved where no instruction could take it", "miscounted",
                                       "Have the host's hooks write PC through emuprof_set_pc."},
    [PROFILE_DOUBT_BARE_START] = {"The host called uc_emu_start itself after a wrapped run",
                                  "miscounted", "Start every run through emuprof_emu_start."},
    [PROFILE_DOUBT_FAULT_PLACE] = {"Unicorn did not say which access of a block faulted",
                                   "miscounted",
                                   "Unicorn 2.1.4 does, and so does RA8_EMU_PROFILE_CAPTURE=code."},
    [PROFILE_DOUBT_STOP_PLACE] = {"A hook stopped the run at the head of a loop", "miscounted",
                                  "Have the host's block hook call emuprof_block."},
    [PROFILE_DOUBT_CAPTURES_DIFFER] = {"The block capture and the code capture differed",
                                       "miscounted by the block capture",
                                       "Have the host's hooks write PC through emuprof_set_pc."},
    [PROFILE_DOUBT_STALE_IMAGE] = {"The code that ran was not the ELF's", "misnamed",
                                   "Give the ELF of the build that runs, and any other image "
                                   "through emuprof_add_image."},
};

_Static_assert(ARRAY_LENGTH(doubt_words) == PROFILE_DOUBT_KINDS, "a doubt has no words");
_Static_assert(ARRAY_LENGTH(words_doubt_kinds) == PROFILE_DOUBT_KINDS + 1, "a doubt has no key");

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

static char *doubt_sentence(const struct profile_doubt *doubt, const struct doubt_words *words)
{
    return text_format("Inexact: up to %s instruction%s may be %s. %s (%s time%s, first at %s). %s",
                       number_grouped(doubt->bound).text, number_plural(doubt->bound),
                       words->effect, words->event, number_grouped(doubt->events).text,
                       number_plural(doubt->events), number_address(doubt->first_address).text,
                       words->remedy);
}

bool words_doubts(struct sentences *sentences, const struct profile *profile)
{
    for (size_t kind = 0; kind < PROFILE_DOUBT_KINDS; kind++) {
        const struct profile_doubt *doubt = &profile->doubts[kind];
        if (doubt->events && !sentences_add(sentences, doubt_sentence(doubt, &doubt_words[kind])))
            return false;
    }
    return true;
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
