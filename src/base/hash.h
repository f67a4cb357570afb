/* Keys for a map, from strings and numbers. At 64 bits, equal keys stand for equal values. */
#ifndef EMUPROF_BASE_HASH_H
#define EMUPROF_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Each adds a value to `hash`, which starts at 0. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size);

/* NULL is as the empty string. */
uint64_t hash_string(uint64_t hash, const char *text);

#endif
