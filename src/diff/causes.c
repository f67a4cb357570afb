/* The sentences that say where a change lies, and why. */
#include <inttypes.h>
#include <math.h>

#include "diff/phrases.h"

/* The function most to blame, of those that changed the way that the whole did; or NULL. */
static const struct changed_function *culprit_of(const struct changes *changes)
{
    int way = sides_sign(sides_change(changes->busy));
    for (size_t i = 0; way && i < changes->ranked_count; i++) {
        if (sides_sign(changes->functions[changes->ranked[i]].blame) == way)
            return &changes->functions[changes->ranked[i]];
    }
    return NULL;
}

static struct phrase evidence_on(const struct changed_function *function)
{
    if (function->moved || !function->calls[BASE] || !function->calls[NEW])
        return phrase("%s", "");
    if (function->calls[BASE] == 1 && function->calls[NEW] == 1)
        return phrase(" (%s)", phrase_step(function->self).text);
    return phrase(" (%s calls, %s each)", phrase_step(function->calls).text,
                  phrase_mean_step(function->self, function->calls).text);
}

static void say_cause(struct account *account, const struct changes *changes)
{
    const struct changed_function *culprit = culprit_of(changes);
    if (!culprit)
        return;
    bool most = sides_size(culprit->blame) > sides_size(sides_change(changes->busy)) / 2;
    account_say(account, &account->causes, "%s: %s in %s: %s%s", most ? "Cause" : "Largest part",
                phrase_change(culprit->blame).text, phrase_name(culprit->label).text,
                phrase_why(changes, culprit).text, evidence_on(culprit).text);
    if (changes->path != PROFILE_NONE)
        account_say(account, &account->causes, "Path: %s under %s",
                    phrase_change(changes->path_change).text,
                    phrase_chain(&changes->united[NEW], changes->labels, changes->path).text);
}

static void say_frame(struct account *account, const struct diff *diff)
{
    uint64_t base = diff->flight[BASE]->number;
    uint64_t new = diff->flight[NEW]->number;
    struct phrase which =
        base == new ? phrase("%" PRIu64, new)
                    : phrase("%" PRIu64 " in the base, %" PRIu64 " in the new run", base, new);
    bool typical = diff->flight[NEW] == diff->profile[NEW].frames.typical;
    account_say(account, &account->causes, "In %s frame (number %s): %s busy instructions",
                typical ? "a typical" : "the worst", which.text,
                phrase_step(diff->frame.busy).text);
    say_cause(account, &diff->frame);
}

/* The runs' sums include start-up and an unfinished frame, so this is an estimate. */
static void say_estimate(struct account *account, const struct diff *diff, int way)
{
    const struct changed_function *culprit = NULL;
    double greatest = 0;
    for (size_t i = 0; i < diff->run.ranked_count; i++) {
        const struct changed_function *function = &diff->run.functions[diff->run.ranked[i]];
        double before = (double)function->self[BASE];
        double change =
            (before + (double)function->blame) / (double)diff->profile[NEW].frames.count -
            before / (double)diff->profile[BASE].frames.count;
        if (function->blame && way * change > greatest) {
            greatest = way * change;
            culprit = function;
        }
    }
    if (culprit)
        account_say(account, &account->causes, "Over all frames: about %s%s a frame in %s",
                    way > 0 ? "+" : "-", number_mean((uint64_t)llround(10 * greatest), 10).text,
                    phrase_name(culprit->label).text);
}

/* Callers grow by as much as their callee, so the cheapest of equals is the innermost. */
static void say_worst_call(struct account *account, const struct changes *run)
{
    const struct changed_function *culprit = NULL;
    for (const struct changed_function *function = run->functions;
         function < run->functions + run->function_count; function++) {
        int64_t lead = sides_change(function->worst) - (culprit ? sides_change(culprit->worst) : 0);
        if (function->moved || lead < 0)
            continue;
        if (lead > 0 || (culprit && function->worst[NEW] < culprit->worst[NEW]))
            culprit = function;
    }
    if (culprit)
        account_say(account, &account->causes, "The worst call that grew most is of %s: %s",
                    phrase_name(culprit->label).text, phrase_step(culprit->worst).text);
}

/* Only a few frames are recorded in full, and they may not be the ones that changed. */
static void say_frame_causes(struct account *account, const struct diff *diff)
{
    int64_t shown = diff->flight[NEW] ? sides_change(diff->frame.busy) : 0;
    if (diff->flight[NEW] && diff->frame.ranked_count)
        say_frame(account, diff);

    uint64_t sums[SIDES];
    uint64_t per = diff_frame_figures(&diff->frames[BASE], &diff->frames[NEW], MEASURE_BUSY,
                                      FIGURE_MEAN, sums);
    int way = sides_sign(sides_change(sums));
    if (way &&
        (sides_sign(shown) != way || sides_size(shown) < sides_size(sides_change(sums)) / per / 2))
        say_estimate(account, diff, way);
    if (shown <= 0 && diff->frames[NEW].busy.most > diff->frames[BASE].busy.most)
        say_worst_call(account, &diff->run);
}

/* What no limit on busy instructions sees, and a reviewer may want to. */
static void say_lengths(struct account *account, const struct diff *diff)
{
    const struct profile_frames *base = &diff->profile[BASE].frames;
    const struct profile_frames *new = &diff->profile[NEW].frames;
    int64_t longer = sides_change(diff->ticks);
    int64_t waiting = longer - sides_change(diff->run.busy);
    if (diff->profile[NEW].stop.reason == PROFILE_STOP_IDLE) {
        account_say(account, &account->causes,
                    "Length: the base went idle after %s ticks, and the new run after %s",
                    number_grouped(diff->ticks[BASE]).text, number_grouped(diff->ticks[NEW]).text);
    } else if (diff->cut) {
        if (base->listed_count && new->listed_count && base->listed->start != new->listed->start)
            account_say(account, &account->causes, "Before the first frame: %s instructions",
                        phrase_step((uint64_t[]){base->listed->start, new->listed->start}).text);
    } else if (!diff->profile[NEW].filter && sides_sign(waiting) == sides_sign(longer) &&
               sides_size(waiting) > diff->ticks[BASE] / 100) {
        account_say(account, &account->causes, "Length: %s ticks, with %s of idle or sleep",
                    phrase_step(diff->ticks).text, phrase_change(waiting).text);
    }
}

void account_say_causes(struct account *account, const struct diff *diff)
{
    if (!diff->cut)
        say_cause(account, &diff->run);
    if (diff->cut && diff->has_frames)
        say_frame_causes(account, diff);
    else if (diff->flight[NEW] && diff->frame.ranked_count)
        say_frame(account, diff);
    say_lengths(account, diff);
}
