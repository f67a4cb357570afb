#include "oracle/function_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "support/command.h"
#include "support/require.h"

static int by_address_then_size(const void *a, const void *b)
{
    const struct listed_function *first = a;
    const struct listed_function *second = b;
    return first->address != second->address ? ARRAY_ORDER(first->address, second->address)
                                             : ARRAY_ORDER(first->size, second->size);
}

/* A line reads "12: 000004a1 36 FUNC GLOBAL DEFAULT 2 main". */
struct function_list function_list_read(const char *path)
{
    struct function_list list = {.text = OUTPUT_OF("readelf", "--syms", "--wide", path)};
    size_t capacity = 0;
    for (char *line = strtok(list.text, "\n"); line; line = strtok(NULL, "\n")) {
        if (!strstr(line, " FUNC ") || strstr(line, " UND "))
            continue;
        char *size;
        uint32_t address = strtoul(strchr(line, ':') + 1, &size, 16) & ~1u;
        require(ARRAY_RESERVE(list.functions, capacity, list.count + 1), "out of memory");
        list.functions[list.count++] = (struct listed_function){
            .name = strrchr(line, ' ') + 1, .address = address, .size = strtoul(size, NULL, 0)};
    }
    require(list.functions, "%s has no functions", path);
    qsort(list.functions, list.count, sizeof *list.functions, by_address_then_size);
    return list;
}

void function_list_free(struct function_list *list)
{
    free(list->functions);
    free(list->text);
}

struct listed_function *function_holding(const struct function_list *list, uint32_t address)
{
    size_t after = 0;
    for (size_t end = list->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (list->functions[middle].address <= address)
            after = middle + 1;
        else
            end = middle;
    }
    for (size_t i = after; i-- > 0;) {
        struct listed_function *function = &list->functions[i];
        if (address - function->address < function->size || (function->size == 0 && i + 1 == after))
            return function;
    }
    return NULL;
}
