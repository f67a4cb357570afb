/* Reading a whole file. */
#ifndef EMUPROF_BASE_INPUT_FILE_H
#define EMUPROF_BASE_INPUT_FILE_H

#include <stddef.h>

#include "base/error.h"

/*
 * Gives the bytes from malloc with a NUL after them, or NULL with an error that names the file.
 * It then sets errno. Reads pipes too, and refuses more than `limit_mb` megabytes.
 */
char *input_file_read(const char *path, size_t limit_mb, size_t *size, struct error *error);

#endif
