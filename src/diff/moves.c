/*
 * Takes cost that only moved out of the blame. Cost moves between a function and its host, which
 * is its nearest caller that ran in both builds, or between two functions under one host.
 */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"
#include "diff/changes.h"

/* A function under one host. */
struct guest {
    uint32_t host; /* PROFILE_NONE at the top of a context */
    uint32_t function;
    uint64_t self[SIDES];
    uint64_t calls[SIDES];
    int64_t unexplained; /* of the change in self */
    int64_t inlined;     /* the change in the host's lines that come from this function */
};

struct netting {
    struct changes *changes;
    struct guest *guests;
    size_t count;
    uint64_t *greatest_trade; /* of each function */
    int64_t *unowned;         /* of each host: inlined code that came or went, and is no guest's */
};

static bool ran_in_both(const struct changed_function *function)
{
    return function->name[BASE] && function->name[NEW];
}

static struct guest *guest_at(struct netting *netting, struct map *by_pair, uint32_t host,
                              uint32_t function)
{
    uint32_t index = map_get(by_pair, map_pair(host, function));
    if (index == MAP_ABSENT) {
        index = (uint32_t)netting->count++;
        netting->guests[index] = (struct guest){.host = host, .function = function};
        if (!map_put(by_pair, map_pair(host, function), index))
            return NULL;
    }
    return &netting->guests[index];
}

static bool find_guests(struct netting *netting)
{
    const struct changes *changes = netting->changes;
    uint32_t *host_below = array_new(changes->node_count, sizeof *host_below);
    struct map by_pair = {0};
    bool ok = host_below != NULL;
    for (size_t i = 0; ok && i < changes->node_count; i++) {
        const struct changed_node *node = &changes->nodes[i];
        host_below[i] = PROFILE_NONE;
        if (node->parent == PROFILE_NONE)
            continue;
        const struct changed_function *function = &changes->functions[node->function];
        uint32_t host = host_below[node->parent];
        host_below[i] = ran_in_both(function) ? node->function : host;
        if (!function->blame)
            continue;

        struct guest *guest = guest_at(netting, &by_pair, host, node->function);
        ok = guest != NULL;
        for (int side = 0; ok && side < SIDES; side++) {
            guest->self[side] += node->self[side];
            guest->calls[side] += node->calls[side];
            guest->unexplained = sides_change(guest->self);
        }
    }
    map_free(&by_pair);
    free(host_below);
    return ok;
}

/* Inlined lines belong to the innermost guest that they were inlined through. */
static bool note_inlined(struct netting *netting)
{
    const struct changes *changes = netting->changes;
    uint32_t *owner_at_depth = array_new(changes->inline_count, sizeof *owner_at_depth);
    struct map by_name = {0};
    bool ok = owner_at_depth != NULL;
    for (uint32_t i = 0; ok && changes->inline_count && i < netting->count; i++) {
        const struct guest *guest = &netting->guests[i];
        const char *name = changes_name(&changes->functions[guest->function]);
        ok = !sides_change(guest->calls) || map_put(&by_name, hash_string(guest->host, name), i);
    }
    for (size_t i = 0; ok && i < changes->inline_count; i++) {
        const struct changed_inline *node = &changes->inlines[i];
        owner_at_depth[0] = MAP_ABSENT;
        if (!node->depth)
            continue;
        uint32_t owner = map_get(&by_name, hash_string(node->function, node->name));
        owner = owner_at_depth[node->depth] =
            owner == MAP_ABSENT ? owner_at_depth[node->depth - 1] : owner;
        if (owner != MAP_ABSENT)
            netting->guests[owner].inlined += sides_change(node->self);
        else if (!node->total[BASE] || !node->total[NEW])
            netting->unowned[node->function] += sides_change(node->self);
    }
    map_free(&by_name);
    free(owner_at_depth);
    return ok;
}

/* The smaller of two amounts if they lie the same way, and otherwise 0. */
static int64_t overlap(int64_t a, int64_t b)
{
    if (sides_sign(a) != sides_sign(b))
        return 0;
    return sides_size(a) < sides_size(b) ? a : b;
}

static void record(struct netting *netting, uint32_t index, int64_t amount, uint32_t other,
                   bool inlining)
{
    struct changed_function *function = &netting->changes->functions[index];
    function->moved += amount;
    function->blame -= amount;
    if (sides_size(amount) > netting->greatest_trade[index]) {
        netting->greatest_trade[index] = sides_size(amount);
        function->moved_with = other;
        function->inlining = inlining;
    }
}

/* How much of the guest's change may still turn out to have moved. */
static int64_t open_amount(const struct netting *netting, const struct guest *guest)
{
    return overlap(guest->unexplained, netting->changes->functions[guest->function].blame);
}

/* Explains up to `limit` of the guest's change as having come from `other`, and says how much. */
static int64_t trade(struct netting *netting, struct guest *guest, uint32_t other, int64_t limit)
{
    int64_t amount = overlap(open_amount(netting, guest), limit);
    guest->unexplained -= amount;
    bool inlining = other == guest->host && guest->inlined;
    record(netting, guest->function, amount, other, inlining);
    record(netting, other, -amount, guest->function, inlining);
    return amount;
}

static bool has_lines(const struct changes *changes, uint32_t function, int side)
{
    uint32_t root = changes->functions[function].inlined;
    return changes->profile[side]->location_count && root != PROFILE_NONE &&
           changes->inlines[root].total[side];
}

/* Inlining takes calls away as well as cost, and undoing it adds both. */
static bool may_have_moved(const struct guest *guest)
{
    return guest->host != PROFILE_NONE && guest->host != guest->function &&
           sides_sign(sides_change(guest->calls)) == sides_sign(guest->unexplained);
}

/* Sets what is left of the guest's change against its host's, unless lines tell against that. */
static void net_against_host(struct netting *netting, struct guest *guest)
{
    const struct changes *changes = netting->changes;
    int inlined_in = guest->unexplained < 0 ? NEW : BASE;
    int64_t limit = -changes->functions[guest->host].blame;
    bool vanishes = guest->calls[inlined_in] == 0;
    if (changes->functions[guest->function].outlined ||
        sides_sign(guest->inlined) == -sides_sign(guest->unexplained) ||
        (vanishes && !has_lines(changes, guest->host, inlined_in))) {
        trade(netting, guest, guest->host, limit);
    } else if (vanishes) {
        /* Debug information and symbols name some functions differently, such as lambdas. */
        int64_t *unowned = &netting->unowned[guest->host];
        *unowned += trade(netting, guest, guest->host, overlap(limit, -*unowned));
    }
}

static uint64_t all_calls(const struct guest *guest)
{
    return guest->calls[BASE] + guest->calls[NEW];
}

static int by_host_and_calls(const void *first, const void *second)
{
    const struct guest *a = first;
    const struct guest *b = second;
    if (a->host != b->host)
        return ARRAY_ORDER(a->host, b->host);
    if (all_calls(a) != all_calls(b))
        return ARRAY_ORDER(all_calls(a), all_calls(b));
    if (a->unexplained != b->unexplained)
        return ARRAY_ORDER(a->unexplained, b->unexplained);
    return ARRAY_ORDER(a->function, b->function);
}

static bool came_or_went(const struct netting *netting, const struct guest *guest, int sign)
{
    return !ran_in_both(&netting->changes->functions[guest->function]) &&
           sides_sign(open_amount(netting, guest)) == sign;
}

/* A removed function and an added one that their host calls equally often: a rename. */
static void net_replacements(struct netting *netting)
{
    struct guest *guests = netting->guests;
    qsort(guests, netting->count, sizeof *guests, by_host_and_calls);
    for (size_t start = 0, end = 0; start < netting->count; start = end) {
        while (end < netting->count && guests[end].host == guests[start].host &&
               all_calls(&guests[end]) == all_calls(&guests[start]))
            end++;
        for (struct guest *gone = &guests[start], *come = &guests[end - 1]; gone < come;) {
            if (!came_or_went(netting, gone, -1))
                gone++;
            else if (!came_or_went(netting, come, 1))
                come--;
            else
                come->unexplained +=
                    trade(netting, gone, come->function, -open_amount(netting, come));
        }
    }
}

static void net(struct netting *netting)
{
    for (size_t i = 0; i < netting->count; i++) {
        struct guest *guest = &netting->guests[i];
        if (may_have_moved(guest))
            trade(netting, guest, guest->host, -guest->inlined);
    }
    net_replacements(netting);
    for (size_t i = 0; i < netting->count; i++) {
        if (may_have_moved(&netting->guests[i]))
            net_against_host(netting, &netting->guests[i]);
    }
}

bool changes_net_moves(struct changes *changes)
{
    for (size_t i = 0; i < changes->function_count; i++)
        changes->functions[i].blame = sides_change(changes->functions[i].self);

    struct netting netting = {
        .changes = changes,
        .guests = array_new(changes->node_count, sizeof *netting.guests),
        .greatest_trade = array_new(changes->function_count, sizeof *netting.greatest_trade),
        .unowned = array_new(changes->function_count, sizeof *netting.unowned),
    };
    bool ok = netting.guests && netting.greatest_trade && netting.unowned &&
              find_guests(&netting) && note_inlined(&netting);
    if (ok)
        net(&netting);
    free(netting.guests);
    free(netting.greatest_trade);
    free(netting.unowned);
    return ok;
}
