#include "page/time.h"

#include "query/culprits.h"
#include "words/culprits.h"

static const struct html_column span_columns[] = {
    HTML_COLUMN("weight", NUMBERS, profile_span, weight),
    HTML_COLUMN("node", INDICES, profile_span, node),
    HTML_COLUMN("idle", NUMBERS, profile_span, idle),
    {0},
};

static const struct html_column frame_columns[] = {
    HTML_COLUMN("start", STEPS, profile_frame, start),
    HTML_COLUMN("instructions", NUMBERS, profile_frame, instructions),
    HTML_COLUMN("idle", NUMBERS, profile_frame, idle),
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

static json_t *pack_timeline(struct html_pack *pack, const struct profile *profile,
                             const struct profile_timeline *timeline, bool partial)
{
    json_t *table = json_pack("{s:b,s:b}", "followsCalls", profile_follows_calls(profile, timeline),
                              "partial", partial);
    table = html_columns(pack, table, span_columns, timeline->spans, timeline->span_count);
    return with_member(table, "resolution", html_number(timeline->resolution));
}

json_t *html_cores(struct html_pack *pack, const struct profile *profile,
                   const struct totals *totals)
{
    json_t *cores = json_array();
    for (uint32_t i = 0; i < profile->core_count; i++) {
        const struct profile_core *core = &profile->cores[i];
        struct node_total sum = totals_of_core(totals, profile, i);
        bool has_load = core->reports_sleep && metric_is_instructions(&profile->metric);
        json_t *item = json_pack("{s:s?}", "name", core->name);
        item = with_member(item, "busy", html_number(sum.total - sum.idle));
        item = with_member(item, "ticks", html_number(has_load ? sum.total + core->sleep : 0));
        item = with_member(item, "timeline",
                           pack_timeline(pack, profile, &core->timeline, profile->window));
        cores = with_item(cores, item);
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
    item = with_member(
        item, "explanation",
        fine ? html_strings((const char *const *)explanation.items, explanation.count) : NULL);
    sentences_free(&explanation);
    return with_member(item, "culprits",
                       html_table(pack, culprit_columns, culprits.paths, culprits.path_count));
}

static json_t *pack_flight(struct html_pack *pack, const struct profile *profile,
                           const struct profile_flight *flight, char *const *labels)
{
    json_t *item = json_pack("{s:b}", "typical", flight == profile->frames.typical);
    item = with_member(item, "number", html_number(flight->number));
    item = with_member(item, "start", html_number(flight->frame.start));
    item = with_member(item, "instructions", html_number(flight->frame.instructions));
    item = with_member(item, "idle", html_number(flight->frame.idle));
    item = with_member(item, "context", html_index(flight->context));
    item = with_member(item, "ticks", html_number(flight->frame.ticks));
    item = with_member(item, "leadIn", html_number(flight->lead_in));
    item = with_member(item, "shares",
                       html_table(pack, share_columns, flight->shares, flight->share_count));
    item = with_member(item, "timeline", pack_timeline(pack, profile, &flight->timeline, true));
    return add_culprits(pack, item, profile, flight, labels);
}

static json_t *pack_spread(const struct profile_spread *spread)
{
    json_t *item = with_member(json_object(), "sum", html_number(spread->sum));
    item = with_member(item, "median", html_number(spread->median));
    item = with_member(item, "percentile99", html_number(spread->percentile_99));
    item = with_member(item, "slowestMean", html_number(spread->slowest_mean));
    return with_member(item, "most", html_number(spread->most));
}

json_t *html_frames(struct html_pack *pack, const struct profile *profile, char *const *labels)
{
    const struct profile_frames *frames = &profile->frames;
    if (!frames->count)
        return json_null();
    json_t *flights = json_array();
    for (size_t i = 0; i < frames->worst_count; i++)
        flights = with_item(flights, pack_flight(pack, profile, &frames->worst[i], labels));
    if (frames->typical)
        flights = with_item(flights, pack_flight(pack, profile, frames->typical, labels));

    json_t *item = with_member(json_object(), "flights", flights);
    item = with_member(item, "core", html_index(frames->core));
    item = with_member(item, "count", html_number(frames->count));
    item = with_member(item, "deadline", html_number(frames->deadline));
    item = with_member(item, "late", html_number(frames->late));
    item = with_member(item, "firstNumber", html_number(frames->first_number));
    item = with_member(item, "ticks", pack_spread(&frames->ticks));
    return with_member(item, "listed",
                       html_table(pack, frame_columns, frames->listed, frames->listed_count));
}
