#include "base/json_writer.h"

#include <stdlib.h>

#include <jansson.h>

bool spool_flush(struct spool *spool)
{
    fwrite(spool->bytes, 1, spool->used, spool->out);
    spool->flushed += spool->used;
    spool->used = 0;
    return !spool->out_of_memory;
}

static void put_bytes(struct spool *spool, const char *bytes, size_t size)
{
    char *room = spool_room(spool, size);
    if (size > sizeof spool->bytes) {
        fwrite(bytes, 1, size, spool->out);
        spool->flushed += size;
    } else {
        memcpy(room, bytes, size);
        spool->used += size;
    }
}

void spool_escaped(struct spool *spool, const char *text)
{
    const char *end = text;
    while (end && *end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (end && !*end) {
        put_bytes(spool, text, (size_t)(end - text));
        return;
    }

    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    if (quoted)
        put_bytes(spool, quoted + 1, strlen(quoted) - 2);
    spool->out_of_memory |= !quoted;
    free(quoted);
    json_decref(string);
}

void spool_string(struct spool *spool, const char *text)
{
    spool_text(spool, "\"");
    spool_escaped(spool, text);
    spool_text(spool, "\"");
}
