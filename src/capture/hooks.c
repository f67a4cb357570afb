/* The hooks, which decide the cost of profiling. They deal with edges that are known to be plain.
 */
#include "capture/follower.h"
#include "record/quick.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE bool has_room(const struct follower *follower, const struct block *last)
{
    const struct recorder *recorder = &follower->recorder;
    return recorder->now + last->count <
               atomic_load_explicit(&follower->limit, memory_order_relaxed) &&
           follower->at.sp + (uint32_t)last->stack_lowest >= recorder->stack_floor;
}

ALWAYS_INLINE void advance(struct follower *follower, struct block *last, struct block *next,
                           uint64_t address, bool by_instruction)
{
    follower->recorder.now += last->count;
    follower->at.sp += (uint32_t)last->stack_delta;
    follower->at.block = next;
    last->runs++;
    if (by_instruction) {
        follower->at.cursor = (uint32_t)address;
        follower->at.cursor_end = next->end;
    }
}

ALWAYS_INLINE bool try_call(struct follower *follower, struct block *last, struct block *next,
                            uint64_t address, bool by_instruction)
{
    uint32_t node = quick_callee(&follower->recorder, next->function);
    if (!LIKELY(node != NO_NODE))
        return false;
    advance(follower, last, next, address, by_instruction);
    quick_call(&follower->recorder, node, next->function, last->end, follower->at.sp, 0);
    return true;
}

ALWAYS_INLINE bool try_tail_call(struct follower *follower, struct block *last, struct block *next,
                                 uint64_t address, bool by_instruction)
{
    struct recorder *recorder = &follower->recorder;
    const struct activation *top = recorder->top;
    for (const struct activation *earlier = top; earlier->function != next->function; earlier--) {
        if (earlier->flags & ACTIVATION_TAIL)
            continue;
        uint32_t node = quick_callee(recorder, next->function);
        if (node == NO_NODE || follower->at.sp + (uint32_t)last->stack_delta != top->sp ||
            address == top->return_address)
            return false;
        advance(follower, last, next, address, by_instruction);
        quick_call(recorder, node, next->function, top->return_address, top->sp, ACTIVATION_TAIL);
        return true;
    }
    return false;
}

ALWAYS_INLINE bool try_return(struct follower *follower, struct block *last, struct block *next,
                              uint64_t address, bool by_instruction)
{
    struct activation *caller = quick_caller(&follower->recorder, (uint32_t)address, next->function,
                                             follower->at.sp + (uint32_t)last->stack_delta);
    if (!LIKELY(caller))
        return false;
    advance(follower, last, next, address, by_instruction);
    quick_return(&follower->recorder, caller);
    return true;
}

/* An exception taken just after an indirect branch would look like that branch's target. */
ALWAYS_INLINE bool is_trusted_entry(const struct follower *follower, const struct block *next,
                                    bool by_instruction)
{
    const struct function *function = &follower->recorder.functions.items[next->function];
    return next->is_entry && function->seen_indirectly && !function->roles &&
           (!by_instruction || core_read(follower->uc, follower->core->sp) ==
                                   follower->at.sp + (uint32_t)follower->at.block->stack_delta);
}

ALWAYS_INLINE bool try_indirect_jump(struct follower *follower, struct block *last,
                                     struct block *next, uint64_t address, bool by_instruction)
{
    if (next->function == last->function && !next->is_entry && !follower->recorder.move.kind &&
        !last->shape.exit.reaches_far) {
        advance(follower, last, next, address, by_instruction);
        return true;
    }
    return follower->recorder.context->kind != PROFILE_CONTEXT_EXCEPTION &&
           is_trusted_entry(follower, next, by_instruction) &&
           try_tail_call(follower, last, next, address, by_instruction);
}

/* Unicorn calls a hook straight from each block's code, unless there are others of its kind. */
void follower_note_caller(struct follower *follower, uint32_t address, const void *caller)
{
    if (address != follower->caller_address)
        follower->shares_hook = caller == follower->caller && !follower->fed;
    follower->caller = caller;
    follower->caller_address = address;
}

ALWAYS_INLINE bool try_rare_exit(struct follower *follower, uint64_t address, uint64_t key,
                                 bool by_instruction)
{
    struct block *last = follower->at.block;
    struct block *next = last->quick < QUICK_INDIRECT_CALL || last->quick >= QUICK_SPLIT
                             ? last->target
                             : *blocks_slot(&follower->blocks, address);
    if (!next || next->key != key || !has_room(follower, last))
        return false;
    switch (last->quick) {
    case QUICK_TAIL_CALL:
        return try_tail_call(follower, last, next, address, by_instruction);
    case QUICK_INDIRECT_CALL:
        return is_trusted_entry(follower, next, by_instruction) &&
               try_call(follower, last, next, address, by_instruction);
    case QUICK_INDIRECT_JUMP:
        return try_indirect_jump(follower, last, next, address, by_instruction);
    case QUICK_SPLIT:
        advance(follower, last, next, address, by_instruction);
        follower_note_straight(follower, last);
        return true;
    case QUICK_SPIN:
        advance(follower, last, next, address, by_instruction);
        record_spin(&follower->recorder, last->shape.last, last->spin);
        return true;
    default:
        return false;
    }
}

ALWAYS_INLINE bool try_call_or_return(struct follower *follower, uint64_t address, uint64_t key,
                                      bool by_instruction)
{
    struct block *last = follower->at.block;
    if (last->quick == QUICK_RETURN) {
        struct block *next = *blocks_slot(&follower->blocks, address);
        return LIKELY(next && next->key == key && has_room(follower, last)) &&
               try_return(follower, last, next, address, by_instruction);
    }
    return last->quick == QUICK_CALL &&
           LIKELY(last->target->key == key && has_room(follower, last)) &&
           try_call(follower, last, last->target, address, by_instruction);
}

ALWAYS_INLINE bool try_quiet(struct follower *follower, uint64_t address, uint64_t key,
                             bool by_instruction)
{
    struct block *last = follower->at.block;
    struct block *next = last->quiet[(uint32_t)address == last->end];
    if (!LIKELY(next->key == key && has_room(follower, last)))
        return false;
    advance(follower, last, next, address, by_instruction);
    return true;
}

/* Each tier is a function of its own, so that the commoner ones need no stack frame. */

static __attribute__((noinline)) void block_rare(struct follower *follower, uint64_t address,
                                                 uint64_t key, const void *caller)
{
    if (try_rare_exit(follower, address, key, false))
        return;
    follower_note_caller(follower, (uint32_t)address, caller);
    follower_step(follower, (uint32_t)address, (uint32_t)(key >> 32));
}

static __attribute__((noinline)) void block_branch(struct follower *follower, uint64_t address,
                                                   uint64_t key, const void *caller)
{
    if (!try_call_or_return(follower, address, key, false))
        block_rare(follower, address, key, caller);
}

void follower_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *follower)
{
    (void)uc;
    uint64_t key = block_key(address, size, 0);
    if (!try_quiet(follower, address, key, false))
        block_branch(follower, address, key, __builtin_return_address(0));
}

static __attribute__((noinline)) void code_branch(struct follower *follower, uint64_t address)
{
    uint64_t key = block_key(address, BLOCK_TO_BRANCH, 0);
    if (follower->at.cursor < follower->at.block->certain ||
        !(try_call_or_return(follower, address, key, true) ||
          try_rare_exit(follower, address, key, true)))
        follower_step(follower, (uint32_t)address, BLOCK_TO_BRANCH);
}

void follower_on_code(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc;
    (void)size;
    struct follower *follower = user;
    struct position *at = &follower->at;
    if (LIKELY(address > at->cursor && address < at->cursor_end))
        at->cursor = (uint32_t)address;
    else if (at->cursor < at->block->certain ||
             !try_quiet(follower, address, block_key(address, BLOCK_TO_BRANCH, 0), true))
        code_branch(follower, address);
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
