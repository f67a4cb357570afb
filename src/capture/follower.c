/* The hooks' general path: from one block to the next, with stops and the quick paths' upkeep. */
#include "capture/follower.h"

#include <stdlib.h>
#include <string.h>

#include "capture/sampler.h"
#include "capture/translations.h"

enum {
    MOST_FREE_INSTRUCTIONS = 65536,
    LONGEST_STRAIGHT_RUN = 65536 /* in ticks: a spent budget waits so long for a branch */
};

struct follower *follower_new(uc_engine *uc, const struct core *core,
                              const struct firmware *firmware, size_t most_nodes)
{
    struct follower *follower = aligned_alloc(_Alignof(struct follower), sizeof *follower);
    if (!follower)
        return NULL;
    memset(follower, 0, sizeof *follower);
    follower->uc = uc;
    follower->core = core;
    follower->at.block = &follower->blocks.none;
    follower->budget.deadline = NO_DEADLINE;
    follower->reset_address = image_contents(firmware->images[0])->entry;
    follower->stop_address = follower->end_address = NO_ADDRESS;
    follower->nested_end = follower->replay = follower->caller_address = NO_ADDRESS;
    if (!recorder_init(&follower->recorder, firmware, most_nodes) ||
        !blocks_init(&follower->blocks, uc, core->isa, &follower->recorder, &follower->loops)) {
        follower_free(follower);
        return NULL;
    }
    follower->quirks = unicorn_quirks();
    follower->blocks.none.exit = exit_from_rest;
    follower->names = (struct kernel_names){.uc = uc, .firmware = firmware};
    follower->recorder.name_thread = kernel_names_current;
    follower->recorder.namer_user = &follower->names;
    return follower;
}

void follower_free(struct follower *follower)
{
    if (follower) {
        blocks_free(&follower->blocks);
        loops_free(&follower->loops);
        recorder_free(&follower->recorder);
        map_free(&follower->counted_rests);
    }
    free(follower);
}

static uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t until(uint64_t now, uint64_t then)
{
    return then > now ? then - now : 0;
}

/* At least this many instructions may run before the budget is spent. */
static inline uint64_t budget_left(const struct follower *follower)
{
    const struct recorder *recorder = &follower->recorder;
    const struct budget *budget = &follower->budget;
    if (budget->deadline == NO_DEADLINE)
        return UINT64_MAX;
    if (recorder->ended || recorder->failed)
        return 0;
    uint64_t left = until(recorder_ticks(recorder), budget->deadline);
    if (follower->blocks.speed_ups.count)
        left = least(left, until(recorder_ran(recorder), budget->set_at + MOST_FREE_INSTRUCTIONS));
    return left;
}

void follower_set_limit(struct follower *follower)
{
    const struct recorder *recorder = &follower->recorder;
    const struct position *at = &follower->at;
    uint64_t room = least(budget_left(follower), recorder_until_edge(recorder));
    if (!recorder->counting || recorder->failed || at->redirected || at->resets ||
        at->has_announcement || at->completes_sp || follower_rests(follower) ||
        loops_are_tracing(&follower->loops, recorder) ||
        recorder->top->function != at->block->place.function)
        room = 0;
    if (follower->by_instruction)
        follower->is_wary =
            follower_may_stop_and_replay(follower, follower->stop_address != NO_ADDRESS);
    atomic_store_explicit(&follower->limit, recorder->now + least(room, UINT64_MAX - recorder->now),
                          memory_order_relaxed);
}

uint64_t follower_ticks(const struct follower *follower)
{
    const struct recorder *recorder = &follower->recorder;
    if (!follower->runs) /* a host that does not wrap its runs may be anywhere */
        return recorder_ticks(recorder) + follower_count(follower) - recorder->now;
    bool straight = follower->straight_until == recorder_ran(recorder);
    uint64_t hundredths = 100 * recorder_ran(recorder) - recorder->discount;
    return recorder->slept + (hundredths - (straight ? follower->straight : 0) + 99) / 100;
}

/* A run may be over before the sampler first wakes, so at first the clock is read directly. */
void follower_take_wall_time(struct follower *follower, bool between_runs)
{
    uint64_t clock =
        follower->recorder.wall_now < UNSAMPLED_MICROSECONDS && follower->recorder.counting
            ? sampler_clock()
            : atomic_load_explicit(&follower->wall_clock, memory_order_relaxed);
    if (clock <= follower->wall_seen)
        return;
    if (follower->started)
        record_wall_time(&follower->recorder, clock - follower->wall_seen, between_runs);
    follower->wall_seen = clock;
}

static bool has_run_out(const struct follower *follower)
{
    const struct budget *budget = &follower->budget;
    enum flow flow = follower->at.flow;
    /* Code may never come to a branch: blank memory, or a jump that no manual defines. */
    bool awaits_branch = flow == FLOW_NEXT && follower->straight < 100 * LONGEST_STRAIGHT_RUN;
    if (awaits_branch || recorder_ran(&follower->recorder) == budget->begun)
        return false;
    return !budget_left(follower) ||
           (budget->at_barrier && (flow == FLOW_BARRIER || flow == FLOW_TRAP_RETURN));
}

static void stop(struct follower *follower)
{
    follower->stopping = true;
    uc_emu_stop(follower->uc);
}

static void run_out(struct follower *follower)
{
    follower->ran_out = true;
    follower->budget =
        (struct budget){.deadline = NO_DEADLINE, .begun = recorder_ran(&follower->recorder)};
    stop(follower);
}

void follower_reach_stop(struct follower *follower)
{
    if (!follower->recorder.ended)
        follower->end_address = follower->started ? follower->at.rest : follower->stop_address;
    record_end(&follower->recorder);
    follower->stop_address = NO_ADDRESS;
}

void follower_stop_before_handler(struct follower *follower)
{
    follower_reach_stop(follower);
    follower->owes_stop = true;
}

void follower_begin_block(struct follower *follower, struct block *block)
{
    struct position *at = &follower->at;
    if (follower->recorder.top->flags & ACTIVATION_BASE)
        at->link = follower->core->look(follower->uc).link & ~1U;
    at->block = block;
    at->cursor = at->open_from = block->place.address;
    at->open_size = block->shape.size;
}

/* For RISC-V, Unicorn leaves a short illegal instruction out of its block, or 8 bytes for a long.
 */
static struct block *ending_illegally(struct follower *follower, uint32_t address, uint32_t size)
{
    struct block *block = blocks_get(&follower->blocks, address, BLOCK_TO_BRANCH, 0);
    if (!block || block->shape.exit.flow != FLOW_BREAK ||
        (size && (address + size) % follower->core->page_size == 0))
        return NULL;
    uint16_t missing = (uint16_t)(block->shape.size - size);
    return missing == (block->shape.exit.size == 2 ? 2 : 8) ? block : NULL;
}

static struct block *next_block(struct follower *follower, uint32_t address, uint32_t size)
{
    struct functions *functions = &follower->recorder.functions;
    if (functions->changed) {
        functions->changed = false;
        blocks_drop(&follower->blocks, functions->changed_first, functions->changed_last);
    }
    struct block *block =
        size ? blocks_get(&follower->blocks, address, size, follower->at.guards) : NULL;
    struct block *longer =
        follower->core == &core_rv32 && (!block || block->shape.exit.flow == FLOW_NEXT)
            ? ending_illegally(follower, address, size)
            : NULL;
    return longer ? longer : block;
}

/* Unicorn ignores a write to PC in an IT block, so one that runs on from this block counts too. */
static bool leads_to_stop(const struct follower *follower, const struct block *block)
{
    return block_holds(block, follower->stop_address) ||
           (block->shape.guards_left &&
            follower->stop_address - block->end < follower->core->page_size);
}

/* Sets the exit in mid-run, and has Unicorn translate the block again and begin it afresh. */
static void near_stop(struct follower *follower, uint32_t address)
{
    follower->is_near_stop = true;
    follower->recorder.failed |= !stop_exit_set(&follower->stop_exit, follower->uc,
                                                follower->stop_address, follower->until, NULL);
    translations_drop(follower->uc, NULL, address,
                      follower->stop_address + 1); /* all of it is code */
    uint64_t pc = address | follower->core->pc_flag;
    uc_reg_write(follower->uc, follower->core->pc, &pc);
}

/* Gives the block that began, or NULL. */
static struct block *enter(struct follower *follower, uint32_t address, uint32_t size)
{
    if (follower->owes_stop) {
        stop(follower);
        return NULL;
    }
    if (has_run_out(follower) && address != follower->stop_address) {
        run_out(follower);
        return NULL;
    }
    struct block *block = next_block(follower, address, size);
    if (!block)
        return NULL;
    if (block_holds(block, follower->stop_address) && !follower->runs) {
        follower_reach_stop(follower);
        stop(follower);
        return NULL;
    }
    if (follower->runs && !follower->stop_exit.exits && follower->stop_address != NO_ADDRESS &&
        leads_to_stop(follower, block)) {
        near_stop(follower, address);
        return NULL;
    }
    if (follower->at.rest_counted && block->count == 1 && block->shape.exit.flow == FLOW_BREAK)
        return NULL;
    follower_begin_block(follower, block);
    return block;
}

static bool is_replay(struct follower *follower, uint32_t address)
{
    bool replays = address == follower->replay;
    follower->replay = NO_ADDRESS;
    return replays;
}

static void note_bare_start(struct follower *follower, uint32_t address)
{
    if (follower->runs || follower->by_instruction || follower->bare)
        return;
    follower->bare = true;
    follower->bare_since = follower->recorder.now;
    record_doubt(&follower->recorder, PROFILE_DOUBT_BARE_START, address, 0);
}

void follower_step(struct follower *follower, uint32_t address, uint32_t size)
{
    struct block *last = follower->at.block;
    if (follower->recorder.failed) {
        if (follower->budget.deadline != NO_DEADLINE && follower->recorder.uncounted++ % 2)
            run_out(follower);
        return;
    }
    if (follower_has_left(follower, address) || is_replay(follower, address))
        return;
    if (follower->recorder.wall_time)
        follower_take_wall_time(follower, false);
    note_bare_start(follower, address);
    follower->nested_end = NO_ADDRESS;
    follower->ran_out &= follower->runs > 0; /* a bare host has started again */

    follower->owes_stop = false;
    bool ordinary = follower_arrive(follower, address, false);
    if (follower->recorder.ended && follower->end_address == NO_ADDRESS)
        follower->end_address = address;
    struct block *next = follower->at.rest == address ? enter(follower, address, size) : NULL;
    if (next && !next->guards && *blocks_slot(&follower->blocks, address) != next)
        blocks_favour(&follower->blocks, next);
    if (next && ordinary && last != &follower->blocks.none)
        follower_learn_edge(follower, last, next);
    if (follower->blocks.dropped && follower->runs <= 1) /* a nested run keeps its caller's block */
        blocks_recycle(&follower->blocks);
    follower_set_limit(follower);
}
