/* The parts of the page's data that lie along a core's axis. Results are as in html_pack.h. */
#ifndef EMUPROF_PAGE_TIME_H
#define EMUPROF_PAGE_TIME_H

#include "page/pack.h"
#include "query/totals.h"

json_t *html_cores(struct html_pack *pack, const struct profile *profile,
                   const struct totals *totals);

/* JSON's null if no frame ended. `labels` are the functions' short names. */
json_t *html_frames(struct html_pack *pack, const struct profile *profile, char *const *labels);

#endif
