#include "base/json_writer.h"

#include <jansson.h>
#include <stdlib.h>

#include "base/array.h"

static void emit(struct json_writer *json, const char *bytes, size_t size)
{
    if (json->out)
        fwrite(bytes, 1, size, json->out);
    else if (ARRAY_RESERVE(json->kept, json->kept_capacity, json->flushed + size + 1) && json->kept)
        memcpy(json->kept + json->flushed, bytes, size);
    else
        json->out_of_memory = true;
    json->flushed += size;
}

bool json_finish(struct json_writer *json)
{
    emit(json, json->bytes, json->used);
    json->used = 0;
    return !json->out_of_memory;
}

static void put_bytes(struct json_writer *json, const char *bytes, size_t size)
{
    char *room = json_room(json, size);
    if (size > sizeof json->bytes) {
        emit(json, bytes, size);
    } else {
        memcpy(room, bytes, size);
        json->used += size;
    }
}

void json_raw_escaped(struct json_writer *json, const char *text)
{
    const char *end = text;
    while ((unsigned char)*end >= ' ' && *end != '"' && *end != '\\')
        end++;
    if (!*end) {
        put_bytes(json, text, (size_t)(end - text));
        return;
    }

    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    if (quoted)
        put_bytes(json, quoted + 1, strlen(quoted) - 2);
    json->out_of_memory |= !quoted;
    free(quoted);
    json_decref(string);
}

static void new_line(struct json_writer *json)
{
    json_raw(json, "\n");
    for (size_t i = 0; json->spaced && i < json->indent; i++)
        json_raw(json, " ");
}

void json_break_line(struct json_writer *json)
{
    json->breaks_line = true;
}

void json_member(struct json_writer *json, const char *key)
{
    struct json_group *group = &json->groups[json->depth];
    if (group->has_members)
        json_raw(json, ",");
    if (group->has_lines || json->breaks_line)
        new_line(json);
    else if (group->has_members && json->spaced)
        json_raw(json, " ");
    json->values += group->has_members;
    json->breaks_line = false;
    group->has_members = true;
    if (!key)
        return;
    json_raw(json, "\"");
    json_raw(json, key);
    json_raw(json, "\":");
    if (json->spaced)
        json_raw(json, " ");
}

static void begin_group(struct json_writer *json, const char *key, const char brackets[2],
                        enum json_layout layout)
{
    json_member(json, key);
    put_bytes(json, brackets, 1);
    json->values++;
    json->indent += layout == JSON_LINES;
    json->groups[++json->depth] = (struct json_group){brackets[1], layout == JSON_LINES, false};
}

void json_begin_object(struct json_writer *json, const char *key, enum json_layout layout)
{
    begin_group(json, key, "{}", layout);
}

void json_begin_array(struct json_writer *json, const char *key, enum json_layout layout)
{
    begin_group(json, key, "[]", layout);
}

void json_end(struct json_writer *json)
{
    const struct json_group *group = &json->groups[json->depth--];
    json->indent -= group->has_lines;
    if (group->has_lines && group->has_members)
        new_line(json);
    put_bytes(json, &group->closing, 1);
}

void json_put_number(struct json_writer *json, const char *key, uint64_t number)
{
    json_member(json, key);
    json_raw_number(json, number);
}

void json_put_flag(struct json_writer *json, const char *key, bool flag)
{
    json_member(json, key);
    json_raw(json, flag ? "true" : "false");
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
    json_member(json, key);
    if (!text) {
        json_raw(json, "null");
        return;
    }
    json_raw(json, "\"");
    json_raw_escaped(json, text);
    json_raw(json, "\"");
}

void json_put_texts(struct json_writer *json, const char *key, char *const *texts, size_t count)
{
    json_begin_array(json, key, JSON_ONE_LINE);
    for (size_t i = 0; i < count; i++)
        json_put_text(json, NULL, texts[i]);
    json_end(json);
}
