/* Profiles in which every address of a firmware's functions ran, for checking their sources. */
#ifndef EMUPROF_TESTS_LINES_EVERY_ADDRESS_H
#define EMUPROF_TESTS_LINES_EVERY_ADDRESS_H

#include "profile/profile.h"

/* A site for each halfword, sorted by address, passed through sources_resolve. */
void every_address(struct profile *profile, const char *path, int64_t offset);

/* "b.h:3 inner < b.h:9 outer < a.c:20", with whole paths, from malloc; or "" with no location. */
char *chain_text(const struct profile *profile, uint32_t location);

/*
 * The same for each of the profile's sites, from LLVM's addr2line. GNU's misreads the file numbers
 * of DWARF 5, and both take discarded code at address 0 for live code.
 */
char **chains_by_addr2line(const char *path, const struct profile *profile);

const struct profile_function *function_named(const struct profile *profile, const char *name);

/* The number of the first line that holds the word, in one of the firmware sources. */
unsigned line_marked(const char *file, const char *word);

#endif
