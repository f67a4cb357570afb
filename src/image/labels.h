/* A labels file: names for code that has no symbols. */
#ifndef EMUPROF_IMAGE_LABELS_H
#define EMUPROF_IMAGE_LABELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct label {
    uint32_t address; /* without the Thumb bit */
    char *name;
};

/* Sorted by address, with one name for each. */
struct labels {
    struct label *items;
    size_t count;
};

bool labels_read(struct labels *labels, const char *path, struct error *error);
void labels_free(struct labels *labels);

#endif
