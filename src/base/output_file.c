/*
 * An output is a file or a stream. A file is written as a draft beside its real place, at the end
 * of any links, and then renamed, so a reader sees the old file or the new one. A stream cannot be
 * replaced and is written in place: a device, a pipe, or one of this process's descriptors.
 */
#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

enum {
    MOST_LINKS = 40
};

/* Where a path leads. */
struct target {
    char path[PATH_MAX];
    int descriptor; /* -1 unless the path stands for one, as /dev/stdout does */
    bool exists;
    struct stat status;
};

struct draft {
    char path[PATH_MAX];
    FILE *stream;
    sigset_t blocked_before;
};

static bool cannot_write(const char *path, int cause, struct error *error)
{
    return error_set(error, "%s: cannot write: %s", path, strerror(cause));
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static int folder_length(const char *path)
{
    return (int)(text_base_name(path) - path);
}

/* N for a path that is /dev/fd/N by any name, or else -1. */
static int descriptor_at(const char *path)
{
    char folder[PATH_MAX];
    struct stat status;
    struct stat descriptors;
    uint64_t number;
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    bool is_descriptor = text_to_number(text_base_name(path), &number) && number <= INT_MAX &&
                         stat(folder, &status) == 0 && stat("/dev/fd", &descriptors) == 0 &&
                         is_same_file(&status, &descriptors);
    return is_descriptor ? (int)number : -1;
}

/*
 * Gives 0 or an errno. realpath would not do: it fails on a link to a file that is yet to be made,
 * and it goes past /dev/stdout to the log that standard output is redirected to.
 */
static int find_target(const char *path, struct target *target)
{
    size_t kept = 0; /* of target->path: the folder that a relative link starts from */
    char link[PATH_MAX];
    target->exists = stat(path, &target->status) == 0;
    if (!target->exists && (errno != ENOENT || !*path))
        return errno;
    for (int links = 0; links <= MOST_LINKS; links++) {
        if (kept + strlen(path) >= sizeof target->path)
            return ENAMETOOLONG;
        memcpy(target->path + kept, path, strlen(path) + 1);
        target->descriptor = descriptor_at(target->path);
        ssize_t length = readlink(target->path, link, sizeof link - 1);
        if (target->descriptor >= 0 || length < 0)
            return 0;
        link[length] = '\0';
        path = link;
        kept = link[0] == '/' ? 0 : (size_t)folder_length(target->path);
    }
    return ELOOP;
}

static bool is_stream(const struct target *target)
{
    mode_t mode = target->exists ? target->status.st_mode : S_IFREG;
    return target->descriptor >= 0 || !(S_ISREG(mode) || S_ISDIR(mode));
}

bool output_file_is_stream(const char *path)
{
    struct target target;
    return !find_target(path, &target) && is_stream(&target);
}

bool output_file_is_stdout(const char *path)
{
    struct target target;
    return !find_target(path, &target) && target.descriptor == STDOUT_FILENO;
}

/* As find_target, and fails for one that exists and may not be written. */
static int find_writable_target(const char *path, struct target *target)
{
    int cause = find_target(path, target);
    if (cause)
        return cause;
    if (target->descriptor >= 0) {
        int flags = fcntl(target->descriptor, F_GETFL);
        return flags < 0 || (flags & O_ACCMODE) == O_RDONLY ? EBADF : 0;
    }
    if (target->exists && S_ISDIR(target->status.st_mode))
        return EISDIR;
    return target->exists && access(path, W_OK) != 0 ? errno : 0;
}

/*
 * A signal that ended the process while a draft exists would leave it behind. So this thread takes
 * its signals afterwards, and what they then do is still the host's choice. Those that report a
 * crash cannot wait.
 */
static void defer_signals(sigset_t *blocked_before)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t deferred;
    sigfillset(&deferred);
    for (size_t i = 0; i < ARRAY_LENGTH(crashes); i++)
        sigdelset(&deferred, crashes[i]);
    pthread_sigmask(SIG_BLOCK, &deferred, blocked_before);
}

/* Gives 0 or an errno. mkstemp would not do: its files ignore the umask. */
static int draft_open(struct draft *draft, const struct target *target)
{
    defer_signals(&draft->blocked_before);
    int cause = EEXIST;
    for (unsigned attempt = 0; cause == EEXIST; attempt++) {
        int length = snprintf(draft->path, sizeof draft->path, "%.*s.emuprof-%ld-%u.tmp",
                              folder_length(target->path), target->path, (long)getpid(), attempt);
        if (length >= (int)sizeof draft->path)
            cause = ENAMETOOLONG;
        else
            cause = (draft->stream = fopen(draft->path, "wbx")) ? 0 : errno;
    }
    if (cause)
        pthread_sigmask(SIG_SETMASK, &draft->blocked_before, NULL);
    else if (target->exists)
        fchmod(fileno(draft->stream), target->status.st_mode & 0777);
    return cause;
}

/* Renames it to `place`, or removes it if that is NULL. Gives 0 or an errno. */
static int draft_close(struct draft *draft, const char *place)
{
    int cause =
        fclose(draft->stream) != 0 || (place && rename(draft->path, place) != 0) ? errno : 0;
    if (cause || !place)
        unlink(draft->path);
    pthread_sigmask(SIG_SETMASK, &draft->blocked_before, NULL);
    return place ? cause : 0;
}

bool output_file_check(const char *path, struct error *error)
{
    struct target target;
    struct draft draft;
    int cause = find_writable_target(path, &target);
    if (!cause && !is_stream(&target) && !(cause = draft_open(&draft, &target)))
        draft_close(&draft, NULL);
    return !cause || cannot_write(path, cause, error);
}

bool output_stream_write(FILE *stream, const char *name, output_writer *writer, const void *subject,
                         struct error *error)
{
    bool written = writer(subject, stream, error);
    if (fflush(stream) == 0 && !ferror(stream))
        return written;
    return errno == EPIPE || cannot_write(name, errno ? errno : EIO, error);
}

/* Opening a descriptor's path anew would empty its file, or write over the start of it. */
static FILE *open_stream(const struct target *target, const char *path)
{
    if (target->descriptor < 0)
        return fopen(path, "wb");
    if (target->descriptor == STDOUT_FILENO || target->descriptor == STDERR_FILENO)
        fflush(target->descriptor == STDOUT_FILENO ? stdout : stderr);
    int copy = fcntl(target->descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "wb");
    if (!stream && copy >= 0)
        close(copy);
    return stream;
}

bool output_file_write(const char *path, output_writer *writer, const void *subject,
                       struct error *error)
{
    struct target target;
    int cause = find_writable_target(path, &target);
    if (!cause && is_stream(&target)) {
        FILE *stream = open_stream(&target, path);
        if (!stream)
            return cannot_write(path, errno, error);
        bool written = output_stream_write(stream, path, writer, subject, error);
        fclose(stream);
        return written;
    }

    struct draft draft;
    if (cause || (cause = draft_open(&draft, &target)))
        return cannot_write(path, cause, error);
    bool written = output_stream_write(draft.stream, path, writer, subject, error);
    cause = draft_close(&draft, written ? target.path : NULL);
    return cause ? cannot_write(path, cause, error) : written;
}

bool output_file_spares(const char *path, const char *input, struct error *error)
{
    struct stat output_status;
    struct stat input_status;
    if (stat(path, &output_status) == 0 && stat(input, &input_status) == 0 &&
        S_ISREG(output_status.st_mode) && is_same_file(&output_status, &input_status))
        return error_set(error, "%s: writing it would overwrite the input %s", path, input);
    return true;
}
