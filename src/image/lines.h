/* From addresses to source lines and inline chains, through debug information. */
#ifndef EMUPROF_IMAGE_LINES_H
#define EMUPROF_IMAGE_LINES_H

#include "image/image.h"
#include "image/source_map.h"

struct line_query {
    uint32_t address; /* as linked: see image_link_address */
    bool wants_location;
    bool wants_definition;

    /* The answers, which stay as they are where the image has none. */
    uint32_t location;
    uint32_t file; /* where the function that holds the address is defined */
    uint32_t line;
};

/*
 * Answers queries that are sorted by address, with indices into `map`. Only the units that hold
 * one are read. Gives false without memory.
 */
bool lines_resolve(struct image *image, struct line_query *queries, size_t count,
                   struct source_map *map);

/* After lines_resolve: why debug information that the image has could not be read, or NULL. */
const char *lines_problem(const struct image *image);

#endif
