/* Safe access to an image's DWARF. Only src/image includes this, and only with libdw. */
#ifndef EMUPROF_IMAGE_DEBUG_H
#define EMUPROF_IMAGE_DEBUG_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "image/cursor.h"
#include "image/internal.h"

/* If memory runs out inside libdw, the job is left by longjmp. So it keeps all that it allocates in
 * `context`, for its caller to free. */
typedef bool debug_job(Dwarf *dwarf, void *context);

/*
 * Gives the job's result; true if there is no debug information, and false without memory. It also
 * sets the image's debug_problem.
 */
bool debug_run(struct image *image, debug_job *job, void *context);

/* The bytes of a section such as "debug_line", which libdw has decompressed by now; or none. */
struct cursor debug_section(const struct image *image, const char *name);

/* Steps to the next unit that can hold code or variables. `unit` starts zeroed. */
bool debug_next_unit(Dwarf *dwarf, Dwarf_Die *unit);

/* The unit with the entries: the one given, or its other half in a .dwo file. */
Dwarf_Die debug_full_unit(Dwarf_Die *unit);

/* These look through declarations and abstract origins. They give NULL or 0 for what is absent. */
const char *debug_string(Dwarf_Die *entry, unsigned attribute);
const char *debug_linkage_name(Dwarf_Die *entry);
uint32_t debug_number(Dwarf_Die *entry, unsigned attribute);

enum {
    DEBUG_DEEPEST = 512 /* entries nested deeper are passed over */
};

/* A depth-first walk, in which path[depth] is the current entry and path[0] the unit. */
struct debug_walk {
    Dwarf_Die path[DEBUG_DEEPEST];
    size_t depth;
};

void debug_walk_begin(struct debug_walk *walk, const Dwarf_Die *unit);

/* Moves on, into the current entry's children if `descend`. Gives NULL at the end. */
Dwarf_Die *debug_walk_next(struct debug_walk *walk, bool descend);

#endif
