/* Names a saved profile's unnamed code from a labels file. */
#ifndef EMUPROF_EDIT_RELABEL_H
#define EMUPROF_EDIT_RELABEL_H

#include "base/error.h"
#include "profile/profile.h"

/*
 * Only ADDRESS functions change. The call paths are fixed by now, so one whose instructions lie
 * under several labels, as after a tail call, is named for them all: "main + loop".
 */
bool relabel_profile(struct profile *profile, const char *labels_path, struct error *error);

#endif
