/* What the parts of an annotation share while it is printed. */
#ifndef EMUPROF_ANNOTATE_LISTING_H
#define EMUPROF_ANNOTATE_LISTING_H

#include "annotate/annotate.h"

struct listing_file {
    bool is_read;
    const char **lines; /* where each begins; lines[0] is line 1 */
    uint32_t line_count;
};

struct listing {
    const struct annotation *annotation;
    const struct profile *profile;
    FILE *out;
    bool *in_subject; /* by location: it lies in an inlined copy of the function */
    uint64_t whole;   /* the instructions listed, of which shares are given */
    int count_width;
    struct listing_file *files; /* parallels profile->files */
    bool out_of_memory;
};

/* Whether the site is one of those listed. */
bool listing_has(const struct listing *listing, const struct profile_site *site);

/* Reads the file on first use. It has no lines if it cannot be read. */
const struct listing_file *listing_file(struct listing *listing, uint32_t file);

/* Prints a line of source, safely and with tabs expanded, if the file has it. */
void listing_print_line(struct listing *listing, uint32_t file, uint32_t line, bool with_indent);

/* Prints the first two columns, which are blank for a count of 0. */
void listing_print_count(const struct listing *listing, uint64_t count);
void listing_print_heading(const struct listing *listing);

/* The two views. */
void annotate_source(struct listing *listing);
void annotate_instructions(struct listing *listing);

#endif
