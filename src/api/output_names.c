#include "api/output_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/map.h"
#include "base/output_file.h"
#include "base/text.h"

enum {
    LOCK_TRIES = 2000,
    LOCK_PAUSE_NS = 5000000
};

char *output_names_variant(const char *path, unsigned variant)
{
    if (!variant || output_file_is_stream(path))
        return strdup(path);
    const char *name = text_base_name(path);
    int stem = (int)(name - path) + (int)strcspn(name, ".");
    return text_format("%.*s-%u%s", stem, path, variant + 1, path + stem);
}

/* Each writing gives another inode, though perhaps one that the file had earlier. 0 for no file. */
static uint64_t stamp_of(const char *path, unsigned variant)
{
    struct stat status;
    char *name = output_names_variant(path, variant);
    bool exists = name && stat(name, &status) == 0 && S_ISREG(status.st_mode);
    free(name);
    if (!exists)
        return 0;
    return (map_scatter(status.st_ino) ^
            map_pair((uint32_t)status.st_mtime, (uint32_t)status.st_size << 1)) |
           1;
}

void output_names_note(struct output_names *names, const char *path)
{
    for (unsigned variant = 0; variant < OUTPUT_VARIANTS; variant++)
        names->stamps[variant] = stamp_of(path, variant);
}

/* The wait is bounded, since another program may lock the folder for reasons of its own. */
static int lock_folder(const char *path)
{
    char *name = text_format("%.*s.", (int)(text_base_name(path) - path), path);
    int folder = name ? open(name, O_RDONLY | O_CLOEXEC) : -1;
    free(name);
    for (int tries = 0; folder >= 0 && tries < LOCK_TRIES &&
                        flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++)
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    return folder;
}

void output_names_release(struct output_names *names, const char *path)
{
    output_names_note(names, path);
    if (names->folder >= 0)
        close(names->folder);
}

void output_names_claim(struct output_names *names, const char *path)
{
    names->folder = -1;
    if (output_file_is_stream(path))
        return;
    names->folder = lock_folder(path);
    for (; names->variant < OUTPUT_VARIANTS - 1; names->variant++) {
        uint64_t stamp = stamp_of(path, names->variant);
        if (!stamp || stamp == names->stamps[names->variant])
            break;
    }
}
