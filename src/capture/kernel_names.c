#include "capture/kernel_names.h"

#include <string.h>

#include "base/array.h"
#include "base/bytes.h"

enum {
    LONGEST_NAME = 63
};

static const struct kernel {
    const char *current;
    const char *member;
    bool points_at_name;
    uint32_t usual_offset; /* for want of debug information; 0 if it depends on the configuration */
} kernels[] = {
    {"pxCurrentTCB", "pcTaskName", false, 0},
    {"_tx_thread_current_ptr", "tx_thread_name", true, 40},
};

static void find_kernel(struct kernel_names *names, struct image *image)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + ARRAY_LENGTH(kernels);
         kernel++) {
        uint32_t current;
        uint32_t offset;
        if (!image_symbol(image, kernel->current, &current))
            continue;
        if (!image_member_offset(image, kernel->current, kernel->member, &offset))
            offset = kernel->usual_offset;
        if (offset) {
            names->kernel = kernel;
            names->current = current;
            names->name_offset = offset;
        }
    }
}

/* Gives 0 if it cannot be read. */
static uint32_t read_pointer(uc_engine *uc, uint32_t address)
{
    uint8_t word[4];
    return uc_mem_read(uc, address, word, sizeof word) == UC_ERR_OK ? little_word(word) : 0;
}

char *kernel_names_current(void *user)
{
    struct kernel_names *names = user;
    while (!names->kernel && names->images_searched < names->firmware->image_count)
        find_kernel(names, names->firmware->images[names->images_searched++]);
    uint32_t thread = names->kernel ? read_pointer(names->uc, names->current) : 0;
    if (!thread)
        return NULL;
    uint32_t address = thread + names->name_offset;
    if (names->kernel->points_at_name && !(address = read_pointer(names->uc, address)))
        return NULL;

    char name[LONGEST_NAME + 1] = "";
    for (uint32_t i = 0; i < LONGEST_NAME; i++) {
        if (uc_mem_read(names->uc, address + i, &name[i], 1) != UC_ERR_OK || !name[i])
            break;
        if ((unsigned char)name[i] < ' ')
            return NULL;
    }
    return name[0] ? strdup(name) : NULL;
}
