/* Writing a file whole or not at all. */
#ifndef EMUPROF_BASE_OUTPUT_FILE_H
#define EMUPROF_BASE_OUTPUT_FILE_H

#include <stdio.h>

#include "base/error.h"

typedef bool output_writer(const void *subject, FILE *out, struct error *error);

/* Finds now what would stop the file from being written later. Leaves nothing behind. */
bool output_file_check(const char *path, struct error *error);

/* Whether the path leads to a device, a pipe, or an open descriptor such as /dev/stdout. */
bool output_file_is_stream(const char *path);
bool output_file_is_stdout(const char *path);

/* Replaces a file whole, following links. A stream is written in place, after what it holds. */
bool output_file_write(const char *path, output_writer *writer, const void *subject,
                       struct error *error);

/* Writes and flushes. A pipe whose reader has seen enough and closed it is no error. */
bool output_stream_write(FILE *stream, const char *name, output_writer *writer, const void *subject,
                         struct error *error);

/* Refuses an output that is the same file as an input. */
bool output_file_spares(const char *path, const char *input, struct error *error);

#endif
