/* One function's source or instructions, with counts. */
#ifndef EMUPROF_ANNOTATE_ANNOTATE_H
#define EMUPROF_ANNOTATE_ANNOTATE_H

#include "base/error.h"
#include "profile/profile.h"

struct annotation {
    struct profile *profile; /* source text is read into it as needed */
    const char *const *remaps;
    size_t remap_count;
    uint32_t context; /* the lines shown around those that ran */
    bool disassemble;

    uint32_t function; /* PROFILE_NONE for one that ran only where it was inlined */
    const char *name;
};

/* Sets `function` and `name` from an address, or a name as in name_search.h. */
bool annotate_choose(struct annotation *annotation, const char *text, const char *path,
                     struct error *error);

/* An output_writer for a struct annotation. */
bool annotate_write(const void *subject, FILE *out, struct error *error);

#endif
