#include "cli/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_MILLISECONDS = 500,
    NEXT_MILLISECONDS = 100
};

static uint64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

struct progress progress_start(void)
{
    const char *terminal = getenv("TERM");
    bool is_dumb = terminal && strcmp(terminal, "dumb") == 0;
    return (struct progress){.is_wanted = isatty(STDERR_FILENO) && !is_dumb,
                             .next_milliseconds = milliseconds() + FIRST_MILLISECONDS};
}

void progress_show(struct progress *progress, const char *format, ...)
{
    if (!progress->is_wanted || milliseconds() < progress->next_milliseconds)
        return;
    progress->next_milliseconds = milliseconds() + NEXT_MILLISECONDS;
    progress_clear(progress);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    progress->is_shown = true;
}

void progress_clear(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
