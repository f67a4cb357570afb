/* Where the capture could not know what ran. */
#include "record/recorder.h"

void doubt_add(struct profile_doubt *sum, const struct profile_doubt *doubt)
{
    if (!sum->events && doubt->events)
        sum->first_address = doubt->first_address;
    sum->events += doubt->events;
    sum->bound += doubt->bound;
}

void record_doubt(struct recorder *recorder, enum profile_doubt_kind kind, uint32_t address,
                  uint64_t bound)
{
    if (recorder->counting && !recorder->wall.is_on)
        doubt_add(&recorder->doubts[kind], &(struct profile_doubt){1, bound, address});
}
