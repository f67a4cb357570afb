#include "image/source_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "image/demangle.h"
#include "image/source_path.h"

static uint32_t take(struct source_map *map, struct string_set *set, char *text)
{
    uint32_t index = string_set_take(set, text);
    map->out_of_memory |= index == MAP_ABSENT;
    return index;
}

uint32_t source_map_file(struct source_map *map, const char *folder, const char *path)
{
    char *whole = source_path_join(folder, path);
    uint32_t index = take(map, &map->files, whole ? text_to_utf8(whole) : NULL);
    free(whole);
    return index;
}

uint32_t source_map_name(struct source_map *map, const char *symbol)
{
    return take(map, &map->names, demangle(symbol && symbol[0] ? symbol : "(unnamed)"));
}

uint32_t source_map_location(struct source_map *map, struct source_location location)
{
    uint64_t key = map_scatter(map_pair(location.file, location.line)) ^
                   map_pair(location.inlined, location.caller);
    uint32_t index = map_get(&map->locations_by_hash, key);
    while (index != MAP_ABSENT && memcmp(&map->locations[index], &location, sizeof location) != 0)
        index = map_get(&map->locations_by_hash, ++key);
    if (index != MAP_ABSENT)
        return index;

    index = (uint32_t)map->location_count;
    if (!ARRAY_RESERVE(map->locations, map->location_capacity, map->location_count + 1) ||
        !map_put(&map->locations_by_hash, key, index)) {
        map->out_of_memory = true;
        return SOURCE_NONE;
    }
    map->locations[map->location_count++] = location;
    return index;
}

void source_map_free(struct source_map *map)
{
    string_set_free(&map->files);
    string_set_free(&map->names);
    free(map->locations);
    map_free(&map->locations_by_hash);
}
