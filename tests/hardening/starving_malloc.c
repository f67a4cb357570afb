#define _GNU_SOURCE /* dl_iterate_phdr */
#include "hardening/starving_malloc.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"

/* These run before the sanitizers are ready. */
#ifdef __clang__
#define EARLY __attribute__((no_sanitize("address", "undefined", "coverage")))
#else
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#endif

/* The real allocator is ASan's if that is linked in. */
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
__attribute__((weak)) void *__interceptor_malloc(size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *old, size_t size);

enum {
    CALLERS = 8,
    CHAIN_SLOTS = 1 << 20
};

bool starving;
static bool counts_every;
static long countdown;
static uintptr_t unicorn_start;
static uintptr_t unicorn_size;

static int find_unicorn(struct dl_phdr_info *library, size_t size, void *user)
{
    (void)size, (void)user;
    if (!strstr(library->dlpi_name, "libunicorn"))
        return 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type == PT_LOAD && library->dlpi_phdr[i].p_flags & PF_X) {
            unicorn_start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
            unicorn_size = library->dlpi_phdr[i].p_memsz;
        }
    }
    return 1;
}

__attribute__((constructor)) static void start_counting(void)
{
    dl_iterate_phdr(find_unicorn, NULL);
    const char *number = getenv("STARVE_AT");
    countdown = number ? strtol(number, NULL, 10) : 0;
    counts_every = getenv("STARVE_EVERY");
    starving = true;
}

/* Callers are told apart by their offsets in a page, which are the same on every run. */
static bool is_new(void *const *callers, int count)
{
    static bool seen[CHAIN_SLOTS];
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = map_scatter(hash ^ (uintptr_t)callers[i] % 4096);
    bool was_seen = seen[hash % CHAIN_SLOTS];
    seen[hash % CHAIN_SLOTS] = true;
    return !was_seen;
}

/* The mark holds the callers, for addr2line. */
static bool is_the_one(void)
{
    void *callers[CALLERS];
    int count = backtrace(callers, CALLERS);
    if ((!counts_every && !is_new(callers, count)) || --countdown > 0)
        return false;
    int mark = creat(STARVED_MARK, 0666);
    backtrace_symbols_fd(callers, count, mark);
    close(mark);
    errno = ENOMEM;
    return true;
}

EARLY static bool fails(const void *caller)
{
    if (!starving || countdown <= 0 || (uintptr_t)caller - unicorn_start < unicorn_size)
        return false;
    starving = false; /* backtrace allocates */
    bool failed = is_the_one();
    starving = true;
    return failed;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
EARLY void *malloc(size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : REAL(malloc)(size);
}

EARLY void *calloc(size_t count, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : REAL(calloc)(count, size);
}

EARLY void *realloc(void *old, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : REAL(realloc)(old, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
