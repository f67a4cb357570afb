/* From recorders to a finished profile. They can go on recording afterwards. */
#ifndef EMUPROF_RECORD_FINISH_H
#define EMUPROF_RECORD_FINISH_H

#include "record/recorder.h"

struct recorded_core {
    struct recorder *recorder;
    const char *name;
    const struct isa *isa;
};

/*
 * Fills a zeroed profile but for what only the host knows: the stop's reason and address, notes,
 * the window and the markers' names. The stop's chain is that of core `stopped`. Gives false
 * without memory; the caller frees the profile either way.
 */
bool recorders_finish(const struct recorded_core *cores, size_t count, size_t stopped,
                      struct profile *profile);

#endif
