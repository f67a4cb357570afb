/* The parts of a profile's page that have files of their own. Each adds members to its data. */
#ifndef EMUPROF_PAGE_PARTS_H
#define EMUPROF_PAGE_PARTS_H

#include "file/schema.h"
#include "page/pack.h"
#include "query/totals.h"

/* code.c: what leads from a function to its source. */
void page_add_code(struct pack *pack, const struct profile *profile);

/* time.c: what lies along a core's axis. `labels` are the functions' short names. */
void page_add_cores(struct pack *pack, const struct profile *profile, const struct totals *totals);
void page_add_frames(struct pack *pack, const struct profile *profile, char *const *labels);

#endif
