/* The parts of the page's data that lead from a function to its source. */
#ifndef EMUPROF_PAGE_CODE_H
#define EMUPROF_PAGE_CODE_H

#include "page/pack.h"
#include "profile/profile.h"

/* Adds the files, locations, sites and trees of inlined code to `data`, as with_member would. */
json_t *html_add_code(struct html_pack *pack, json_t *data, const struct profile *profile);

#endif
