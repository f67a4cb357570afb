#include "capture/loops.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "capture/follower.h"
#include "record/kernels.h"

enum {
    LONGEST_PASS = 4096, /* in instructions */
    LONGEST_FIRST_PASS = 256,
    PATIENCE = 4096,
    MOST_CHANGES = 64 /* passes in a row that change a watched place, before a way is given up */
};

#define WAY_WORKS (MAP_ABSENT - 1)

/* A way round a loop that may be a wait. */
struct wait {
    bool needs_calm;
    bool is_watched;
    bool is_only_way;
    bool is_proven;
    uint32_t changes;
    struct wait_shares shares;
};

struct loop *loops_find(struct loops *loops, uint32_t address, uint32_t target)
{
    uint32_t index = map_get(&loops->by_jump, map_pair(address, target));
    if (index != MAP_ABSENT)
        return loops->items[index];
    struct loop *loop = calloc(1, sizeof *loop);
    if (!loop || !ARRAY_RESERVE(loops->items, loops->capacity, loops->count + 1) ||
        !map_put(&loops->by_jump, map_pair(address, target), (uint32_t)loops->count)) {
        free(loop);
        return NULL;
    }
    loop->address = address;
    loop->patience = PATIENCE;
    return loops->items[loops->count++] = loop;
}

void loops_free(struct loops *loops)
{
    for (size_t i = 0; i < loops->count; i++)
        free(loops->items[i]);
    for (size_t i = 0; i < loops->wait_count; i++)
        free(loops->waits[i]);
    free(loops->items);
    free(loops->waits);
    free(loops->trace.steps);
    map_free(&loops->by_jump);
    map_free(&loops->by_way);
}

static uint64_t key_of(const struct loop *loop)
{
    return map_scatter(loop->way) ^ loop->address;
}

/* ---- The core, between two passes ---- */

static bool is_plain_memory(const struct follower *follower, uint32_t address, unsigned bytes)
{
    const struct firmware *firmware = follower->recorder.functions.firmware;
    if (address >= follower->at.sp && address + bytes <= follower->recorder.context->stack_top)
        return true;
    if (follower->core->is_device && follower->core->is_device(address))
        return false;
    for (size_t i = 0; i < firmware->image_count; i++) {
        const struct image_contents *image = image_contents(firmware->images[i]);
        for (size_t j = 0; j < image->segment_count; j++) {
            const struct image_segment *segment = &image->segments[j];
            if ((uint64_t)(address - segment->run_address) + bytes <= segment->memory_size)
                return true;
        }
    }
    return false;
}

static uint32_t read_bytes(const struct follower *follower, uint32_t address, unsigned bytes)
{
    uint8_t word[8] = {0};
    uc_mem_read(follower->uc, address, word, bytes);
    return little_word(word) ^ little_word(word + 4);
}

static enum memory_kind read_memory(void *user, uint32_t address, unsigned bytes, uint32_t *value)
{
    const struct follower *follower = user;
    if (!is_plain_memory(follower, address, bytes))
        return MEMORY_OTHER;
    *value = read_bytes(follower, address, bytes);
    return MEMORY_PLAIN;
}

/* A host may have taken an exception since, which leaves all but SP and the link as they were. */
static uint32_t read_register(const struct follower *follower, unsigned number)
{
    const struct core *core = follower->core;
    return number == core->isa->stack_pointer
               ? follower->at.sp
               : core_read(follower->uc, core->numbered_register(number));
}

static struct pass_core describe_core(struct follower *follower)
{
    const struct recorder *recorder = &follower->recorder;
    const struct firmware *firmware = recorder->functions.firmware;
    const struct function *function = &recorder->functions.items[recorder->top->function];
    struct pass_core core = {
        .isa = follower->core->isa,
        .stack_top = recorder->context->stack_top,
        .read = read_memory,
        .user = follower,
        .may_tally = function->symbol &&
                     kernel_is_idle_task(firmware->images[function->image], function->symbol)};
    for (unsigned number = 0; number < ISA_REGISTERS; number++) {
        if (follower->core->numbered_register(number)) {
            core.readable |= isa_set_of(number);
            core.registers[number] = read_register(follower, number);
        }
    }
    return core;
}

static uint64_t digest_watches(const struct follower *follower, const struct loop *loop)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < loop->watch_count; i++) {
        const struct pass_watch *watch = &loop->watches[i];
        uint32_t address = watch->where + (watch->kind == WATCH_STACK ? follower->at.sp : 0);
        digest = map_scatter(digest + 1) + (watch->kind == WATCH_REGISTER
                                                ? read_register(follower, watch->where)
                                                : read_bytes(follower, address, watch->bytes));
    }
    return digest;
}

/* ---- Tracing ---- */

static void end_trace(struct loops *loops)
{
    struct loop *loop = loops->trace.loop;
    if (loop)
        loop->needs_care = loop->waits;
    loops->trace.loop = NULL;
}

static void begin_trace(struct follower *follower, struct loop *loop, uint32_t longest)
{
    struct trace *trace = &follower->loops.trace;
    struct recorder *recorder = &follower->recorder;
    end_trace(&follower->loops); /* an outer loop's, or a preempted one's: it gets another turn */
    if (!trace->steps && !(trace->steps = array_new(LONGEST_PASS, sizeof *trace->steps))) {
        recorder->failed = true;
        return;
    }
    trace->loop = loop;
    trace->context = recorder->context;
    trace->depth = (uint32_t)(recorder->top - recorder->context->activations);
    trace->longest = longest;
    trace->step_count = trace->shares.count = 0;
    loop->repeats_to_trace += 1 + loop->repeats_to_trace / 4;
    loop->needs_care = true;
    follower_leave_quick_paths(follower);
}

void loops_trace_block(struct follower *follower, const struct block *block)
{
    struct trace *trace = &follower->loops.trace;
    const struct recorder *recorder = &follower->recorder;
    const struct activation *own = &recorder->context->activations[trace->depth];
    if (recorder->top < own || own->entered >= trace->loop->clock ||
        trace->step_count + block->count > trace->longest ||
        !wait_shares_add(&trace->shares, own, recorder->top, block->count)) {
        end_trace(&follower->loops);
        return;
    }
    struct code code = block_code(&follower->blocks, block);
    for (uint32_t offset = 0; offset < code.size; offset += code_decode(&code, offset).size) {
        struct pass_step *step = &trace->steps[trace->step_count++];
        step->address = code.address + offset;
        step->depth = (uint8_t)(recorder->top - own);
        memcpy(step->code, code.bytes + offset, sizeof step->code);
    }
}

/* Gives false if the loop has no room for them. */
static bool add_watches(struct loop *loop, const struct pass_verdict *verdict)
{
    for (size_t i = 0; i < verdict->watch_count; i++) {
        size_t same = 0;
        while (same < loop->watch_count &&
               memcmp(&loop->watches[same], &verdict->watches[i], sizeof *loop->watches) != 0)
            same++;
        if (same == ARRAY_LENGTH(loop->watches))
            return false;
        loop->watches[same] = verdict->watches[i];
        loop->watch_count += same == loop->watch_count;
    }
    return true;
}

/* Gives false without memory. */
static bool judge_trace(struct follower *follower, struct loop *loop)
{
    struct loops *loops = &follower->loops;
    struct pass_core core = describe_core(follower);
    struct pass_verdict verdict = pass_judge(&core, loops->trace.steps, loops->trace.step_count);
    loop->counts = verdict.kind == PASS_COUNTS && !loop->waits;
    loop->is_bounded |= verdict.is_bounded;
    if (verdict.kind < PASS_WAITS || !add_watches(loop, &verdict))
        return map_put(&loops->by_way, key_of(loop), WAY_WORKS);

    struct wait *wait = malloc(sizeof *wait);
    if (!wait || !ARRAY_RESERVE(loops->waits, loops->wait_capacity, loops->wait_count + 1)) {
        free(wait);
        return false;
    }
    *wait = (struct wait){.needs_calm = verdict.kind == PASS_MAY_WAIT,
                          .is_watched = verdict.watch_count,
                          .is_only_way = verdict.is_only_way,
                          .shares = loops->trace.shares};
    loops->waits[loops->wait_count] = loop->wait = wait;
    loop->waits++;
    return map_put(&loops->by_way, key_of(loop), (uint32_t)loops->wait_count++);
}

/* ---- Passes ---- */

static struct wait *find_wait(const struct loops *loops, const struct loop *loop)
{
    uint32_t index = loop->waits ? map_get(&loops->by_way, key_of(loop)) : MAP_ABSENT;
    return index < WAY_WORKS ? loops->waits[index] : NULL;
}

/* Watching is dear, and a loop that keeps changing things is not going to turn into a wait. */
static void note_change(struct follower *follower, struct loop *loop)
{
    loop->credited = loop->repeats + 1;
    loop->calm = 0;
    if (++loop->wait->changes < MOST_CHANGES || loop->wait->is_proven)
        return;
    follower->recorder.failed |= !map_put(&follower->loops.by_way, key_of(loop), WAY_WORKS);
    loop->counts = loop->wait->is_only_way;
    loop->wait = NULL;
    if (!--loop->waits)
        loop->watch_count = 0;
    loop->needs_care = loop->waits;
}

/* One pass proves nothing: it may be the way that a rare event takes. */
static void credit(struct recorder *recorder, struct loop *loop, uint64_t began)
{
    struct wait *wait = loop->wait;
    wait->changes = 0;
    wait->is_proven |= wait->needs_calm ? loop->calm >= 2 : loop->repeats >= 1;
    if (!wait->is_proven)
        return;
    bool owes_all = !loop->credited;
    loop->credited = loop->repeats + 1;
    if (!(owes_all && record_wait(recorder, &wait->shares, loop->credited, loop->since)))
        record_wait(recorder, &wait->shares, 1, began);
}

void loop_judge_pass(struct follower *follower, struct loop *loop, uint64_t way, uint64_t began)
{
    struct loops *loops = &follower->loops;
    struct recorder *recorder = &follower->recorder;
    uint32_t length = (uint32_t)(way >> 32);
    if (!loop->repeats || !loop->waits) {
        loop->wait = find_wait(loops, loop);
        loop->calm = loop->credited = 0;
    }
    loop->calm = recorder->now - began == length ? loop->calm + 1 : 0;

    bool is_new = false;
    if (loops->trace.loop == loop) {
        is_new = loops_are_tracing(loops, recorder) && way && length == loops->trace.step_count &&
                 map_get(&loops->by_way, key_of(loop)) == MAP_ABSENT;
        recorder->failed |= is_new && !judge_trace(follower, loop);
        end_trace(loops);
    }

    /* It counts towards its own end, or it is no loop but a jump back from code out of line. */
    if (!loop->patience) {
        loop->counts |= !loop->needs_care && (loop->is_bounded || !loop->has_passed);
        loop->patience = PATIENCE;
    }

    uint64_t watched = loop->watched;
    if (loop->watch_count)
        loop->watched = digest_watches(follower, loop);
    if (loop->wait && loop->wait->is_watched && (is_new || watched != loop->watched))
        note_change(follower, loop);
    else if (loop->wait)
        credit(recorder, loop, began);
    else if (loop->repeats == loop->repeats_to_trace && !loop->counts && length <= LONGEST_PASS &&
             map_get(&loops->by_way, key_of(loop)) == MAP_ABSENT)
        begin_trace(follower, loop, way ? length : LONGEST_FIRST_PASS);
}
