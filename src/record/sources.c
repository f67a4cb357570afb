#include "record/sources.h"

bool sources_resolve(struct profile *profile, struct image *const *images)
{
    (void)images;
    for (size_t i = 0; i < profile->function_count; i++)
        profile->functions[i].file = PROFILE_NONE;
    for (size_t i = 0; i < profile->site_count; i++)
        profile->sites[i].location = PROFILE_NONE;
    return true;
}
