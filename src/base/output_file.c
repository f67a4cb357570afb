#include "base/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

struct draft {
    char *target;    /* the path with links followed, so that a link stays one */
    char *temporary; /* NULL when writing in place */
    FILE *stream;
};

static bool cannot_write(const char *path, int cause, struct error *error)
{
    return error_set(error, "%s: cannot write: %s", path, strerror(cause));
}

static bool is_device_or_pipe(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* Gives 0 or an errno. mkstemp would not do: its files ignore the umask. */
static int open_beside(struct draft *draft, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        return EISDIR;
    if ((exists && access(path, W_OK) != 0) || (!exists && errno != ENOENT) || !*path)
        return errno;
    draft->target = exists ? realpath(path, NULL) : strdup(path);
    if (!draft->target)
        return errno;

    const char *slash = strrchr(draft->target, '/');
    int folder_length = slash ? (int)(slash - draft->target) + 1 : 0;
    for (unsigned attempt = 0; !draft->stream; attempt++) {
        char *name = text_format("%.*s.emuprof-%ld-%u.tmp", folder_length, draft->target,
                                 (long)getpid(), attempt);
        draft->stream = name ? fopen(name, "wbx") : NULL;
        int cause = errno;
        if (draft->stream)
            draft->temporary = name;
        else
            free(name);
        if (!draft->stream && cause != EEXIST)
            return cause;
    }
    if (exists)
        fchmod(fileno(draft->stream), old.st_mode & 0777);
    return 0;
}

static void discard(struct draft *draft)
{
    if (draft->stream)
        fclose(draft->stream);
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->target);
}

/* Gives 0 or an errno. */
static int publish(struct draft *draft)
{
    FILE *stream = draft->stream;
    draft->stream = NULL;
    if (fclose(stream) != 0 || (draft->temporary && rename(draft->temporary, draft->target) != 0))
        return errno;
    free(draft->temporary);
    draft->temporary = NULL;
    return 0;
}

bool output_file_check(const char *path, struct error *error)
{
    if (is_device_or_pipe(path))
        return true;
    struct draft draft = {0};
    int cause = open_beside(&draft, path);
    discard(&draft);
    return !cause || cannot_write(path, cause, error);
}

bool output_file_write(const char *path, output_writer *writer, const void *subject,
                       struct error *error)
{
    struct draft draft = {0};
    int cause;
    if (is_device_or_pipe(path)) {
        draft.stream = fopen(path, "wb");
        cause = draft.stream ? 0 : errno;
    } else {
        cause = open_beside(&draft, path);
    }

    bool written = !cause && writer(subject, draft.stream, error);
    if (!cause && (fflush(draft.stream) != 0 || ferror(draft.stream)))
        cause = errno ? errno : EIO;
    if (!cause && written)
        cause = publish(&draft);
    discard(&draft);
    return cause ? cannot_write(path, cause, error) : written;
}

bool output_file_spares(const char *path, const char *input, struct error *error)
{
    struct stat output_status;
    struct stat input_status;
    if (stat(path, &output_status) == 0 && stat(input, &input_status) == 0 &&
        S_ISREG(output_status.st_mode) && output_status.st_dev == input_status.st_dev &&
        output_status.st_ino == input_status.st_ino)
        return error_set(error, "%s: writing it would overwrite the input %s", path, input);
    return true;
}
