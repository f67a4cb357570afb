#ifndef EMUPROF_FORMATS_MARKDOWN_H
#define EMUPROF_FORMATS_MARKDOWN_H

#include "document/document.h"

/* The emoji that stands for a good, bad or warning tone; otherwise NULL. */
const char *markdown_sign(enum tone tone);

/*
 * Prints as much of the document as fits in a pull-request comment, and frees it. An indented
 * paragraph is an item of a list, and an indented heading a subheading. Fails only without memory.
 */
bool markdown_print(struct document *document, FILE *out, struct error *error);

#endif
