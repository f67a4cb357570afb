/* Passing from one block to the next by a known edge: what the hooks and the exits share. */
#ifndef EMUPROF_CAPTURE_QUICK_EDGES_H
#define EMUPROF_CAPTURE_QUICK_EDGES_H

#include "base/hints.h"
#include "capture/follower.h"

/* Leaves the edge to follower_step. */
block_exit exit_generally;

ALWAYS_INLINE bool has_time(const struct follower *follower, const struct block *last)
{
    return LIKELY(follower->recorder.now + last->count <
                  atomic_load_explicit(&follower->limit, memory_order_relaxed));
}

ALWAYS_INLINE bool has_room(const struct follower *follower, const struct block *last)
{
    return has_time(follower, last) &&
           LIKELY(follower->at.sp + (uint32_t)last->stack_lowest >= follower->recorder.stack_floor);
}

/* `key` is the next block's. A caller that has it at hand saves a load. */
ALWAYS_INLINE void pass_to(struct follower *follower, struct block *last, struct block *next,
                           uint64_t key)
{
    follower->recorder.now += last->count;
    follower->recorder.trail += (uint32_t)key;
    follower->at.block = next;
    last->runs++;
}

ALWAYS_INLINE void pass(struct follower *follower, struct block *last, struct block *next)
{
    pass_to(follower, last, next, next->key);
}

ALWAYS_INLINE void advance(struct follower *follower, struct block *last, struct block *next)
{
    follower->at.sp += (uint32_t)last->stack_delta;
    pass(follower, last, next);
}

/*
 * The block that was just passed ended in no branch. Such ends depend on pages and on where runs
 * stop, so they must leave no mark on the trail.
 */
ALWAYS_INLINE void passed_no_branch(struct follower *follower, const struct block *passed)
{
    follower->recorder.trail -= (uint32_t)follower->at.block->key;
    follower_add_straight(follower, passed->count, 0);
}

/* Gives the successor, now begun, if that changes neither the chain nor SP; otherwise NULL. */
ALWAYS_INLINE struct block *pass_quietly(struct block *last, uint64_t key,
                                         struct follower *follower)
{
    struct block *next = last->quiet[0];
    if (UNLIKELY(next->key != key) && UNLIKELY((next = last->quiet[1])->key != key))
        return NULL;
    if (!has_time(follower, last))
        return NULL;
    pass_to(follower, last, next, key);
    return next;
}

ALWAYS_INLINE struct block *known_block(const struct follower *follower, uint64_t key)
{
    struct block *next = *blocks_slot(&follower->blocks, key);
    return LIKELY(next) && LIKELY(next->key == key) ? next : NULL;
}

#endif
