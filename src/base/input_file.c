#include "base/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Gives an errno value. *bytes is the caller's to free either way. */
static int read_all(int descriptor, size_t limit, char **bytes, size_t *size)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (S_ISCHR(status.st_mode) && !isatty(descriptor))
        limit = 0; /* /dev/zero has no end */
    if ((unsigned long long)status.st_size > limit)
        return EFBIG;

    for (size_t capacity = 0; *size <= limit;) {
        if (*size == capacity) {
            capacity = capacity ? capacity * 2 : (size_t)status.st_size + 4096;
            char *grown = realloc(*bytes, capacity);
            if (!grown)
                return ENOMEM;
            *bytes = grown;
        }
        ssize_t got = read(descriptor, *bytes + *size, capacity - *size);
        if (got == 0) {
            (*bytes)[*size] = '\0';
            return 0;
        }
        if (got > 0)
            *size += (size_t)got;
        else if (errno != EINTR)
            return errno;
    }
    return EFBIG;
}

char *input_file_read(const char *path, size_t limit_mb, size_t *size, struct error *error)
{
    char *bytes = NULL;
    *size = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int cause = descriptor < 0 ? errno : read_all(descriptor, limit_mb << 20, &bytes, size);
    if (descriptor >= 0)
        close(descriptor);
    if (cause == 0)
        return bytes;

    free(bytes);
    if (cause == EFBIG)
        error_set(error, "%s: it is larger than the limit of %zu MB", path, limit_mb);
    else if (cause == EISDIR)
        error_set(error, "%s: it is a folder, not a file", path);
    else if (cause == ENOMEM)
        error_no_memory(error);
    else
        error_set(error, "%s: %s", path, strerror(cause));
    errno = cause;
    return NULL;
}
