#include <math.h>
#include <string.h>

#include "base/text.h"
#include "whatif/render.h"

size_t whatif_measure_count(const struct whatif *whatif)
{
    return whatif->profile.frames.tracked ? 2 : 1;
}

const char *whatif_measure_title(const struct whatif *whatif, enum whatif_measure measure)
{
    if (!whatif->profile.frames.tracked)
        return "Ticks to the stop";
    return measure == MEASURE_LATENCY ? "Mean frame latency" : "Frames per tick";
}

double whatif_value(const struct whatif_effect *effect, enum whatif_measure measure)
{
    return measure == MEASURE_LATENCY ? effect->latency : effect->throughput;
}

struct number whatif_percent(double value)
{
    struct number number = {"?"};
    if (isnan(value))
        return number;
    struct number digits = number_fixed(value, 2);
    if (strcmp(digits.text, "0.00") == 0)
        return (struct number){"0%"};
    snprintf(number.text, sizeof number.text, "%s%.36s%%", value > 0 ? "+" : "", digits.text);
    return number;
}

static struct number rounded(double ticks)
{
    return number_grouped((uint64_t)llround(ticks));
}

char *whatif_summary(const struct whatif *whatif)
{
    const struct whatif_figures *baseline = &whatif->baseline;
    const char *firmware = words_firmware(&whatif->profile);
    if (!whatif->profile.frames.tracked)
        return text_format("%s as it is: %s ticks until %s.", firmware,
                           rounded(baseline->latency).text,
                           words_stop(whatif->profile.stop.reason));
    return text_format("%s as it is: %s frame%s of %s ticks on average, one every %s ticks.",
                       firmware, number_grouped(baseline->frames).text,
                       number_plural(baseline->frames), rounded(baseline->latency).text,
                       rounded(baseline->period).text);
}

static bool is_paced(const struct whatif *whatif)
{
    const struct profile_frames *frames = &whatif->profile.frames;
    for (size_t i = 0; i < whatif->candidate_count * WHATIF_SPEEDUPS; i++) {
        double latency =
            whatif->candidates[i / WHATIF_SPEEDUPS].effects[i % WHATIF_SPEEDUPS].latency;
        if (!isnan(latency) && strcmp(whatif_percent(latency).text, "0%") != 0)
            return false;
    }
    return frames->tracked && !frames->end_marker && whatif->candidate_count > 0;
}

bool whatif_remarks(struct sentences *sentences, const struct whatif *whatif)
{
    bool is_fine = true;
    for (size_t i = 0; is_fine && i < whatif->candidate_count * WHATIF_SPEEDUPS; i++) {
        const struct whatif_candidate *candidate = &whatif->candidates[i / WHATIF_SPEEDUPS];
        const char *problem = candidate->effects[i % WHATIF_SPEEDUPS].problem;
        is_fine =
            !problem ||
            sentences_add(sentences, text_format("No answer for %s at %u%%: %s.", candidate->name,
                                                 whatif_speedups[i % WHATIF_SPEEDUPS], problem));
    }
    if (is_fine && whatif->stop == EMUPROF_STOP_BUDGET)
        is_fine = sentences_add(sentences, strdup("These are only the first frames; a larger "
                                                  "--max-instructions takes in more."));
    if (is_fine && is_paced(whatif))
        is_fine = sentences_add(
            sentences,
            strdup("No speed-up shortens a frame, as when a timer paces them: each lasts "
                   "until the next begins. --frame-end SYMBOL ends it with its work."));
    for (size_t i = 0; is_fine && i < whatif->profile.note_count; i++)
        is_fine = sentences_add(sentences, strdup(whatif->profile.notes[i]));
    return is_fine && words_doubts(sentences, &whatif->profile);
}
