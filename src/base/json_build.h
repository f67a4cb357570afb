/*
 * Building jansson values with one check at the end. Each call consumes its values and gives the
 * container back; NULL stands for want of memory both ways.
 */
#ifndef EMUPROF_BASE_JSON_BUILD_H
#define EMUPROF_BASE_JSON_BUILD_H

#include <jansson.h>

static inline json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static inline json_t *with_item(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

#endif
