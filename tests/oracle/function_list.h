/* An ELF's functions as binutils lists them, so that the profiler's own reading is not trusted. */
#ifndef EMUPROF_TESTS_ORACLE_FUNCTION_LIST_H
#define EMUPROF_TESTS_ORACLE_FUNCTION_LIST_H

#include <stddef.h>
#include <stdint.h>

struct listed_function {
    const char *name;
    uint32_t address;
    uint32_t size;
    uint64_t count; /* for the caller's use */
};

struct function_list {
    struct listed_function *functions; /* by address, with the largest of aliases last */
    size_t count;
    char *text;
};

struct function_list function_list_read(const char *path);
void function_list_free(struct function_list *list);

/* The last to start of those that hold the address, or NULL. One of size 0 reaches the next. */
struct listed_function *function_holding(const struct function_list *list, uint32_t address);

#endif
