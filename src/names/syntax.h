/* The pieces of a demangled C++ or Rust name that more than one reader of names must recognise. */
#ifndef EMUPROF_NAMES_SYNTAX_H
#define EMUPROF_NAMES_SYNTAX_H

#include <stddef.h>

/*
 * The length of "operator<<" or "operator new" if one begins at `at` in the name, and otherwise 0.
 * Its brackets and spaces are part of it, and mean nothing else.
 */
size_t name_operator_length(const char *name, const char *at);

/* The length of "::h" and 16 hex digits, which Rust adds to a name, if they are here; or 0. */
size_t name_rust_hash_length(const char *at);

#endif
