/* Strings that came from outside. Those returned are from malloc, or NULL without memory. */
#ifndef EMUPROF_BASE_TEXT_H
#define EMUPROF_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The length of the UTF-8 character that the string starts with, or 0 if it is not valid. */
size_t text_character(const char *text, uint32_t *code_point);

/* A copy in which each byte that is not UTF-8 is spelt \xNN, so different names stay different. */
char *text_to_utf8(const char *bytes);

/* Prints with control characters and stray bytes spelt \xNN, so that a terminal obeys none. */
void text_print_safely(const char *text, FILE *out);

/* The part of a path after its last separator, of either kind. */
const char *text_base_name(const char *path);

/* Reads a whole string as a decimal or 0x hex number with no sign. */
bool text_to_number(const char *text, uint64_t *number);

#endif
