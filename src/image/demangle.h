/* Linker names as their authors wrote them. */
#ifndef EMUPROF_IMAGE_DEMANGLE_H
#define EMUPROF_IMAGE_DEMANGLE_H

/*
 * A C++ or Rust name in source form, or else a copy of the symbol. It is valid UTF-8, from malloc,
 * and NULL only without memory.
 */
char *demangle(const char *symbol);

#endif
