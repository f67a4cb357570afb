/* Frames: their spread, the worst of them and why, and the list of them all. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "profile/culprits.h"
#include "profile/numbers.h"
#include "profile/words.h"
#include "report/sheet.h"

enum {
    SUMMARY_WORST = 3,
    MOST_WORST = 16
};

static bool is_approximate(const struct profile_frames *frames)
{
    return frames->listed_count < frames->count;
}

static void add_spread(struct table *table, const struct profile_frames *frames, const char *title,
                       const struct profile_spread *spread)
{
    const char *mark = is_approximate(frames) ? "~" : "";
    table_add(table, title);
    table_count(table, spread->least);
    table_add(table, number_mean(spread->sum, frames->count).text);
    table_take(table, text_format("%s%s", mark, number_grouped(spread->median).text));
    table_take(table, text_format("%s%s", mark, number_grouped(spread->percentile_99).text));
    table_take(table, text_format("%s%s", mark, number_grouped(spread->slowest_mean).text));
    table_count(table, spread->most);
}

static void print_spreads(struct sheet *sheet)
{
    static const struct column columns[] = {
        {"", .is_text = true},        {"least", .spare = 4},
        {"mean", .spare = 1},         {.title = "median"},
        {"99th pct", .spare = 2},     {"slowest 1%", .spare = 3},
        {"worst", .tone = TONE_BOLD}, {0},
    };
    const struct profile_frames *frames = &sheet->profile->frames;
    struct table table = {.columns = columns};
    add_spread(&table, frames, "instructions", &frames->instructions);
    if (frames->busy.sum != frames->instructions.sum)
        add_spread(&table, frames, "busy", &frames->busy);
    if (frames->ticks.sum != frames->instructions.sum)
        add_spread(&table, frames, "ticks", &frames->ticks);
    sheet_print(sheet, &table);
    if (is_approximate(frames))
        sheet_say(sheet, TONE_QUIET, 2, strdup("~ within 1%; the other figures are exact"));
    if (frames->deadline)
        sheet_say(sheet, frames->late ? TONE_BAD : TONE_GOOD, 2,
                  text_format("%s of %s missed the deadline of %s ticks.",
                              frames->late ? number_grouped(frames->late).text : "None",
                              number_grouped(frames->count).text,
                              number_grouped(frames->deadline).text));
}

static char *calls_clause(const struct culprit *path)
{
    if (!path->typical_busy && !path->typical_calls)
        return strdup("which the typical frame does not run");
    if (path->calls == path->typical_calls)
        return text_format("against %s in the typical frame",
                           number_grouped(path->typical_busy).text);
    return text_format("%s call%s against %s in the typical frame",
                       number_grouped(path->calls).text, number_plural(path->calls),
                       number_grouped(path->typical_calls).text);
}

static void say_path(struct sheet *sheet, const struct culprit *path)
{
    const struct profile_node *nodes = sheet->profile->nodes;
    char *chain = sheet_chain(sheet, path->node);
    char *clause = calls_clause(path);
    bool lies_below = nodes[path->hottest].function != nodes[path->node].function;
    sheet_say(sheet, TONE_PLAIN, 4,
              chain && clause
                  ? text_format("%s in %s, %s%s%s",
                                number_change(path->typical_busy, path->busy).text, chain, clause,
                                lies_below ? "; hottest there is " : "",
                                lies_below ? sheet->names[nodes[path->hottest].function] : "")
                  : NULL);
    free(chain);
    free(clause);
}

/* Other contexts run in every frame of most firmware, so they are named only if they ran longer. */
static void say_wait(struct sheet *sheet, const struct culprits *culprits, uint64_t least)
{
    bool ran_longer = false;
    for (size_t i = 0; i < culprits->other_count; i++) {
        const struct intruder *other = &culprits->others[i];
        ran_longer |= other->instructions > other->typical_instructions + least;
    }
    if (!ran_longer)
        return;
    if (culprits->wait_node != PROFILE_NONE) {
        char *chain = sheet_chain(sheet, culprits->wait_node);
        sheet_say(sheet, TONE_PLAIN, 4,
                  chain ? text_format("waited for %s instructions in %s",
                                      number_grouped(culprits->waited).text, chain)
                        : NULL);
        free(chain);
    }
    for (size_t i = 0; i < culprits->other_count; i++) {
        const struct intruder *other = &culprits->others[i];
        sheet_say(sheet, TONE_PLAIN, 4,
                  text_format("[%s] ran %s during the frame, against %s in the typical one",
                              sheet->profile->contexts[other->context].name,
                              number_grouped(other->instructions).text,
                              number_grouped(other->typical_instructions).text));
    }
}

static uint64_t sleep_in(const struct profile_frame *frame)
{
    return frame->ticks > frame->instructions ? frame->ticks - frame->instructions : 0;
}

static void say_flight(struct sheet *sheet, const struct profile_flight *flight)
{
    const struct profile_frames *frames = &sheet->profile->frames;
    const struct profile_frame *frame = &flight->frame;
    bool is_late = frames->deadline && frame->ticks > frames->deadline;
    sheet_say(sheet, is_late ? TONE_BAD : TONE_BOLD, 2,
              text_format("Frame %s: %s ticks, %s over the median%s",
                          number_plain(flight->number).text, number_grouped(frame->ticks).text,
                          number_grouped(frame->ticks - frames->ticks.median).text,
                          is_late ? ", late" : ""));
    if (!frames->typical)
        return;
    struct culprits culprits;
    sheet->failed |= !culprits_find(&culprits, sheet->profile, flight);
    for (size_t i = 0; i < culprits.path_count; i++)
        say_path(sheet, &culprits.paths[i]);

    uint64_t least = (frame->ticks - frames->ticks.median) / 10;
    say_wait(sheet, &culprits, least);
    const struct profile_frame *typical = &frames->typical->frame;
    if (frame->idle > typical->idle + least)
        sheet_say(sheet, TONE_PLAIN, 4,
                  text_format("%s idle", number_change(typical->idle, frame->idle).text));
    if (sleep_in(frame) > sleep_in(typical) + least)
        sheet_say(
            sheet, TONE_PLAIN, 4,
            text_format("%s ticks asleep", number_change(sleep_in(typical), sleep_in(frame)).text));
}

static void say_worst(struct sheet *sheet)
{
    const struct profile_frames *frames = &sheet->profile->frames;
    size_t most = sheet->options.by == BY_SUMMARY ? SUMMARY_WORST : MOST_WORST;
    for (size_t i = 0; i < frames->worst_count && i < most; i++) {
        if (frames->worst[i].frame.ticks <= frames->ticks.median)
            break;
        if (!i)
            sheet_heading(sheet, "Worst frames", "");
        say_flight(sheet, &frames->worst[i]);
    }
}

void section_frames(struct sheet *sheet)
{
    const struct profile_frames *frames = &sheet->profile->frames;
    if (!frames->tracked)
        return;
    const char *end = frames->end_marker ? frames->end_marker : "the next";
    char *remark = frames->start_marker
                       ? text_format("%s, each from %s to %s", number_grouped(frames->count).text,
                                     frames->start_marker, end)
                       : text_format("%s, marked by the host", number_grouped(frames->count).text);
    sheet->failed |= !remark;
    sheet_heading(sheet, "Frames", remark && frames->count ? remark : "");
    free(remark);

    struct sentences problems = {0};
    sheet->failed |= !words_frames(&problems, sheet->profile);
    for (size_t i = 0; i < problems.count; i++)
        sheet_say(sheet, TONE_WARNING, 2, strdup(problems.items[i]));
    sentences_free(&problems);
    if (frames->count) {
        print_spreads(sheet);
        say_worst(sheet);
    }
}

void section_frame_list(struct sheet *sheet)
{
    static const struct column columns[] = {
        {.title = "frame"},
        {"start", .spare = 2},
        {.title = "instructions"},
        {"idle", .spare = 1},
        {.title = "ticks"},
        {"", .is_text = true, .tone = TONE_BAD},
        {0},
    };
    const struct profile_frames *frames = &sheet->profile->frames;
    if (!frames->listed_count)
        return;
    struct table table = {.columns = columns};
    size_t rows = sheet_rows(sheet, frames->listed_count, SIZE_MAX);
    for (size_t i = 0; i < rows; i++) {
        const struct profile_frame *frame = &frames->listed[i];
        table_add(&table, number_plain(frames->first_number + i).text);
        table_count(&table, frame->start);
        table_count(&table, frame->instructions);
        table_count_if_any(&table, frame->idle);
        table_count(&table, frame->ticks);
        table_add(&table, frames->deadline && frame->ticks > frames->deadline ? "late" : "");
    }
    sheet_heading(sheet, "Every frame", "");
    sheet_print(sheet, &table);
    sheet_say_more(sheet, frames->listed_count - rows, "");
}
