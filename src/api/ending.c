/* Why a run ended, and where. */
#include <stdlib.h>
#include <string.h>

#include "api/handle.h"
#include "base/text.h"

emuprof_stop emuprof_stopped(const emuprof *prof)
{
    if (prof->capture.follower_count && handle_follower(prof)->recorder.ended)
        return EMUPROF_STOP_ADDRESS;
    return prof->stop;
}

emuprof_stop emuprof_end_chunk(emuprof *prof)
{
    const struct idle_stop *rule = &prof->settings.idle_stop;
    if (prof->capture.uc && prof->settings.mode == EMUPROF_MODE_FULL && rule->need) {
        const struct follower *follower = handle_follower(prof);
        uint64_t ran = follower_count(follower) + follower->recorder.uncounted;
        bool quiet = prof->chunks++ >= rule->arm && ran - prof->chunk_start < rule->instructions;
        prof->quiet_chunks = quiet ? prof->quiet_chunks + 1 : 0;
        prof->chunk_start = ran;
        if (prof->quiet_chunks >= rule->need && !prof->stop)
            prof->stop = EMUPROF_STOP_IDLE;
    }
    return emuprof_stopped(prof);
}

void emuprof_set_stop(emuprof *prof, emuprof_stop reason, const char *detail)
{
    free(prof->stop_detail);
    prof->stop = reason <= EMUPROF_STOP_INTERRUPTED ? reason : EMUPROF_STOP_NONE;
    prof->stop_detail = detail ? strdup(detail) : NULL;
    prof->failed |= detail && !prof->stop_detail;
}

/* A fault on any core matters more than another's orderly end. */
const emuprof *ending_core(const emuprof *first, size_t *index)
{
    const emuprof *chosen = first;
    size_t count = 0;
    *index = 0;
    for (const emuprof *core = first; core; core = core->next, count++) {
        emuprof_stop reason = emuprof_stopped(core);
        emuprof_stop best = emuprof_stopped(chosen);
        if ((reason && !best) || (reason >= EMUPROF_STOP_FAILED && best < EMUPROF_STOP_FAILED)) {
            chosen = core;
            *index = count;
        }
    }
    return chosen;
}

bool ending_describe(const emuprof *prof, struct profile *profile)
{
    const struct follower *follower = handle_follower(prof);
    profile->stop.reason = (enum profile_stop_reason)emuprof_stopped(prof);
    profile->stop.address = follower->at.rest;
    if (follower->recorder.ended) {
        if (follower->end_address != NO_ADDRESS)
            profile->stop.address = follower->end_address;
        return true;
    }
    return !prof->stop_detail || (profile->stop.detail = text_to_utf8(prof->stop_detail));
}
