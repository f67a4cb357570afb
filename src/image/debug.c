#include "image/parts.h"

#ifdef EMUPROF_HAVE_LIBDW

#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "image/debug.h"

/*
 * libdw exits when memory runs out, unless a handler that takes no argument jumps away. So the
 * target must be static; it means something only while this thread is in debug_run.
 */
static _Thread_local jmp_buf *escape;

__attribute__((noreturn)) static void out_of_memory(void)
{
    longjmp(*escape, 1);
}

/* libdw does not check the small tables that it allocates, so it gets no work near the limit. */
static bool has_headroom(void)
{
    const size_t headroom = 128 << 10;
    void *volatile block = malloc(headroom);
    bool has = block != NULL;
    free(block);
    return has;
}

static bool run_guarded(Dwarf *dwarf, debug_job *job, void *context)
{
    jmp_buf here;
    volatile bool done = false;
    escape = &here;
    dwarf_new_oom_handler(dwarf, out_of_memory);
    if (setjmp(here) == 0)
        done = job(dwarf, context);
    escape = NULL;
    return done;
}

bool debug_run(struct image *image, debug_job *job, void *context)
{
    if (!has_headroom())
        return false;
    errno = 0;
    Dwarf *dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return errno != ENOMEM;
    bool done = run_guarded(dwarf, job, context);
    dwarf_end(dwarf);
    return done;
}

struct cursor debug_section(const struct image *image, const char *name)
{
    GElf_Shdr section;
    for (Elf_Scn *at = elf_nextscn(image->elf, NULL); at; at = elf_nextscn(image->elf, at)) {
        const char *found = gelf_getshdr(at, &section) ? image_section_name(image, &section) : "";
        if (found[0] == '.' && strcmp(found + 1 + (found[1] == 'z'), name) == 0) {
            Elf_Data *data = section.sh_flags & SHF_COMPRESSED ? NULL : elf_getdata(at, NULL);
            if (data && data->d_buf)
                return (struct cursor){data->d_buf, (const uint8_t *)data->d_buf + data->d_size};
        }
    }
    return (struct cursor){0};
}

bool debug_next_unit(Dwarf *dwarf, Dwarf_Die *unit)
{
    uint8_t type = 0;
    for (Dwarf_CU *at = unit->cu; type != DW_UT_compile && type != DW_UT_skeleton;) {
        if (!has_headroom())
            out_of_memory();
        errno = 0;
        int result = dwarf_get_units(dwarf, at, &at, NULL, &type, unit, NULL);
        if (result != 0 && errno == ENOMEM)
            out_of_memory();
        if (result != 0)
            return false;
    }
    return true;
}

Dwarf_Die debug_full_unit(Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Die split;
    bool is_split = dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                    type == DW_UT_skeleton && split.addr;
    return is_split ? split : *unit;
}

const char *debug_string(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &value));
}

const char *debug_linkage_name(Dwarf_Die *entry)
{
    const char *name = debug_string(entry, DW_AT_linkage_name);
    return name ? name : debug_string(entry, DW_AT_MIPS_linkage_name);
}

uint32_t debug_number(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &value), &number) == 0
               ? (uint32_t)number
               : 0;
}

void debug_walk_begin(struct debug_walk *walk, const Dwarf_Die *unit)
{
    walk->path[0] = *unit;
    walk->depth = 0;
}

Dwarf_Die *debug_walk_next(struct debug_walk *walk, bool descend)
{
    Dwarf_Die *entry = &walk->path[walk->depth];
    if (descend && walk->depth + 1 < DEBUG_DEEPEST && dwarf_child(entry, entry + 1) == 0)
        return &walk->path[++walk->depth];
    for (; walk->depth > 0; walk->depth--) {
        entry = &walk->path[walk->depth];
        if (dwarf_siblingof(entry, entry) == 0)
            return entry;
    }
    return NULL;
}

#endif
