#include "capture/thread_names.h"

#include <string.h>

#include "base/array.h"
#include "base/bytes.h"

enum {
    LONGEST_NAME = 63,
    LONGEST_PATH = 80,
    MOST_CORES = 64
};

static const struct kernel {
    const char *variable;
    const char *current; /* the path on from there to the running thread's pointer */
    const char *name;
    const char *stack_start;
    const char *saved_sp; /* for a configuration that has no stack_start, or NULL */
    bool points_at_name;
    uint32_t usual_offset; /* for want of debug information; 0 if it depends on the configuration */
} kernels[] = {
    /* FreeRTOS, and its SMP form */
    {"pxCurrentTCB", "", "pcTaskName", "pxStack", NULL, false, 0},
    {"pxCurrentTCBs", "", "pcTaskName", "pxStack", NULL, false, 0},
    /* ThreadX */
    {"_tx_thread_current_ptr", "", "tx_thread_name", "tx_thread_stack_start", NULL, true, 40},
    /* Zephyr, whose threads have a name only with CONFIG_THREAD_NAME */
    {"_kernel", ".cpus.current", "name", "stack_info.start", "callee_saved.sp", false, 0},
};

static bool find_offset(struct image *image, const char *current, const char *member,
                        uint32_t *offset)
{
    char path[2 * LONGEST_PATH];
    struct image_member found;
    if (!member)
        return false;
    snprintf(path, sizeof path, "%s->%s", current, member);
    if (!image_member(image, path, &found))
        return false;
    *offset = found.offset;
    return true;
}

static bool find_layout(struct kernel_names *names, struct image *image,
                        const struct kernel *kernel)
{
    uint32_t variable;
    if (!image_symbol(image, kernel->variable, &variable))
        return false;
    char current[LONGEST_PATH];
    snprintf(current, sizeof current, "%s%s", kernel->variable, kernel->current);
    names->current = (struct image_member){.count = 1};
    names->name_offset = kernel->usual_offset;
    bool is_described = image_member(image, current, &names->current) &&
                        find_offset(image, current, kernel->name, &names->name_offset);
    names->current.offset += variable;
    if (names->current.count == 1)
        return is_described || kernel->usual_offset;
    if (!is_described || names->current.count > MOST_CORES)
        return false;
    names->is_saved_sp = !find_offset(image, current, kernel->stack_start, &names->stack_offset);
    return !names->is_saved_sp ||
           find_offset(image, current, kernel->saved_sp, &names->stack_offset);
}

static void find_kernel(struct kernel_names *names, struct image *image)
{
    for (size_t i = 0; !names->kernel && i < ARRAY_LENGTH(kernels); i++) {
        if (find_layout(names, image, &kernels[i]))
            names->kernel = &kernels[i];
    }
}

/* Gives 0 if it cannot be read. */
static uint32_t read_pointer(uc_engine *uc, uint32_t address)
{
    uint8_t word[4];
    return uc_mem_read(uc, address, word, sizeof word) == UC_ERR_OK ? little_word(word) : 0;
}

/*
 * Nothing says which number the kernel has for this core. But stacks do not overlap, so of the
 * running threads, ours is the one whose stack lies closest below SP. An empty stack's SP is
 * already the start of the next stack.
 */
static uint32_t running_thread(const struct kernel_names *names, uint32_t sp)
{
    const struct image_member *current = &names->current;
    if (current->count == 1)
        return read_pointer(names->uc, current->offset);
    uint32_t ours = 0;
    uint32_t highest = 0;
    for (uint32_t core = 0; core < current->count; core++) {
        uint32_t thread = read_pointer(names->uc, current->offset + core * current->stride);
        uint32_t stack = thread ? read_pointer(names->uc, thread + names->stack_offset) : 0;
        if (stack > highest && (stack < sp || (stack == sp && names->is_saved_sp))) {
            highest = stack;
            ours = thread;
        }
    }
    return ours;
}

char *kernel_names_current(void *user, uint32_t sp)
{
    struct kernel_names *names = user;
    while (!names->kernel && names->images_searched < names->firmware->image_count)
        find_kernel(names, names->firmware->images[names->images_searched++]);
    uint32_t thread = names->kernel ? running_thread(names, sp) : 0;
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
