#include "image/parts.h"

bool image_member_offset(struct image *image, const char *pointer, const char *member,
                         uint32_t *offset)
{
    (void)image, (void)pointer, (void)member, (void)offset;
    return false;
}
