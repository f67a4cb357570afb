/*
 * The hooks, which decide the cost of profiling. They follow the edges that follower_step has
 * found to be plain, and leave the rest to it. Each kind of exit has a small function of its own,
 * reached by a jump, so that none pays for another's registers.
 */
#include "capture/follower.h"
#include "record/quick.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    LONGEST_GUARDED_RUN = 16 /* bytes */
};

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

ALWAYS_INLINE void pass(struct follower *follower, struct block *last, struct block *next)
{
    follower->recorder.now += last->count;
    follower->at.block = next;
    last->runs++;
}

ALWAYS_INLINE void set_cursor(struct follower *follower, const struct block *next)
{
    follower->at.cursor = (uint32_t)next->key;
    follower->at.cursor_end = next->end;
}

ALWAYS_INLINE void advance(struct follower *follower, struct block *last, struct block *next)
{
    follower->at.sp += (uint32_t)last->stack_delta;
    pass(follower, last, next);
    set_cursor(follower, next);
}

/* Unicorn calls a hook straight from each block's code, unless there are others of its kind. */
void follower_note_caller(struct follower *follower, uint32_t address, const void *caller)
{
    if (address != follower->caller_address)
        follower->shares_hook = caller == follower->caller && !follower->fed;
    follower->caller = caller;
    follower->caller_address = address;
}

static __attribute__((noinline, cold)) void step(uint64_t key, struct follower *follower)
{
    if (!follower->by_instruction)
        follower_note_caller(follower, (uint32_t)key, follower->at.caller);
    follower_step(follower, (uint32_t)key, (uint32_t)(key >> 32));
}

__attribute__((noinline)) void exit_otherwise(struct block *last, uint64_t key,
                                              struct follower *follower)
{
    struct block *next = last->quiet_but_for_sp[(uint32_t)key == last->end];
    if (LIKELY(next->key == key) && has_room(follower, last))
        advance(follower, last, next);
    else
        step(key, follower);
}

ALWAYS_INLINE struct block *known_block(const struct follower *follower, uint64_t key)
{
    struct block *next = *blocks_slot(&follower->blocks, key);
    return LIKELY(next && next->key == key) ? next : NULL;
}

ALWAYS_INLINE void call(struct follower *follower, struct block *last, struct block *next,
                        uint32_t node)
{
    advance(follower, last, next);
    quick_call(&follower->recorder, node, next->function, last->end, follower->at.sp, 0);
}

/* A cycle of tail calls, or one that leaves frames behind, is for the general path. */
ALWAYS_INLINE bool try_tail_call(struct follower *follower, struct block *last, struct block *next)
{
    struct recorder *recorder = &follower->recorder;
    const struct activation *top = recorder->top;
    const struct activation *earlier = top;
    while (earlier->function != next->function && (earlier->flags & ACTIVATION_TAIL))
        earlier--;
    uint32_t node = quick_callee(recorder, next->function);
    if (earlier->function == next->function || node == NO_NODE || !has_room(follower, last) ||
        follower->at.sp + (uint32_t)last->stack_delta > top->sp ||
        (uint32_t)next->key == top->return_address)
        return false;
    advance(follower, last, next);
    quick_call(recorder, node, next->function, top->return_address, top->sp, ACTIVATION_TAIL);
    return true;
}

/* An exception taken just after an indirect branch would look like that branch's target. */
ALWAYS_INLINE bool is_trusted_entry(const struct follower *follower, const struct block *next)
{
    const struct function *function = &follower->recorder.functions.items[next->function];
    return next->is_entry && function->seen_indirectly && !function->roles &&
           (!follower->by_instruction ||
            core_read(follower->uc, follower->core->sp) ==
                follower->at.sp + (uint32_t)follower->at.block->stack_delta);
}

static __attribute__((noinline)) void call_from_new_chain(struct block *last, uint64_t key,
                                                          struct follower *follower)
{
    uint32_t node = quick_callee(&follower->recorder, last->target->function);
    if (node == NO_NODE || !has_room(follower, last)) {
        step(key, follower);
        return;
    }
    last->caller_node = follower->recorder.top->node;
    last->callee_node = node;
    call(follower, last, last->target, node);
}

void exit_by_call(struct block *last, uint64_t key, struct follower *follower)
{
    const struct recorder *recorder = &follower->recorder;
    if (UNLIKELY(last->target->key != key))
        exit_otherwise(last, key, follower);
    else if (LIKELY(recorder->top->node == last->caller_node) && quick_may_call(recorder) &&
             has_room(follower, last))
        call(follower, last, last->target, last->callee_node);
    else
        call_from_new_chain(last, key, follower);
}

void exit_by_tail_call(struct block *last, uint64_t key, struct follower *follower)
{
    if (last->target->key != key || !try_tail_call(follower, last, last->target))
        exit_otherwise(last, key, follower);
}

static __attribute__((noinline)) void return_from_tail_calls(struct block *last, uint64_t key,
                                                             struct follower *follower)
{
    struct block *next = known_block(follower, key);
    struct activation *resumed =
        next ? quick_caller(&follower->recorder, (uint32_t)key, next->function) : NULL;
    if (LIKELY(resumed && has_room(follower, last))) {
        advance(follower, last, next);
        quick_return(&follower->recorder, resumed);
    } else {
        exit_otherwise(last, key, follower);
    }
}

void exit_by_return(struct block *last, uint64_t key, struct follower *follower)
{
    struct recorder *recorder = &follower->recorder;
    struct block *next = known_block(follower, key);
    if (LIKELY(next && !recorder->top->flags) &&
        LIKELY(quick_caller(recorder, (uint32_t)key, next->function)) && has_room(follower, last)) {
        struct activation *resumed = recorder->top - 1;
        advance(follower, last, next);
        quick_return(recorder, resumed);
    } else {
        return_from_tail_calls(last, key, follower);
    }
}

void exit_by_indirect_call(struct block *last, uint64_t key, struct follower *follower)
{
    struct block *next = known_block(follower, key);
    uint32_t node = next && is_trusted_entry(follower, next)
                        ? quick_callee(&follower->recorder, next->function)
                        : NO_NODE;
    if (LIKELY(node != NO_NODE) && has_room(follower, last))
        call(follower, last, next, node);
    else
        exit_otherwise(last, key, follower);
}

static __attribute__((noinline)) void exit_by_indirect_tail_call(struct block *last, uint64_t key,
                                                                 struct follower *follower)
{
    struct block *next = known_block(follower, key);
    if (!next || follower->recorder.context->kind == PROFILE_CONTEXT_EXCEPTION ||
        !is_trusted_entry(follower, next) || !try_tail_call(follower, last, next))
        exit_otherwise(last, key, follower);
}

void exit_by_indirect_jump(struct block *last, uint64_t key, struct follower *follower)
{
    struct block *next = known_block(follower, key);
    if (next && next->function == last->function && !next->is_entry && !last->jumps_far &&
        (uint32_t)key != follower->recorder.top->return_address && has_room(follower, last))
        advance(follower, last, next);
    else
        exit_by_indirect_tail_call(last, key, follower);
}

ALWAYS_INLINE bool try_target(struct follower *follower, struct block *last, uint64_t key)
{
    if (last->target->key != key || !has_room(follower, last))
        return false;
    advance(follower, last, last->target);
    return true;
}

void exit_without_branch(struct block *last, uint64_t key, struct follower *follower)
{
    if (try_target(follower, last, key))
        follower_note_straight(follower, last);
    else
        exit_otherwise(last, key, follower);
}

void exit_by_spinning(struct block *last, uint64_t key, struct follower *follower)
{
    if (try_target(follower, last, key))
        record_spin(&follower->recorder, last->shape.last, last->spin);
    else
        exit_otherwise(last, key, follower);
}

/* An epilogue that uses the frame pointer, a conditional pop, or a helper that saves registers. */
void exit_by_return_with_new_sp(struct block *last, uint64_t key, struct follower *follower)
{
    struct recorder *recorder = &follower->recorder;
    struct block *next = known_block(follower, key);
    struct activation *resumed =
        next ? quick_caller(recorder, (uint32_t)key, next->function) : NULL;
    if ((resumed || last->target->key == key) && has_room(follower, last)) {
        const struct shape *shape = &last->shape;
        uint32_t sp = core_read(follower->uc, follower->core->sp);
        uint32_t set_to = sp - (uint32_t)shape->after.delta;
        if (set_to + (uint32_t)shape->after.lowest >= recorder->stack_floor &&
            (shape->stack == STACK_ADJUSTED || (resumed && sp == recorder->top->sp))) {
            advance(follower, last, resumed ? next : last->target);
            follower->at.sp = sp;
            if (resumed)
                quick_return(recorder, resumed);
            return;
        }
    }
    exit_otherwise(last, key, follower);
}

/* Only follower_halt_quickly leaves a resting core with any room under the limit. */
void exit_from_rest(struct block *last, uint64_t key, struct follower *follower)
{
    struct position *at = &follower->at;
    struct block *next = known_block(follower, key);
    if (has_time(follower, last) && next && (uint32_t)key == at->rest && follower->runs &&
        next->function == follower->recorder.top->function &&
        core_read(follower->uc, follower->core->sp) == at->sp) {
        at->block = next;
        set_cursor(follower, next);
    } else {
        step(key, follower);
    }
}

bool follower_halt_quickly(struct follower *follower, uint32_t pc)
{
    struct position *at = &follower->at;
    struct block *block = at->block;
    struct block *none = &follower->blocks.none;
    uint32_t start = (uint32_t)block->key;
    if (block == none || block->dropped || block->guards || pc > block->certain ||
        block->shape.exit.flow == FLOW_BREAK || !has_time(follower, none))
        return false;
    struct block *part = block->recent_part;
    if (pc != start) {
        if (part->key != block_key(start, pc - start, 0) || !block_is_straight(part) ||
            !has_room(follower, part))
            return false;
        advance(follower, part, none);
        follower_note_straight(follower, part);
    }
    at->block = none;
    at->cursor_end = at->guards = 0;
    at->flow = FLOW_NEXT;
    at->rest = pc;
    at->rest_counted = false;
    return true;
}

/* Gives the successor, now begun, if that changes neither the chain nor SP; otherwise NULL. */
ALWAYS_INLINE struct block *pass_quietly(struct block *last, uint64_t key,
                                         struct follower *follower)
{
    struct block *next = last->quiet[(uint32_t)key == last->end];
    if (UNLIKELY(next->key != key) || !has_time(follower, last))
        return NULL;
    pass(follower, last, next);
    return next;
}

ALWAYS_INLINE void follow_with_cursor(struct block *last, uint64_t key, struct follower *follower)
{
    struct block *next = pass_quietly(last, key, follower);
    if (next)
        set_cursor(follower, next);
    else
        last->exit(last, key, follower);
}

/* The block runs from one function into the next: a tail call, and then the second part's exit. */
void exit_in_next_function(struct block *last, uint64_t key, struct follower *follower)
{
    struct block *head = last->target;
    struct block *rest = head->target;
    uint32_t cursor = follower->at.cursor;
    uint32_t address = (uint32_t)key;
    bool ran_through = address == last->end || address == last->shape.exit.target ||
                       address == follower->recorder.top->return_address;
    if (ran_through && head->key == block_key(last->place.address, head->shape.size, 0) &&
        rest->key == block_key(head->end, last->end - head->end, 0) &&
        try_tail_call(follower, head, rest)) {
        follower_note_straight(follower, head);
        follower->at.cursor = cursor;
        follow_with_cursor(rest, key, follower);
    } else {
        exit_otherwise(last, key, follower);
    }
}

void follower_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc;
    struct follower *follower = user;
    struct block *last = follower->at.block;
    uint64_t key = block_key(address, size, 0);
    if (LIKELY(pass_quietly(last, key, follower)))
        return;
    follower->at.caller = __builtin_return_address(0);
    last->exit(last, key, follower);
}

ALWAYS_INLINE bool is_ahead_in_block(const struct position *at, uint64_t address)
{
    return (uint32_t)address < at->cursor_end && (uint32_t)address > at->cursor;
}

ALWAYS_INLINE void leave_by_cursor(struct follower *follower, uint64_t address)
{
    uint64_t key = block_key(address, BLOCK_TO_BRANCH, 0);
    if (UNLIKELY(follower->at.cursor < follower->at.block->certain))
        step(key, follower);
    else
        follow_with_cursor(follower->at.block, key, follower);
}

void follower_on_code(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc;
    (void)size;
    struct follower *follower = user;
    if (LIKELY(is_ahead_in_block(&follower->at, address)))
        follower->at.cursor = (uint32_t)address;
    else
        leave_by_cursor(follower, address);
}

/*
 * Unicorn 2.0 runs the last branch again after a stop that is asked for in an IT block or by a
 * block hook. Only the code hook can tell that from a real arrival.
 */
ALWAYS_INLINE bool may_replay(const struct follower *follower, uint32_t address)
{
    const struct block *last = follower->at.block;
    bool we_may_stop = follower->stop_address - address <= LONGEST_GUARDED_RUN ||
                       follower->budget.deadline != NO_DEADLINE || follower->budget.at_barrier;
    return follower->has_stale_pc &&
           UNLIKELY(last->certain != last->shape.last || follower->shares_hook || follower->fed ||
                    (we_may_stop && !follower->runs)) &&
           !follower->at.redirected;
}

ALWAYS_INLINE void begin_early(struct follower *follower, uint32_t address, uint32_t size)
{
    struct position *at = &follower->at;
    if (UNLIKELY(is_ahead_in_block(at, address) || !size || !address) ||
        may_replay(follower, address))
        return;
    leave_by_cursor(follower, address);
    at->cursor -= at->cursor == address && at->cursor_end;
}

void follower_begin_early(struct follower *follower, uint32_t address, uint32_t size)
{
    begin_early(follower, address, size);
}

void follower_before_code(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc;
    struct follower *follower = user;
    if (UNLIKELY(!follower->at.block->runs))
        follower_note_caller(follower, (uint32_t)address, __builtin_return_address(0));
    begin_early(follower, (uint32_t)address, size);
}

/* Unicorn translates again after the guest writes to code, and the new code may fit the old key. */
void follower_note_translation(struct follower *follower, const uc_tb *translated)
{
    if (!translated->size)
        return;
    uint32_t first = (uint32_t)translated->pc;
    blocks_verify(&follower->blocks, first, first + translated->size - 1);
    if (follower->at.block->dropped)
        follower->at.cursor_end = 0;
}
