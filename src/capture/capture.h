/* The profiler's hold on one engine: which hooks it has there, and the runs that it wraps. */
#ifndef EMUPROF_CAPTURE_CAPTURE_H
#define EMUPROF_CAPTURE_CAPTURE_H

#include "capture/fast_stores.h"
#include "capture/follower.h"
#include "capture/sampler.h"

enum capture_kind {
    CAPTURE_AS_HOST_RUNS, /* the code hook, until the first wrapped run */
    CAPTURE_CODE,
    CAPTURE_BLOCK,
    CAPTURE_CHECK
};

/* What the block capture had counted when its last block began. */
struct checkpoint {
    bool pending;
    uint32_t address;
    uint32_t previous_address;
    uint64_t difference; /* already reported */
    bool chains_differ;
};

struct capture {
    uc_engine *uc; /* NULL once detached */
    enum capture_kind kind;
    bool fed; /* the host's block hook stands for ours */

    /* The first makes the profile. A second is the block capture that it is checked against. */
    struct follower *followers[2];
    size_t follower_count;
    struct checkpoint checkpoint;

    uc_hook hooks[3];
    size_t hook_count;
    struct sampler sampler;
    struct fast_stores *fast_stores; /* or NULL; a host can have them with profiling off too */
};

/* Makes the followers. The caller sets them up and then attaches. False without memory. */
bool capture_init(struct capture *capture, const struct core *core, const struct firmware *firmware,
                  size_t most_nodes);
bool capture_attach(struct capture *capture, struct error *error);
void capture_detach(struct capture *capture);
void capture_free(struct capture *capture);

uc_err capture_run(struct capture *capture, uint64_t begin, uint64_t until, uint64_t timeout,
                   size_t count);
void capture_feed(struct capture *capture, uint64_t address, uint32_t size);

/* Brings the first follower's recorder up to date, to be finished. */
void capture_catch_up(struct capture *capture);

/* ---- check.c ---- */

void check_on_block(uc_engine *uc, uint64_t address, uint32_t size, void *user);
void check_on_code(uc_engine *uc, uint64_t address, uint32_t size, void *user);

/* Only the first follower stops a run. The second takes back the block that it had begun. */
void check_after_run(struct capture *capture);

/* Both followers are at rest. */
void check_at_rest(struct capture *capture);

#endif
