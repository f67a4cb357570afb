/* The layout of the struct that a global pointer points at, such as an RTOS's current task. */
#include "image/parts.h"

#ifdef EMUPROF_HAVE_LIBDW

#include <string.h>

#include "image/debug.h"

struct member_search {
    const char *pointer;
    const char *member;
    uint32_t offset;
    bool found;
};

static bool is_named(Dwarf_Die *entry, const char *name)
{
    const char *own = debug_string(entry, DW_AT_name);
    return own && strcmp(own, name) == 0;
}

/* Replaces an entry with its type, less typedefs and qualifiers, and gives that type's tag. */
static int step_to_type(Dwarf_Die *entry)
{
    Dwarf_Attribute value;
    if (!dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &value), entry) ||
        dwarf_peel_type(entry, entry) != 0)
        return DW_TAG_unspecified_type;
    if (dwarf_attr(entry, DW_AT_signature, &value) && !dwarf_formref_die(&value, entry))
        return DW_TAG_unspecified_type;
    return dwarf_tag(entry);
}

static bool member_location(Dwarf_Die *member, uint32_t *offset)
{
    Dwarf_Attribute value;
    Dwarf_Op *steps;
    size_t count;
    /* libdw gives a plain number as the expression that older DWARF has here. */
    if (!dwarf_attr(member, DW_AT_data_member_location, &value) ||
        dwarf_getlocation(&value, &steps, &count) != 0 || count != 1 ||
        steps[0].atom != DW_OP_plus_uconst)
        return false;
    *offset = (uint32_t)steps[0].number;
    return true;
}

static bool search_variable(struct member_search *search, Dwarf_Die entry)
{
    int tag = step_to_type(&entry);
    if (tag == DW_TAG_array_type) /* a pointer for each core */
        tag = step_to_type(&entry);
    if (tag != DW_TAG_pointer_type)
        return false;
    tag = step_to_type(&entry);
    if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type)
        return false;

    for (int end = dwarf_child(&entry, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        if (dwarf_tag(&entry) == DW_TAG_member && is_named(&entry, search->member))
            return member_location(&entry, &search->offset);
    }
    return false;
}

/* A unit that only declares the pointer may not know the struct, so the search goes on. */
static bool search_units(Dwarf *dwarf, void *context)
{
    struct member_search *search = context;
    for (Dwarf_Die unit = {0}; debug_next_unit(dwarf, &unit);) {
        Dwarf_Die entry = debug_full_unit(&unit);
        for (int end = dwarf_child(&entry, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
            search->found = dwarf_tag(&entry) == DW_TAG_variable &&
                            is_named(&entry, search->pointer) && search_variable(search, entry);
            if (search->found)
                return true;
        }
    }
    return true;
}

bool image_member_offset(struct image *image, const char *pointer, const char *member,
                         uint32_t *offset)
{
    struct member_search search = {.pointer = pointer, .member = member};
    uint32_t address;
    if (!image_symbol(image, pointer, &address) || !debug_run(image, search_units, &search) ||
        !search.found)
        return false;
    *offset = search.offset;
    return true;
}

#else

bool image_member_offset(struct image *image, const char *pointer, const char *member,
                         uint32_t *offset)
{
    (void)image, (void)pointer, (void)member;
    *offset = 0;
    return false;
}

#endif
