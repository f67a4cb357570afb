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
    uint64_t direct[SIDES]; /* the calls that the host made itself */
    int64_t unexplained;    /* of the change in self */
    int64_t inlined;        /* the change in the host's lines that come from this function */
    uint32_t copy;          /* the one of the changes' `inlines` that has most of that */
    bool passes_calls;      /* what it calls in one build, the host calls in the other */
};

struct netting {
    struct changes *changes;
    struct guest *guests;
    size_t count;
    struct map by_pair;
    uint32_t *host_node;      /* of each node */
    uint64_t *greatest_trade; /* of each function */
    int64_t *unowned;         /* of each host: inlined code that came or went, and is no guest's */
};

static bool ran_in_both(const struct changed_function *function)
{
    return function->name[BASE] && function->name[NEW];
}

static uint32_t host_of(const struct netting *netting, size_t node)
{
    return netting->changes->nodes[netting->host_node[node]].function;
}

static uint64_t pair_at(const struct netting *netting, size_t node)
{
    return map_pair(host_of(netting, node), netting->changes->nodes[node].function);
}

/* NULL at a root. */
static struct guest *guest_at(const struct netting *netting, size_t node)
{
    uint32_t index = map_get(&netting->by_pair, pair_at(netting, node));
    return index == MAP_ABSENT ? NULL : &netting->guests[index];
}

static bool find_guests(struct netting *netting)
{
    const struct changes *changes = netting->changes;
    for (uint32_t i = 0; i < changes->node_count; i++) {
        const struct changed_node *node = &changes->nodes[i];
        netting->host_node[i] = i;
        if (node->parent == PROFILE_NONE)
            continue;
        uint32_t caller = changes->nodes[node->parent].function;
        bool hosts = caller != PROFILE_NONE && ran_in_both(&changes->functions[caller]);
        netting->host_node[i] = hosts ? node->parent : netting->host_node[node->parent];

        struct guest *guest = guest_at(netting, i);
        if (!guest) {
            if (!map_put(&netting->by_pair, pair_at(netting, i), (uint32_t)netting->count))
                return false;
            guest = &netting->guests[netting->count++];
            *guest = (struct guest){
                .host = host_of(netting, i), .function = node->function, .copy = PROFILE_NONE};
        }
        for (int side = 0; side < SIDES; side++) {
            guest->self[side] += node->self[side];
            guest->calls[side] += node->calls[side];
            guest->direct[side] += hosts ? node->calls[side] : 0;
        }
        guest->unexplained = sides_change(guest->self);
    }
    return true;
}

static void note_copy(const struct changes *changes, struct guest *guest, uint32_t copy)
{
    if (guest->copy == PROFILE_NONE ||
        sides_size(sides_change(changes->inlines[copy].total)) >
            sides_size(sides_change(changes->inlines[guest->copy].total)))
        guest->copy = copy;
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
        if (owner != MAP_ABSENT)
            note_copy(changes, &netting->guests[owner], (uint32_t)i);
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
    return sides_overlap(guest->unexplained, netting->changes->functions[guest->function].blame);
}

/* Explains up to `limit` of the guest's change as having come from `other`, and says how much. */
static int64_t trade(struct netting *netting, struct guest *guest, uint32_t other, int64_t limit)
{
    int64_t amount = sides_overlap(open_amount(netting, guest), limit);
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
        *unowned += trade(netting, guest, guest->host, sides_overlap(limit, -*unowned));
    }
}

static uint64_t all_calls(const struct guest *guest)
{
    return guest->calls[BASE] + guest->calls[NEW];
}

static int by_host_and_calls(const void *first, const void *second)
{
    const struct guest *a = *(struct guest *const *)first;
    const struct guest *b = *(struct guest *const *)second;
    if (a->host != b->host)
        return ARRAY_ORDER(a->host, b->host);
    if (all_calls(a) != all_calls(b))
        return ARRAY_ORDER(all_calls(a), all_calls(b));
    if (a->unexplained != b->unexplained)
        return ARRAY_ORDER(a->unexplained, b->unexplained);
    return ARRAY_ORDER(a->function, b->function);
}

/* A removed function and an added one that their host calls equally often: a rename. */
static bool net_replacements(struct netting *netting)
{
    struct guest **order = array_new(netting->count, sizeof(struct guest *));
    size_t count = 0;
    for (size_t i = 0; order && i < netting->count; i++) {
        if (!netting->guests[i].inlined &&
            !ran_in_both(&netting->changes->functions[netting->guests[i].function]))
            order[count++] = &netting->guests[i];
    }
    if (!order)
        return false;
    qsort((void *)order, count, sizeof(struct guest *), by_host_and_calls);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && order[end]->host == order[start]->host &&
               all_calls(order[end]) == all_calls(order[start]))
            end++;
        for (struct guest **gone = &order[start], **come = &order[end - 1]; gone < come;) {
            if (open_amount(netting, *gone) >= 0)
                gone++;
            else if (open_amount(netting, *come) <= 0)
                come--;
            else
                (*come)->unexplained +=
                    trade(netting, *gone, (*come)->function, -open_amount(netting, *come));
        }
    }
    free((void *)order);
    return true;
}

static bool net(struct netting *netting)
{
    for (size_t i = 0; i < netting->count; i++) {
        struct guest *guest = &netting->guests[i];
        if (may_have_moved(guest))
            trade(netting, guest, guest->host, -guest->inlined);
    }
    if (!net_replacements(netting))
        return false;
    for (size_t i = 0; i < netting->count; i++) {
        if (may_have_moved(&netting->guests[i]))
            net_against_host(netting, &netting->guests[i]);
    }
    return true;
}

/*
 * A thin wrapper leaves no trace in its host when it is inlined, and nor does code that was inlined
 * by hand. It shows by its callee: those calls went from it to the host, or the other way.
 */
static void note_passed_calls(struct netting *netting)
{
    const struct changed_node *nodes = netting->changes->nodes;
    for (size_t i = 0; i < netting->changes->node_count; i++) {
        struct guest *caller =
            nodes[i].parent == PROFILE_NONE ? NULL : guest_at(netting, nodes[i].parent);
        if (!caller || (caller->calls[BASE] && caller->calls[NEW]))
            continue;
        int other = caller->calls[BASE] ? NEW : BASE;
        uint32_t index = map_get(&netting->by_pair, map_pair(caller->host, nodes[i].function));
        caller->passes_calls |= index != MAP_ABSENT && netting->guests[index].direct[other] >
                                                           netting->guests[index].direct[!other];
    }
}

static int64_t moved_by(const struct guest *guest)
{
    return sides_change(guest->self) - guest->unexplained;
}

/* What a guest traded goes from its nodes to their hosts'. A rename passes through the host. */
static bool settle_nodes(struct netting *netting)
{
    struct changes *changes = netting->changes;
    struct deal *deals = array_new(netting->count, sizeof *deals);
    if (!deals)
        return false;
    for (size_t i = 0; i < netting->count; i++) {
        const struct guest *guest = &netting->guests[i];
        deals[i].amount = moved_by(guest);
        if (guest->copy != PROFILE_NONE)
            changes->inlines[guest->copy].moved = -moved_by(guest);
    }
    for (size_t i = 0; i < changes->node_count; i++) {
        struct changed_node *node = &changes->nodes[i];
        const struct guest *guest = guest_at(netting, i);
        node->net = sides_change(node->self);
        if (!guest)
            continue;
        deal_claim(&deals[guest - netting->guests], node->net);
        node->dissolved = moved_by(guest) || guest->passes_calls;
    }
    for (size_t i = 0; i < changes->node_count; i++) {
        const struct guest *guest = guest_at(netting, i);
        int64_t claim = sides_change(changes->nodes[i].self);
        int64_t part = guest ? deal_take(&deals[guest - netting->guests], claim) : 0;
        changes->nodes[i].net -= part;
        changes->nodes[netting->host_node[i]].net += part;
    }
    free(deals);
    return true;
}

bool changes_net_moves(struct changes *changes)
{
    for (size_t i = 0; i < changes->function_count; i++)
        changes->functions[i].blame = sides_change(changes->functions[i].self);

    struct netting netting = {
        .changes = changes,
        .guests = array_new(changes->node_count, sizeof *netting.guests),
        .host_node = array_new(changes->node_count, sizeof *netting.host_node),
        .greatest_trade = array_new(changes->function_count, sizeof *netting.greatest_trade),
        .unowned = array_new(changes->function_count, sizeof *netting.unowned),
    };
    bool ok = netting.guests && netting.host_node && netting.greatest_trade && netting.unowned &&
              find_guests(&netting) && note_inlined(&netting) && net(&netting);
    if (ok)
        note_passed_calls(&netting);
    ok = ok && settle_nodes(&netting);
    map_free(&netting.by_pair);
    free(netting.host_node);
    free(netting.guests);
    free(netting.greatest_trade);
    free(netting.unowned);
    return ok;
}
