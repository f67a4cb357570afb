/* Finds a Cortex-M image's vector table, by what it holds and by what toolchains call it. */
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "image/internal.h"

enum {
    WORD = 4,
    TABLE_ALIGNMENT = 128, /* the least that VTOR allows */
    SYSTEM_VECTORS = 16
};

/* Reasons to believe in a table, the weakest first. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_HANDLERS, /* the system vectors all lead to code */
    EVIDENCE_ENTRY,    /* its reset vector is the ELF's entry */
    EVIDENCE_NAME,
    EVIDENCE_FIRST /* it opens flash, where the core itself looks */
};

struct vector_search {
    const struct image *image;
    enum evidence evidence;
    uint32_t address;
    uint32_t reset;
};

static bool is_handler(const struct image *image, uint32_t vector)
{
    return vector & 1 && image_bytes(image, vector - 1 + image->offset, 2);
}

/* A stack grows down from an aligned address, into memory that can be written. */
static bool is_stack_top(const struct image *image, uint32_t top)
{
    if (top == 0 || top % WORD != 0)
        return false;
    for (size_t i = 0; i < image->contents.segment_count; i++) {
        const struct image_segment *segment = &image->segments[i];
        if (!segment->writable &&
            top + image->offset - WORD - segment->run_address < segment->file_size)
            return false;
    }
    return true;
}

static bool has_handlers(const struct image *image, const uint8_t *table, uint32_t size)
{
    if (size < SYSTEM_VECTORS * WORD)
        return false;
    for (size_t i = 2; i < SYSTEM_VECTORS; i++) {
        uint32_t vector = little_word(table + i * WORD);
        bool is_vendors = i >= 7 && i <= 10; /* reserved, so used for checksums and lengths */
        bool may_be_absent = i > 3;
        if (!is_vendors && !is_handler(image, vector) && !(may_be_absent && vector == 0))
            return false;
    }
    return true;
}

static void consider(struct vector_search *search, const struct image_segment *segment, uint32_t at,
                     enum evidence evidence)
{
    const struct image *image = search->image;
    if (at >= segment->file_size || segment->file_size - at < 2 * WORD)
        return;
    const uint8_t *table = segment->bytes + at;
    uint32_t reset = little_word(table + WORD);
    if (!is_handler(image, reset))
        return;
    if (evidence != EVIDENCE_NAME && !is_stack_top(image, little_word(table)))
        return;

    if (evidence == EVIDENCE_NONE && reset == (image->header.e_entry | 1))
        evidence = EVIDENCE_ENTRY;
    if (evidence == EVIDENCE_NONE && has_handlers(image, table, segment->file_size - at))
        evidence = EVIDENCE_HANDLERS;
    uint32_t address = segment->load_address + at;
    if (evidence > search->evidence || (evidence == search->evidence && address < search->address))
        *search = (struct vector_search){image, evidence, address, reset};
}

static void consider_named(struct vector_search *search, uint32_t run_address)
{
    for (size_t i = 0; i < search->image->contents.segment_count; i++) {
        const struct image_segment *segment = &search->image->segments[i];
        consider(search, segment, run_address - segment->run_address, EVIDENCE_NAME);
    }
}

static void search_names(struct vector_search *search)
{
    static const char *const symbols[] = {"__Vectors",     "__VECTOR_TABLE",    "__vector_table",
                                          "_vector_table", "vector_table",      "g_pfnVectors",
                                          "__isr_vector",  "exception_table",   "__vectors",
                                          "_vectors",      "__interrupt_vector"};
    static const char *const sections[] = {".isr_vector", ".vectors",    ".vector_table",
                                           ".intvec",     ".interrupts", ".fixed_vectors"};
    const struct image *image = search->image;
    uint32_t address;
    for (size_t i = 0; i < ARRAY_LENGTH(symbols); i++) {
        if (image_symbol(image, symbols[i], &address))
            consider_named(search, address);
    }

    GElf_Shdr section;
    for (Elf_Scn *at = elf_nextscn(image->elf, NULL); at; at = elf_nextscn(image->elf, at)) {
        const char *name = gelf_getshdr(at, &section) ? image_section_name(image, &section) : "";
        for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
            if (strcmp(name, sections[i]) == 0)
                consider_named(search, (uint32_t)section.sh_addr + image->offset);
        }
    }
}

/* Behind a boot header, in a stripped file, the table can be at any address that VTOR can hold. */
static void search_contents(struct vector_search *search)
{
    for (size_t i = 0; i < search->image->contents.segment_count; i++) {
        const struct image_segment *segment = &search->image->segments[i];
        consider(search, segment, 0, EVIDENCE_NONE);
        uint64_t at = (search->image->offset - segment->load_address) % TABLE_ALIGNMENT;
        for (; at < segment->file_size; at += TABLE_ALIGNMENT)
            consider(search, segment, (uint32_t)at, EVIDENCE_NONE);
    }
}

void vectors_find(struct image *image)
{
    const struct image_segment *first = NULL;
    for (size_t i = 0; i < image->contents.segment_count; i++) {
        const struct image_segment *segment = &image->segments[i];
        if (segment->file_size > 0 && (!first || segment->load_address < first->load_address))
            first = segment;
    }

    struct vector_search search = {.image = image};
    if (first)
        consider(&search, first, 0, EVIDENCE_FIRST);
    if (search.evidence == EVIDENCE_NONE)
        search_names(&search);
    if (search.evidence == EVIDENCE_NONE)
        search_contents(&search);
    if (search.evidence != EVIDENCE_NONE) {
        image->contents.has_vector_table = true;
        image->contents.vector_table = search.address;
        image->contents.entry = search.reset - 1 + image->offset;
    }
}
