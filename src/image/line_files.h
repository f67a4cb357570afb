/*
 * The table of files in a line program's header. libdw gives it only after decoding and sorting
 * the whole program, which takes longer than all else that a profile needs of DWARF.
 */
#ifndef EMUPROF_IMAGE_LINE_FILES_H
#define EMUPROF_IMAGE_LINE_FILES_H

#include "image/line_program.h"

/* The sections in which DWARF 5 keeps the names. */
struct line_strings {
    struct cursor line_strings;
    struct cursor strings;
};

struct line_file {
    const char *folder; /* may be NULL */
    const char *name;
};

bool line_files_find(const struct line_program *program, const struct line_strings *strings,
                     uint32_t number, struct line_file *file);

#endif
