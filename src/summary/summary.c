/* The terminal report: its head, and the order of its sections. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "query/names.h"
#include "summary/report.h"
#include "words/words.h"

static void say_load(struct sheet *sheet, uint32_t index)
{
    const struct profile *profile = sheet->profile;
    const struct profile_core *core = &profile->cores[index];
    struct node_total sum = totals_of_core(&sheet->totals, profile, index);
    uint64_t busy = sum.total - sum.idle;
    bool several = profile->core_count > 1;
    bool has_load = core->reports_sleep && profile->unit == PROFILE_INSTRUCTIONS;
    size_t indent = several ? 4 : 2;
    if (several)
        sheet_say(sheet, TONE_PLAIN, 2,
                  text_format("%s: %s %s", core->name, number_grouped(sum.total).text,
                              words_units[profile->unit]));
    if (sum.idle)
        sheet_say(sheet, TONE_PLAIN, indent,
                  text_format("busy %s (%s), idle %s (%s)", number_grouped(busy).text,
                              number_percent(busy, sum.total).text, number_grouped(sum.idle).text,
                              number_percent(sum.idle, sum.total).text));
    uint64_t ticks = sum.total + core->sleep;
    if (has_load && (sum.idle || core->sleep))
        sheet_say(sheet, TONE_PLAIN, indent,
                  text_format("load %s of %s ticks, asleep for %s",
                              number_percent(busy, ticks).text, number_grouped(ticks).text,
                              number_percent(core->sleep, ticks).text));
}

static void say_head(struct sheet *sheet)
{
    const struct profile *profile = sheet->profile;
    uint64_t all = sheet->totals.all;
    const char *scope = profile->window ? " in the window" : "";
    scope = profile->filter ? " after filters" : scope;
    if (profile->unit == PROFILE_MICROSECONDS)
        sheet_say(sheet, TONE_BOLD, 0,
                  text_format("%s: %s s of the host's wall time%s, sampled",
                              words_firmware(profile), number_fixed((double)all / 1e6, 3).text,
                              scope));
    else
        sheet_say(sheet, TONE_BOLD, 0,
                  text_format("%s: %s instruction%s%s", words_firmware(profile),
                              number_grouped(all).text, number_plural(all), scope));
    for (uint32_t core = 0; core < profile->core_count; core++)
        say_load(sheet, core);
    if (!all)
        sheet_say(sheet, TONE_WARNING, 2,
                  strdup(profile->filter ? "The filters leave nothing."
                                         : "Nothing ran while the profiler was counting."));
}

static void say_caveats(struct sheet *sheet)
{
    struct sentences caveats = {0};
    sheet->failed |= !words_caveats(&caveats, sheet->profile);
    for (size_t i = 0; i < caveats.count; i++)
        sheet_say(sheet, TONE_WARNING, 0, strdup(caveats.items[i]));
    sentences_free(&caveats);
}

static void print_sections(struct sheet *sheet)
{
    switch (sheet->options.by) {
    case BY_SUMMARY:
        section_timelines(sheet);
        section_hottest(sheet);
        section_totals(sheet);
        section_contexts(sheet);
        section_masked(sheet);
        section_frames(sheet);
        break;
    case BY_FUNCTION:
        (sheet->options.inlines ? section_hottest : section_totals)(sheet);
        break;
    case BY_THREAD:
        section_contexts(sheet);
        section_masked(sheet);
        break;
    case BY_LINE:
        section_lines(sheet);
        break;
    case BY_ADDRESS:
        section_addresses(sheet);
        break;
    case BY_FRAME:
        section_frame_list(sheet);
        section_frames(sheet);
        break;
    }
}

bool report_text(const struct profile *profile, const struct table_options *options, FILE *out,
                 struct error *error)
{
    struct sheet sheet = {
        .profile = profile,
        .options = *options,
        .terminal = terminal_of(out),
        .names = names_new(profile, NAMES_SHORT),
        .unit = words_units[profile->unit],
    };
    sheet.failed = !totals_compute(&sheet.totals, profile) || !sheet.names;
    if (!sheet.failed) {
        say_head(&sheet);
        say_caveats(&sheet);
        print_sections(&sheet);
        section_stop(&sheet);
    }
    totals_free(&sheet.totals);
    names_free(sheet.names);
    return !sheet.failed || error_no_memory(error);
}
