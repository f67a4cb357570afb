#include "image/tiny_elf.h"

#include <stdlib.h>

#include "base/array.h"
#include "support/support.h"

enum section {
    SECTION_CODE = 1,
    SECTION_SYMBOLS,
    SECTION_NAMES,
    SECTION_COUNT
};

struct headers {
    Elf32_Ehdr file;
    Elf32_Phdr segment;
    Elf32_Shdr sections[SECTION_COUNT];
};

static struct headers lay_out(const struct tiny_elf *tiny, uint32_t names_size)
{
    uint32_t symbols_size = (uint32_t)((tiny->symbol_count + 1) * sizeof(Elf32_Sym));
    uint32_t code = (uint32_t)sizeof(struct headers) + symbols_size;
    struct headers headers = {
        .file = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_EXEC,
                 .e_machine = EM_ARM,
                 .e_version = EV_CURRENT,
                 .e_entry = tiny->entry | 1,
                 .e_phoff = offsetof(struct headers, segment),
                 .e_shoff = offsetof(struct headers, sections),
                 .e_ehsize = sizeof(Elf32_Ehdr),
                 .e_phentsize = sizeof(Elf32_Phdr),
                 .e_phnum = 1,
                 .e_shentsize = sizeof(Elf32_Shdr),
                 .e_shnum = SECTION_COUNT,
                 .e_shstrndx = SECTION_NAMES},
        .segment = {PT_LOAD, code, tiny->address, tiny->address, tiny->size, tiny->size,
                    PF_R | PF_X, 4},
    };
    headers.sections[SECTION_CODE] = (Elf32_Shdr){.sh_type = SHT_PROGBITS,
                                                  .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                                  .sh_addr = tiny->address,
                                                  .sh_offset = code,
                                                  .sh_size = tiny->size};
    headers.sections[SECTION_SYMBOLS] = (Elf32_Shdr){.sh_type = SHT_SYMTAB,
                                                     .sh_offset = sizeof headers,
                                                     .sh_size = symbols_size,
                                                     .sh_link = SECTION_NAMES,
                                                     .sh_entsize = sizeof(Elf32_Sym)};
    headers.sections[SECTION_NAMES] =
        (Elf32_Shdr){.sh_type = SHT_STRTAB, .sh_offset = code + tiny->size, .sh_size = names_size};
    return headers;
}

Elf32_Ehdr *tiny_elf_make(const struct tiny_elf *tiny, size_t *size)
{
    size_t names_size = 1;
    for (size_t i = 0; i < tiny->symbol_count; i++)
        names_size += strlen(tiny->symbols[i].name) + 1;
    struct headers headers = lay_out(tiny, (uint32_t)names_size);
    *size = headers.sections[SECTION_NAMES].sh_offset + names_size;
    struct headers *file = array_new(*size, 1);
    *file = headers;
    if (tiny->code)
        memcpy((char *)file + headers.segment.p_offset, tiny->code, tiny->size);

    Elf32_Sym *entries = (Elf32_Sym *)(file + 1);
    char *names = (char *)file + headers.sections[SECTION_NAMES].sh_offset;
    char *name = names + 1;
    for (size_t i = 0; i < tiny->symbol_count; i++) {
        const struct tiny_symbol *symbol = &tiny->symbols[i];
        entries[i + 1] = (Elf32_Sym){.st_name = (uint32_t)(name - names),
                                     .st_value = symbol->address | (symbol->type == STT_FUNC),
                                     .st_size = symbol->size,
                                     .st_info = ELF32_ST_INFO(symbol->binding, symbol->type),
                                     .st_shndx = SECTION_CODE};
        name = stpcpy(name, symbol->name) + 1;
    }
    return &file->file;
}

struct image *tiny_elf_open(const struct tiny_elf *tiny)
{
    size_t size;
    struct error error;
    Elf32_Ehdr *file = tiny_elf_make(tiny, &size);
    struct image *image = image_open("build/tiny.elf", file, size, 0, &error);
    free(file);
    require(image, "%s", error.message);
    return image;
}

struct image *must_open(const char *path, int64_t offset)
{
    struct error error;
    struct image *image = image_open(path, NULL, 0, offset, &error);
    require(image, "%s", error.message);
    return image;
}

uint32_t linked_address(const char *path, const char *name)
{
    struct elf_file file;
    elf_file_open(&file, path);
    uint32_t address = elf_file_symbol(&file, name);
    elf_file_close(&file);
    return address;
}
