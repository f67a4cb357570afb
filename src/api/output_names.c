#include "api/output_names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/map.h"
#include "base/text.h"

char *output_names_variant(const char *path, unsigned variant)
{
    const char *name = text_base_name(path);
    int stem = (int)(name - path) + (int)strcspn(name, ".");
    return variant ? text_format("%.*s-%u%s", stem, path, variant + 1, path + stem) : strdup(path);
}

/* Files are replaced by renaming, so each writing gives a new inode. 0 if there is no file. */
static uint64_t stamp_of(const char *path, unsigned variant)
{
    struct stat status;
    char *name = output_names_variant(path, variant);
    bool exists = name && stat(name, &status) == 0 && S_ISREG(status.st_mode);
    free(name);
    return exists ? map_scatter(status.st_ino) | 1 : 0;
}

void output_names_note(struct output_names *names, const char *path)
{
    for (unsigned variant = 0; variant < OUTPUT_VARIANTS; variant++)
        names->stamps[variant] = stamp_of(path, variant);
}

void output_names_choose(struct output_names *names, const char *path)
{
    for (; names->variant < OUTPUT_VARIANTS - 1; names->variant++) {
        uint64_t stamp = stamp_of(path, names->variant);
        if (!stamp || stamp == names->stamps[names->variant])
            break;
    }
}
