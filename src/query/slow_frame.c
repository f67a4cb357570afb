/*
 * Both frames' trees are laid over the profile's, so that each node has an excess: what the slow
 * frame did there beyond the typical one. The culprits are found by following the excess down from
 * each root, for as long as one callee holds most of it.
 */
#include "query/slow_frame.h"

#include <stdlib.h>

#include "base/array.h"

/* Indices of the two frames that are compared. */
enum {
    SLOW,
    TYPICAL
};

struct frame_tally {
    uint64_t own[2];  /* busy */
    uint64_t busy[2]; /* with everything below */
    uint64_t all[2];  /* the same, with idle */
    uint64_t calls[2];
    uint64_t child_excess; /* of the child that has the most */
    uint64_t waited;
    uint32_t end;
};

static uint64_t excess(const uint64_t pair[2])
{
    return pair[SLOW] > pair[TYPICAL] ? pair[SLOW] - pair[TYPICAL] : 0;
}

static void add_shares(struct frame_tally *tallies, const struct profile_flight *flight, int side)
{
    for (size_t i = 0; flight && i < flight->share_count; i++) {
        const struct profile_share *share = &flight->shares[i];
        struct frame_tally *tally = &tallies[share->node];
        tally->own[side] += share->self - share->idle;
        tally->busy[side] = tally->own[side];
        tally->all[side] += share->self;
        tally->calls[side] += share->calls;
    }
}

/* Gives the greatest excess of any context. */
static uint64_t sum_upwards(struct frame_tally *tallies, const struct profile *profile)
{
    const struct metric *metric = &profile->metric;
    uint64_t greatest = 0;
    for (uint32_t i = (uint32_t)profile->node_count; i-- > 0;) {
        struct frame_tally *tally = &tallies[i];
        tally->end = tally->end ? tally->end : i + 1;
        uint64_t more = excess(tally->busy);
        if (profile->nodes[i].parent == PROFILE_NONE) {
            greatest = more > greatest ? more : greatest;
            continue;
        }
        struct frame_tally *parent = &tallies[profile->nodes[i].parent];
        for (int side = SLOW; side <= TYPICAL; side++) {
            parent->busy[side] = metric_combine(metric, parent->busy[side], tally->busy[side]);
            parent->all[side] = metric_combine(metric, parent->all[side], tally->all[side]);
        }
        parent->child_excess = more > parent->child_excess ? more : parent->child_excess;
        parent->end = parent->end ? parent->end : tally->end;
    }
    return greatest;
}

static uint64_t path_excess(const struct culprit *path)
{
    return path->busy - path->typical_busy;
}

static void add_path(struct culprits *culprits, const struct frame_tally *tallies, uint32_t node)
{
    const struct frame_tally *tally = &tallies[node];
    struct culprit path = {node,
                           node,
                           tally->busy[SLOW],
                           tally->busy[TYPICAL],
                           tally->calls[SLOW],
                           tally->calls[TYPICAL]};
    for (uint32_t below = node; below < tally->end; below++) {
        if (excess(tallies[below].own) > excess(tallies[path.hottest].own))
            path.hottest = below;
    }
    size_t at = culprits->path_count;
    culprits->path_count += at < CULPRITS_MOST;
    for (; at && path_excess(&culprits->paths[at - 1]) < path_excess(&path); at--) {
        if (at < CULPRITS_MOST)
            culprits->paths[at] = culprits->paths[at - 1];
    }
    if (at < CULPRITS_MOST)
        culprits->paths[at] = path;
}

/* Follows the excess down, to a call that was made more often or to where the excess arises. */
static void find_paths(struct culprits *culprits, const struct frame_tally *tallies,
                       const struct profile *profile, uint64_t least)
{
    for (uint32_t node = 0; node < profile->node_count;) {
        const struct frame_tally *tally = &tallies[node];
        bool is_root = profile->nodes[node].parent == PROFILE_NONE;
        bool ends_here = excess(tally->calls) || tally->child_excess < least ||
                         excess(tally->own) >= tally->child_excess;
        if (is_root || (excess(tally->busy) >= least && !ends_here)) {
            node++;
            continue;
        }
        if (excess(tally->busy) >= least)
            add_path(culprits, tallies, node);
        node = tally->end;
    }
}

static void find_others(struct culprits *culprits, const struct frame_tally *tallies,
                        const struct profile *profile, uint32_t own_context)
{
    for (uint32_t context = 0; context < profile->context_count; context++) {
        const uint64_t *all = tallies[profile->contexts[context].root].all;
        if (context == own_context || !all[SLOW])
            continue;
        size_t at = culprits->other_count;
        culprits->other_count += at < CULPRITS_MOST;
        for (; at && culprits->others[at - 1].instructions < all[SLOW]; at--) {
            if (at < CULPRITS_MOST)
                culprits->others[at] = culprits->others[at - 1];
        }
        if (at < CULPRITS_MOST)
            culprits->others[at] = (struct intruder){context, all[SLOW], all[TYPICAL]};
    }
}

static void find_wait(struct culprits *culprits, struct frame_tally *tallies,
                      const struct profile *profile, const struct profile_flight *flight)
{
    uint32_t standing = PROFILE_NONE;
    uint64_t position = 0;
    for (size_t i = 0; i < flight->timeline.span_count; i++) {
        const struct profile_span *span = &flight->timeline.spans[i];
        position += span->weight;
        if (profile->nodes[span->node].context == flight->context) {
            standing = span->node;
        } else if (standing != PROFILE_NONE && position > flight->lead_in) {
            uint64_t in_frame = position - flight->lead_in;
            tallies[standing].waited += span->weight < in_frame ? span->weight : in_frame;
            if (tallies[standing].waited > culprits->waited) {
                culprits->waited = tallies[standing].waited;
                culprits->wait_node = standing;
            }
        }
    }
}

bool culprits_find(struct culprits *culprits, const struct profile *profile,
                   const struct profile_flight *flight)
{
    *culprits = (struct culprits){.wait_node = PROFILE_NONE};
    struct frame_tally *tallies = array_new(profile->node_count, sizeof *tallies);
    if (!tallies)
        return false;
    add_shares(tallies, flight, SLOW);
    add_shares(tallies, profile->frames.typical, TYPICAL);
    uint64_t greatest = sum_upwards(tallies, profile);
    find_paths(culprits, tallies, profile, greatest / 10 + 1);
    find_others(culprits, tallies, profile, flight->context);
    if (flight->timeline.resolution <= 1) /* the last sample before a wait is seldom in it */
        find_wait(culprits, tallies, profile, flight);
    free(tallies);
    return true;
}
