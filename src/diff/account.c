#include "diff/account.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "diff/phrases.h"
#include "profile/source_text.h"

const char *account_verdict(enum verdict verdict)
{
    static const char *const words[] = {"PASS", "FAIL", "CANNOT COMPARE"};
    return words[verdict];
}

/* For text from outside, such as a host's words or a path. */
static void quote(struct account *account, struct sentences *list, const char *before,
                  const char *text)
{
    char *safe = terminal_safe(text);
    account->failed |= !safe;
    account_say(account, list, "%s%s", before, safe ? safe : "");
    free(safe);
}

static struct phrase overall_change(const struct diff *diff)
{
    uint64_t busy[SIDES] = {diff->run.busy[BASE], diff->run.busy[NEW]};
    uint64_t per = 1;
    if (diff->cut && !diff->has_frames)
        return phrase("the runs were cut off, so their totals are not compared");
    if (diff->cut)
        per = diff_frame_figures(&diff->frames[BASE], &diff->frames[NEW], MEASURE_BUSY, FIGURE_MEAN,
                                 busy);

    const char *each = diff->cut ? " a frame" : "";
    int64_t change = sides_change(busy);
    if (!change)
        return phrase("no change in %s busy instructions%s", number_mean(busy[NEW], per).text,
                      each);
    const char *way = change > 0 ? "slower" : "faster";
    if (change < 0 && diff->profile[NEW].stop.reason == PROFILE_STOP_IDLE &&
        sides_change(diff->ticks) < 0)
        way = "a shorter run,";
    uint64_t size = sides_size(change);
    return phrase("%s by %s busy instruction%s%s (%s, %s)", way,
                  size < per / 10 ? "under 0.1" : number_mean(size, per).text,
                  size == per ? "" : "s", each, number_percent_change(busy[BASE], busy[NEW]).text,
                  phrase_mean_step(busy, (uint64_t[]){per, per}).text);
}

static size_t count_broken(const struct diff *diff, const struct check *except)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->check_count; i++)
        count += diff->checks[i].verdict == VERDICT_FAIL && &diff->checks[i] != except;
    return count;
}

static struct phrase headline(const struct diff *diff)
{
    const struct check *gate = diff_gate(diff);
    struct phrase overall = overall_change(diff);
    if (gate && (gate->verdict == VERDICT_FAIL || sides_change(gate->figure) > 0))
        overall = phrase("%s, %s the limit of %s", overall.text,
                         gate->figure[NEW] > gate->ceiling ? "over" : "within",
                         limit_text(gate->rule->limit).text);
    size_t broken = count_broken(diff, gate);
    if (!broken || (gate && gate->verdict == VERDICT_FAIL))
        return overall;
    return phrase("%zu limit%s of the budget broken. Overall, %s", broken, number_plural(broken),
                  overall.text);
}

static struct phrase what_is_limited(const struct check *check)
{
    static const char *const figures[] = {
        [FIGURE_SELF] = "self",           [FIGURE_TOTAL] = "total",
        [FIGURE_CALLS] = "calls",         [FIGURE_WORST] = "worst call",
        [FIGURE_STACK] = "stack bytes",   [FIGURE_MASKED] = "longest masked stretch",
        [FIGURE_MEAN] = "mean",           [FIGURE_MEDIAN] = "median",
        [FIGURE_P99] = "99th percentile", [FIGURE_SLOWEST] = "slowest 1%"};
    static const char *const measures[] = {"busy instructions", "instructions", "ticks"};
    const struct rule *rule = check->rule;
    bool worst = rule->figure == FIGURE_WORST;
    if (rule->figure == FIGURE_LATE)
        return phrase("late frames");
    if (rule->subject == SUBJECT_FRAME)
        return phrase("%s frame, in %s,", worst ? "worst" : figures[rule->figure],
                      measures[rule->measure]);
    if (rule->subject == SUBJECT_RUN)
        return phrase("the run's %s", figures[rule->figure]);
    if (rule->subject == SUBJECT_CONTEXT)
        return phrase("%s %s", phrase_context(check->name).text,
                      worst ? "longest run" : figures[rule->figure]);
    return phrase("%s %s%s%s", phrase_name(check->name).text, figures[rule->figure],
                  rule->contexts ? " in " : "",
                  rule->contexts ? phrase_name(rule->contexts).text : "");
}

static struct phrase chain_reaching(struct account *account, const struct diff *diff, uint32_t node)
{
    const struct profile *profile = &diff->profile[NEW];
    char **names = array_new(profile->function_count, sizeof *names);
    account->failed |= !names;
    for (size_t i = 0; names && i < profile->function_count; i++)
        names[i] = diff->run.labels[diff->run.of_function[NEW][i]];
    struct phrase chain = phrase(", at %s", names ? phrase_chain(profile, names, node).text : "");
    free((void *)names);
    return chain;
}

static void say_broken(struct account *account, const struct diff *diff,
                       const struct account_options *options)
{
    const struct check *gate = diff_gate(diff);
    size_t count = count_broken(diff, gate);
    for (size_t i = 0; i < diff->check_count && account->broken.count < options->rows; i++) {
        const struct check *check = &diff->checks[i];
        if (check->verdict != VERDICT_FAIL || check == gate)
            continue;
        struct phrase place =
            check->rule->line
                ? phrase_name(phrase("%s:%zu", options->budget_path, check->rule->line).text)
                : phrase("--max-increase");
        struct phrase change =
            phrase(" (%s)", number_percent_change(check->figure[BASE], check->figure[NEW]).text);
        account_say(account, &account->broken, "Over the limit of %s (%s): %s %s%s%s",
                    limit_text(check->rule->limit).text, place.text, what_is_limited(check).text,
                    phrase_mean_step(check->figure, (uint64_t[]){check->per, check->per}).text,
                    check->figure[BASE] && sides_change(check->figure) ? change.text : "",
                    check->node == PROFILE_NONE ? ""
                                                : chain_reaching(account, diff, check->node).text);
    }
    if (count > account->broken.count)
        account_say(account, &account->broken, "%s more are over their limits",
                    number_grouped(count - account->broken.count).text);
}

static bool is_among(const struct sentences *sentences, const char *sentence)
{
    for (size_t i = 0; i < sentences->count; i++) {
        if (strcmp(sentences->items[i], sentence) == 0)
            return true;
    }
    return false;
}

/* A refusal may quote the caveat that is its reason, from some word on. */
static bool is_the_reason(const struct diff *diff, const char *caveat)
{
    char ending[48];
    size_t length = strlen(caveat);
    if (diff->verdict != VERDICT_CANNOT || length < sizeof ending)
        return false;
    snprintf(ending, sizeof ending, "%s", caveat + length - sizeof ending);
    return strstr(diff->reason.message, ending) != NULL;
}

/* What holds of both profiles is said once. A profile that could not be read has no contexts. */
static void say_caveats(struct account *account, const struct diff *diff)
{
    static const char *const sides[] = {"Base: ", "New: "};
    struct sentences caveats[SIDES] = {{0}};
    for (int side = 0; side < SIDES; side++) {
        const struct profile *profile = &diff->profile[side];
        account->failed |= profile->context_count && !words_caveats(&caveats[side], profile);
    }
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < caveats[side].count; i++) {
            bool in_both = is_among(&caveats[!side], caveats[side].items[i]);
            if ((!in_both || side == BASE) && !is_the_reason(diff, caveats[side].items[i]) &&
                !strstr(caveats[side].items[i], SOURCE_TEXT_NOTE))
                quote(account, &account->caveats, in_both ? "Both runs: " : sides[side],
                      caveats[side].items[i]);
        }
    }
    sentences_free(&caveats[BASE]);
    sentences_free(&caveats[NEW]);
}

/* Where the figures differ from the reports', and why. */
static void say_what_is_compared(struct account *account, const struct diff *diff)
{
    const struct polls *polls = diff->polls;
    if (diff->cut && diff->has_frames)
        account_say(account, &account->caveats,
                    "The runs were cut off, so only what ran inside frames is compared.");
    if (diff->swings.by_rule && diff->verdict != VERDICT_CANNOT)
        account_say(account, &account->caveats,
                    "The profiles tell idle from work by different rules, which may account for %s "
                    "of the changed instructions. Record the older one again.",
                    number_grouped(diff->swings.by_rule).text);
    if (!diff->cut && (polls[BASE].instructions || polls[NEW].instructions))
        account_say(
            account, &account->caveats,
            "Left out as waiting: %s instructions in loops that only poll and count, most "
            "of them in %s.",
            phrase_step((uint64_t[]){polls[BASE].instructions, polls[NEW].instructions}).text,
            phrase_name(polls[polls[NEW].instructions ? NEW : BASE].name).text);
    if (diff->has_frames && (polls[BASE].per_frame || polls[NEW].per_frame))
        account_say(account, &account->caveats,
                    "Left out as waiting: about %s instructions of each frame, in loops that only "
                    "poll and count, most "
                    "of them in %s.",
                    phrase_step((uint64_t[]){polls[BASE].per_frame, polls[NEW].per_frame}).text,
                    phrase_name(polls[polls[NEW].instructions ? NEW : BASE].name).text);
    for (const struct timer_runs *timer = diff->timers; timer < diff->timers + diff->timer_count;
         timer++)
        account_say(
            account, &account->caveats,
            "The new run waited %s, so the base is adjusted by %s run%s of %s (%s instructions)%s.",
            timer->runs > 0 ? "longer" : "less", phrase_change(timer->runs).text,
            number_plural(sides_size(timer->runs)), phrase_context(timer->name).text,
            phrase_change(timer->instructions).text, diff->cut ? " in each frame" : "");
}

bool account_make(struct account *account, const struct diff *diff,
                  const struct account_options *options)
{
    *account = (struct account){.verdict = diff->verdict,
                                .compared = diff->compared,
                                .name = strdup(phrase_name(diff->name).text)};
    account->headline = diff->verdict == VERDICT_CANNOT ? terminal_safe(diff->reason.message)
                                                        : strdup(headline(diff).text);
    if (diff->compared) {
        if (diff->verdict == VERDICT_CANNOT)
            account_say(account, &account->causes, "As counted, %s", overall_change(diff).text);
        say_broken(account, diff, options);
        account_say_causes(account, diff);
        account_fill_grids(account, diff, options);
    }
    say_caveats(account, diff);
    if (diff->compared)
        say_what_is_compared(account, diff);
    return account->name && !strstr(account->name, NAME_LOST) && account->headline &&
           !account->failed;
}

void account_free(struct account *account)
{
    free(account->name);
    free(account->headline);
    sentences_free(&account->broken);
    sentences_free(&account->causes);
    sentences_free(&account->caveats);
    for (size_t i = 0; i < GRIDS; i++)
        sentences_free(&account->grids[i].cells);
    *account = (struct account){0};
}

char *account_plain(const char *text)
{
    char *plain = strstr(text, NAME_LOST) ? NULL : strdup(text);
    size_t length = 0;
    for (; plain && *text; text++) {
        if (*text != NAME_OPEN[0] && *text != NAME_CLOSE[0])
            plain[length++] = *text;
    }
    if (plain)
        plain[length] = '\0';
    return plain;
}

bool account_summary(const struct account *account, struct sentences *summary)
{
    const struct sentences *lists[] = {&account->broken, &account->causes, &account->caveats};
    bool ok = sentences_add(summary, account_plain(account->headline));
    for (size_t list = 0; list < ARRAY_LENGTH(lists); list++) {
        for (size_t i = 0; ok && i < lists[list]->count; i++)
            ok = sentences_add(summary, account_plain(lists[list]->items[i]));
    }
    return ok;
}

bool account_has_more(const struct account *account)
{
    return account->caveats.count || (account->compared && account->verdict != VERDICT_PASS);
}

enum verdict account_worst(const struct account *accounts, size_t count)
{
    enum verdict worst = VERDICT_PASS;
    for (size_t i = 0; i < count; i++)
        worst = accounts[i].verdict > worst ? accounts[i].verdict : worst;
    return worst;
}

char *account_tally(const struct account *accounts, size_t count)
{
    size_t with[VERDICT_CANNOT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        with[accounts[i].verdict]++;
    return text_format(
        "%zu of %zu profile%s passed%s%s", with[VERDICT_PASS], count, number_plural(count),
        with[VERDICT_FAIL] ? phrase("; %zu failed", with[VERDICT_FAIL]).text : "",
        with[VERDICT_CANNOT] ? phrase("; %zu could not be compared", with[VERDICT_CANNOT]).text
                             : "");
}
