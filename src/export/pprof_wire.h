/* The protocol buffer encoding, as far as pprof's format needs it. */
#ifndef EMUPROF_EXPORT_PPROF_WIRE_H
#define EMUPROF_EXPORT_PPROF_WIRE_H

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* A zeroed message is empty. Running out of memory is remembered, and reported by wire_write. */
struct wire {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed;
};

/* One item of a packed list. */
void wire_varint(struct wire *wire, uint64_t value);

void wire_number(struct wire *wire, unsigned field, uint64_t value);
void wire_string(struct wire *wire, unsigned field, const char *text);

/* Adds a message or a packed list as a field, and empties it for its next use. */
void wire_nest(struct wire *wire, unsigned field, struct wire *inner);

/* Writes the message gzipped. */
bool wire_write(const struct wire *wire, FILE *out, struct error *error);
void wire_free(struct wire *wire);

#endif
