/* "Did you mean": the known name that is nearest to a mistyped one. */
#ifndef EMUPROF_BASE_SUGGEST_H
#define EMUPROF_BASE_SUGGEST_H

#include <stddef.h>

#include "base/error.h"

enum {
    SUGGEST_LONGEST = 255 /* longer names are never suggested */
};

/* Zero it and set `typed`. */
struct suggestion {
    const char *typed;
    char best[SUGGEST_LONGEST + 1]; /* empty while nothing is near enough */
    size_t distance;
};

/* Offers a name. Of two that are equally near, the first stays. */
void suggest_consider(struct suggestion *suggestion, const char *name);

/* Adds "; did you mean 'NAME'?" to the message if a name was near enough. Gives false. */
bool suggest_in_error(const struct suggestion *suggestion, struct error *error);

#endif
