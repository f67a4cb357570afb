/* One of the profiles in a speedscope file, in whichever of its two forms is smaller. */
#ifndef EMUPROF_SPEEDSCOPE_TRACK_H
#define EMUPROF_SPEEDSCOPE_TRACK_H

#include "base/json_writer.h"
#include "query/totals.h"

/*
 * The file's frames are the functions, then the contexts, then one that stands for calls too deep
 * to show. A span whose node is PROFILE_NONE is a gap.
 */
struct track {
    const struct profile *profile;
    const struct totals *totals;
    const char *name;
    const struct profile_span *spans;
    size_t span_count;
    uint32_t first_node; /* the spans' nodes, and all above them, are in this range */
    uint32_t end_node;
    bool shows_context; /* as the outermost frame */
};

/* Gives false without memory. */
bool track_print(const struct track *track, struct json_writer *json);

#endif
