#include "report/html_time.h"

#include "profile/culprits.h"

static const struct html_column span_columns[] = {
    HTML_COLUMN("weight", NUMBERS, profile_span, weight),
    HTML_COLUMN("node", INDICES, profile_span, node),
    HTML_COLUMN("idle", NUMBERS, profile_span, idle),
    {0},
};

static const struct html_column frame_columns[] = {
    HTML_COLUMN("start", STEPS, profile_frame, start),
    HTML_COLUMN("instructions", NUMBERS, profile_frame, instructions),
    HTML_COLUMN("ticks", NUMBERS, profile_frame, ticks),
    {0},
};

static const struct html_column share_columns[] = {
    HTML_COLUMN("node", INDICES, profile_share, node),
    HTML_COLUMN("self", NUMBERS, profile_share, self),
    HTML_COLUMN("idle", NUMBERS, profile_share, idle),
    HTML_COLUMN("calls", NUMBERS, profile_share, calls),
    {0},
};

static const struct html_column culprit_columns[] = {
    HTML_COLUMN("node", INDICES, culprit, node),
    {0},
};

static json_t *pack_timeline(struct html_pack *pack, const struct profile_timeline *timeline)
{
    json_t *table = html_table(pack, span_columns, timeline->spans, timeline->span_count);
    return html_set(table, "resolution", html_number(timeline->resolution));
}

json_t *html_cores(struct html_pack *pack, const struct profile *profile,
                   const struct totals *totals)
{
    json_t *cores = json_array();
    for (uint32_t i = 0; i < profile->core_count; i++) {
        const struct profile_core *core = &profile->cores[i];
        struct node_total sum = totals_of_core(totals, profile, i);
        bool has_load = core->reports_sleep && profile->unit == PROFILE_INSTRUCTIONS;
        json_t *item = json_pack("{s:s?}", "name", core->name);
        item = html_set(item, "busy", html_number(sum.total - sum.idle));
        item = html_set(item, "ticks", html_number(has_load ? sum.total + core->sleep : 0));
        item = html_set(item, "timeline", pack_timeline(pack, &core->timeline));
        cores = html_append(cores, item);
    }
    return cores;
}

static json_t *add_culprits(struct html_pack *pack, json_t *item, const struct profile *profile,
                            const struct profile_flight *flight, char *const *labels)
{
    struct culprits culprits = {0};
    struct sentences explanation = {0};
    bool compares = profile->frames.typical && flight != profile->frames.typical;
    bool fine = !compares || (culprits_find(&culprits, profile, flight) &&
                              culprits_explain(&explanation, profile, flight, labels));
    item = html_set(item, "explanation",
                    fine ? html_strings((const char *const *)explanation.items, explanation.count)
                         : NULL);
    sentences_free(&explanation);
    return html_set(item, "culprits",
                    html_table(pack, culprit_columns, culprits.paths, culprits.path_count));
}

static json_t *pack_flight(struct html_pack *pack, const struct profile *profile,
                           const struct profile_flight *flight, char *const *labels)
{
    json_t *item = json_pack("{s:b}", "typical", flight == profile->frames.typical);
    item = html_set(item, "number", html_number(flight->number));
    item = html_set(item, "start", html_number(flight->frame.start));
    item = html_set(item, "instructions", html_number(flight->frame.instructions));
    item = html_set(item, "ticks", html_number(flight->frame.ticks));
    item = html_set(item, "leadIn", html_number(flight->lead_in));
    item = html_set(item, "shares",
                    html_table(pack, share_columns, flight->shares, flight->share_count));
    item = html_set(item, "timeline", pack_timeline(pack, &flight->timeline));
    return add_culprits(pack, item, profile, flight, labels);
}

static json_t *pack_spread(const struct profile_spread *spread)
{
    json_t *item = html_set(json_object(), "sum", html_number(spread->sum));
    item = html_set(item, "median", html_number(spread->median));
    item = html_set(item, "percentile99", html_number(spread->percentile_99));
    item = html_set(item, "slowestMean", html_number(spread->slowest_mean));
    return html_set(item, "most", html_number(spread->most));
}

json_t *html_frames(struct html_pack *pack, const struct profile *profile, char *const *labels)
{
    const struct profile_frames *frames = &profile->frames;
    if (!frames->count)
        return json_null();
    json_t *flights = json_array();
    for (size_t i = 0; i < frames->worst_count; i++)
        flights = html_append(flights, pack_flight(pack, profile, &frames->worst[i], labels));
    if (frames->typical)
        flights = html_append(flights, pack_flight(pack, profile, frames->typical, labels));

    json_t *item = html_set(json_object(), "flights", flights);
    item = html_set(item, "core", html_index(frames->core));
    item = html_set(item, "count", html_number(frames->count));
    item = html_set(item, "deadline", html_number(frames->deadline));
    item = html_set(item, "late", html_number(frames->late));
    item = html_set(item, "firstNumber", html_number(frames->first_number));
    item = html_set(item, "ticks", pack_spread(&frames->ticks));
    return html_set(item, "listed",
                    html_table(pack, frame_columns, frames->listed, frames->listed_count));
}
