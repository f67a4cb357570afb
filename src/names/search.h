/* Finds the one function that a user means, among those offered. */
#ifndef EMUPROF_NAMES_SEARCH_H
#define EMUPROF_NAMES_SEARCH_H

#include <stdint.h>

#include "base/suggest.h"

#define NAME_INLINED UINT32_MAX /* as an address: the function has none */

struct name_candidate {
    const char *name;   /* demangled */
    const char *symbol; /* or NULL */
    const char *file;   /* or NULL */
    const char *image;
    uint32_t address;
    uint32_t id; /* the caller's; candidates with the same one are the same function */
};

struct name_search {
    const char *text;
    const char *name; /* the part of the text after any FILE: */
    size_t file_length;
    int closeness; /* of the matches so far */
    size_t matches;
    uint32_t id;
    char list[700];
    size_t listed;
    struct suggestion suggestion;
};

/*
 * The text is NAME or FILE:NAME, where FILE is the end of a source path or an image's name. NAME
 * may leave out parameters, template arguments, outer scopes and a compiler's suffix, and the
 * closest matches hide the others.
 */
void name_search_begin(struct name_search *search, const char *text);
void name_search_offer(struct name_search *search, const struct name_candidate *candidate);

/* With no match, the error says "no function 'TEXT' `where`", such as "in app.elf". */
bool name_search_end(const struct name_search *search, const char *where, uint32_t *id,
                     struct error *error);

#endif
