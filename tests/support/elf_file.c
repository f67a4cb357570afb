#include "support/elf_file.h"

#include <stdlib.h>
#include <string.h>

#include "support/files.h"
#include "support/require.h"

void elf_file_open(struct elf_file *file, const char *path)
{
    elf_version(EV_CURRENT);
    file->bytes = file_read(path, &file->size);
    file->elf = elf_memory(file->bytes, file->size);
    require(gelf_getehdr(file->elf, &file->header), "%s: %s", path, elf_errmsg(-1));
    file->is_riscv = file->header.e_machine == EM_RISCV;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    free(file->bytes);
}

uint32_t elf_file_symbol(const struct elf_file *file, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(table, i, &symbol); i++)
            if (strcmp(elf_strptr(file->elf, header.sh_link, symbol.st_name), name) == 0)
                return symbol.st_value & (GELF_ST_TYPE(symbol.st_info) == STT_FUNC ? ~1u : ~0u);
    }
    give_up("the firmware has no symbol %s", name);
}

char *elf_file_bytes(const struct elf_file *file, uint32_t address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return file->bytes + segment.p_offset + (address - segment.p_vaddr);
    give_up("the firmware has no bytes at 0x%x", address);
}

void elf_file_patch(struct elf_file *file, const char *name, uint32_t value)
{
    memcpy(elf_file_bytes(file, elf_file_symbol(file, name)), &value, sizeof value);
}
