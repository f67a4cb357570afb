/* Small ELF files made in memory, for cases that no linker would write on request. */
#ifndef EMUPROF_TESTS_IMAGE_TINY_ELF_H
#define EMUPROF_TESTS_IMAGE_TINY_ELF_H

#include <gelf.h>

#include "image/image.h"

struct tiny_symbol {
    const char *name;
    uint32_t address; /* a function gets its Thumb bit */
    uint32_t size;
    unsigned type;
    unsigned binding;
};

/* One section of code, in one segment. */
struct tiny_elf {
    uint32_t address;
    const void *code; /* NULL for zeros */
    uint32_t size;
    uint32_t entry;
    const struct tiny_symbol *symbols;
    size_t symbol_count;
};

/* The file, from malloc; it begins with its header. */
Elf32_Ehdr *tiny_elf_make(const struct tiny_elf *tiny, size_t *size);

/* Both must succeed. */
struct image *tiny_elf_open(const struct tiny_elf *tiny);
struct image *must_open(const char *path, int64_t offset);

/* A symbol's address without the Thumb bit, by a reader that shares no code with the image. */
uint32_t linked_address(const char *path, const char *name);

#endif
