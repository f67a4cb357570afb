/* Why a recorded frame was slow, in sentences. */
#ifndef EMUPROF_WORDS_SLOW_FRAME_H
#define EMUPROF_WORDS_SLOW_FRAME_H

#include "base/sentences.h"
#include "profile/profile.h"

/* What culprits_find gives, and any extra idle or sleep. `names` is from names_new. */
bool culprits_explain(struct sentences *sentences, const struct profile *profile,
                      const struct profile_flight *flight, char *const *names);

#endif
