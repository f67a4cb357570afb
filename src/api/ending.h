/* What opening a handle needs of the files that judge how a run ended. */
#ifndef EMUPROF_API_ENDING_H
#define EMUPROF_API_ENDING_H

#include "api/settings.h"

/* Refuses a failure pattern that is no regular expression. */
bool ending_check_settings(const struct settings *settings, struct error *error);

#endif
