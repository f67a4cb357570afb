/* Narrows a profile before any report or diff reads it. */
#ifndef EMUPROF_EDIT_FILTER_H
#define EMUPROF_EDIT_FILTER_H

#include "base/error.h"
#include "base/suggest.h"
#include "profile/profile.h"

enum filter_action {
    FILTER_FOCUS,  /* keep only what ran in or below a match */
    FILTER_HIDE,   /* a match's cost, and its callees, go to its caller */
    FILTER_EXCLUDE /* leave out what ran in or below a match */
};

/* `pattern` is an extended regular expression on function names, or "file:RE" or "context:RE". */
struct filter {
    enum filter_action action;
    const char *pattern;
    /* Set by filter_apply and never cleared, so that they hold over several profiles. */
    bool matched;
    struct suggestion suggestion;
};

/* Changes the profile in place, and names the filters in it. On failure, only free it. */
bool filter_apply(struct profile *profile, struct filter *filters, size_t count,
                  struct error *error);

/* Refuses a filter that has matched nothing. */
bool filter_check_matched(const struct filter *filters, size_t count, struct error *error);

#endif
