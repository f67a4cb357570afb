/* Which RISC-V extensions an image is for, from its header and its build attributes. */
#include <string.h>

#include "image/internal.h"

enum {
    SECTION_RISCV_ATTRIBUTES = 0x70000003,
    FLOAT_ABI_MASK = 6, /* of e_flags; the libelf of macOS has no names for these */
    FLOAT_ABI_DOUBLE = 4
};

/* The attributes hold one string of extensions and their versions: "rv32i2p1_f2p2_d2p2". */
void riscv_core_identify(struct image *image)
{
    bool *has_doubles = &image->contents.has_doubles;
    *has_doubles = (image->header.e_flags & FLOAT_ABI_MASK) == FLOAT_ABI_DOUBLE;
    GElf_Shdr section;
    for (Elf_Scn *at = elf_nextscn(image->elf, NULL); at; at = elf_nextscn(image->elf, at)) {
        if (!gelf_getshdr(at, &section) || section.sh_type != SECTION_RISCV_ATTRIBUTES)
            continue;
        for (size_t i = 0; i + 3 <= section.sh_size; i++)
            *has_doubles |= memcmp(image->file + section.sh_offset + i, "_d2", 3) == 0;
    }
}
