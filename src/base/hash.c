#include "base/hash.h"

#include <string.h>

#include "base/map.h"

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    return map_scatter(map_scatter(hash + 1) ^ number);
}

uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) {
        word = word << 8 | (unsigned char)bytes[i];
        if (i % 8 == 7)
            hash = hash_number(hash, word);
    }
    return hash_number(hash_number(hash, word), size);
}

uint64_t hash_string(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, text ? strlen(text) : 0);
}
