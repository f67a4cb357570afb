/*
 * JSON text on its way to a stream, for files of millions of values. Through jansson and stdio they
 * take several times as long.
 */
#ifndef EMUPROF_BASE_JSON_WRITER_H
#define EMUPROF_BASE_JSON_WRITER_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"

/* Zero it and set `out`. A failed write shows in that stream. */
struct spool {
    FILE *out;
    bool out_of_memory;
    uint64_t flushed; /* bytes */
    size_t used;
    char bytes[32 * 1024];
};

/* Gives false if memory ran out at any point. */
bool spool_flush(struct spool *spool);

/* Where the next bytes go. So many can follow without a flush. */
static inline char *spool_room(struct spool *spool, size_t size)
{
    if (size > sizeof spool->bytes - spool->used)
        spool_flush(spool);
    return spool->bytes + spool->used;
}

/* Short text that needs no escapes: punctuation or a key. */
static inline void spool_text(struct spool *spool, const char *text)
{
    size_t size = strlen(text);
    memcpy(spool_room(spool, size), text, size);
    spool->used += size;
}

static inline void spool_number(struct spool *spool, uint64_t number)
{
    spool->used = (size_t)(number_put(spool_room(spool, NUMBER_DIGITS), number) - spool->bytes);
}

/* Any UTF-8, in quotes. NULL stands for want of memory. */
void spool_string(struct spool *spool, const char *text);

/* The same without the quotes, as part of a string. */
void spool_escaped(struct spool *spool, const char *text);

#endif
