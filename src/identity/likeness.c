#include "identity/likeness.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"

uint64_t likeness_key(const struct profile *profile, const struct profile_function *function,
                      enum likeness likeness)
{
    const char *path = profile_path(profile, function->file, "");
    uint64_t key = hash_string(hash_number(likeness, function->image), function->name);
    if (likeness == SAME_CODE)
        return hash_number(
            hash_string(key, text_base_name(path)),
            map_pair(function->line ? function->line : function->address, function->size));
    return hash_number(hash_string(key, path), likeness == SAME_ADDRESS ? function->address : 0);
}
