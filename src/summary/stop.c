/* Why the run stopped, and where the firmware was. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "query/lines.h"
#include "summary/report.h"
#include "words/chain.h"
#include "words/words.h"

enum {
    MOST_CALLERS = 24
};

/* Empty if the instruction at the stop never ran. */
static char *place_of_stop(const struct sheet *sheet)
{
    const struct profile *profile = sheet->profile;
    uint32_t node = profile->stop.node;
    struct line_count row = {.file = PROFILE_NONE};
    for (size_t i = 0; node != PROFILE_NONE && i < profile->site_count; i++) {
        const struct profile_site *site = &profile->sites[i];
        if (site->address == profile->stop.address &&
            site->function == profile->nodes[node].function)
            row = lines_of_site(profile, site);
    }
    return sheet_place(sheet, row.file, row.line);
}

static void say_callers(struct sheet *sheet, uint32_t node)
{
    const struct profile_node *nodes = sheet->profile->nodes;
    for (size_t shown = 0; nodes[node].parent != PROFILE_NONE && shown < MOST_CALLERS; shown++) {
        const char *name = sheet->names[nodes[node].function];
        size_t repeats = chain_skip_repeats(sheet->profile, &node);
        sheet_say(sheet, TONE_PLAIN, 2,
                  text_format("%s %s%s%s", shown ? "from" : "in  ", name, repeats > 1 ? " ×" : "",
                              repeats > 1 ? number_grouped(repeats).text : ""));
    }
    uint32_t left_out = sheet->totals.nodes[node].depth;
    if (left_out)
        sheet_say(sheet, TONE_QUIET, 2,
                  text_format("… and %s more", number_grouped(left_out).text));
    sheet_say(sheet, TONE_PLAIN, 2,
              text_format("from [%s]", sheet->profile->contexts[nodes[node].context].name));
}

static void say_reason(struct sheet *sheet)
{
    const struct profile_stop *stop = &sheet->profile->stop;
    if (stop->reason == PROFILE_STOP_NONE && !stop->detail) {
        sheet_say(sheet, TONE_PLAIN, 0, strdup("Stopped with no reason given."));
        return;
    }
    enum tone tone = stop->reason >= PROFILE_STOP_BUDGET ? TONE_WARNING : TONE_GOOD;
    char *why = words_stop_in_full(sheet->profile);
    const char *opening = stop->reason == PROFILE_STOP_NONE ? "Stopped:" : "Stopped because";
    sheet_say(sheet, words_stop_is_bad(stop->reason) ? TONE_BAD : tone, 0,
              why ? text_format("%s %s.", opening, why) : NULL);
    free(why);
}

/* The chain has a line for each call if the run ended badly, and otherwise one in all. */
void section_stop(struct sheet *sheet)
{
    const struct profile *profile = sheet->profile;
    const struct profile_stop *stop = &profile->stop;
    bool is_bad = words_stop_is_bad(stop->reason);
    fputc('\n', sheet->terminal.out);
    say_reason(sheet);
    /* A baseline keeps no address for a good end, so that relinking does not change it. */
    if (is_bad || stop->address) {
        char *place = place_of_stop(sheet);
        sheet_say(sheet, TONE_PLAIN, 2,
                  place ? text_format("at   %s%s%s", number_address(stop->address).text,
                                      *place ? ", " : "", place)
                        : NULL);
        free(place);
    }
    if (stop->node != PROFILE_NONE && is_bad) {
        say_callers(sheet, stop->node);
    } else if (stop->node != PROFILE_NONE) {
        char *chain = chain_text(profile, sheet->names, stop->node);
        sheet_say(sheet, TONE_PLAIN, 2, chain ? text_format("in   %s", chain) : NULL);
        free(chain);
    }
}
