/* Whether firmware that was stopped with nothing left to do has in truth failed. */
#ifndef EMUPROF_ENDING_VERDICT_H
#define EMUPROF_ENDING_VERDICT_H

#include <emuprof.h>

#include "ending/standing.h"

struct verdict {
    emuprof_stop reason; /* NONE if the host's reason stands */
    char *detail;        /* from malloc */
};

/*
 * `reason` is the host's: IDLE, BUDGET or BREAKPOINT. `awaited` is what could wake the firmware and
 * never will, or NULL. Gives false without memory.
 */
bool verdict_find(struct verdict *verdict, const struct stopped_core *core, emuprof_stop reason,
                  const char *awaited);

#endif
