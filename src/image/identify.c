/* Tells firmware that can be profiled from everything else that gets passed by mistake. */
#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "image/internal.h"

#ifndef EM_RISCV
#define EM_RISCV 243
#endif

static bool starts_with(const struct image *image, const char *magic)
{
    return image->file_size >= strlen(magic) && memcmp(image->file, magic, strlen(magic)) == 0;
}

/* A record of a HEX or S-record file: a mark, then hex digits. */
static bool starts_with_record(const struct image *image, char mark)
{
    size_t at = text_byte_order_mark(image->file, image->file_size);
    char digits[9] = "";
    if (image->file_size <= at + sizeof digits || image->file[at] != mark)
        return false;
    memcpy(digits, image->file + at + 1, sizeof digits - 1);
    return strspn(digits, "0123456789abcdefABCDEF") == sizeof digits - 1;
}

static bool is_text(const struct image *image)
{
    for (size_t i = 0; i < image->file_size && i < 512; i++) {
        unsigned char byte = (unsigned char)image->file[i];
        if (byte == 0xff || (byte < ' ' && (byte < '\t' || byte > '\r')))
            return false;
    }
    return true;
}

static const char *other_format(const struct image *image)
{
    static const struct {
        const char *magic;
        const char *format;
    } formats[] = {
        {"UF2\nWQ]\x9e", "a UF2 file"},
        {"!<arch>\n", "an archive of objects"},
        {"!<thin>\n", "an archive of objects"},
        {"\xcf\xfa\xed\xfe", "a macOS executable"},
        {"\xca\xfe\xba\xbe", "a macOS executable"},
        {"MZ", "a Windows executable"},
        {"BC\xc0\xde", "an object file of LLVM bitcode"},
        {"\x1f\x8b", "a gzip file"},
        {"PK\3\4", "a zip file"},
        {"{", "a JSON file"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
        if (starts_with(image, formats[i].magic))
            return formats[i].format;
    }
    if (starts_with_record(image, ':'))
        return "an Intel HEX file";
    if (starts_with_record(image, 'S'))
        return "an S-record file";
    return is_text(image) ? "a text file" : "a raw binary (BIN) file";
}

static const char *machine_name(const GElf_Ehdr *header)
{
    static const struct {
        unsigned machine;
        const char *name;
    } machines[] = {
        {3, "x86 (a host executable)"},
        {62, "x86-64 (a host executable)"},
        {183, "AArch64 (a host executable, or Cortex-A firmware)"},
        {8, "MIPS"},
        {20, "PowerPC"},
        {83, "AVR"},
        {94, "Xtensa"},
        {105, "MSP430"},
        {EM_RISCV, "64-bit RISC-V"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(machines); i++) {
        if (machines[i].machine == header->e_machine)
            return machines[i].name;
    }
    return "another processor";
}

static bool holds(const struct image *image, uint64_t offset, uint64_t size)
{
    return size == 0 || (offset <= image->file_size && size <= image->file_size - offset);
}

/* libelf takes a table that is cut off for an absent one, which would pass for a stripped file. */
static bool is_whole(const struct image *image)
{
    const GElf_Ehdr *header = &image->header;
    if (!holds(image, header->e_phoff, header->e_phnum * sizeof(Elf32_Phdr)) ||
        !holds(image, header->e_shoff, header->e_shnum * sizeof(Elf32_Shdr)))
        return false;

    GElf_Phdr segment;
    for (int i = 0; i < header->e_phnum; i++) {
        if (!gelf_getphdr(image->elf, i, &segment) ||
            (segment.p_type == PT_LOAD && !holds(image, segment.p_offset, segment.p_filesz)))
            return false;
    }
    GElf_Shdr section;
    for (Elf_Scn *at = elf_nextscn(image->elf, NULL); at; at = elf_nextscn(image->elf, at)) {
        if (!gelf_getshdr(at, &section) ||
            (section.sh_type != SHT_NOBITS && !holds(image, section.sh_offset, section.sh_size)))
            return false;
    }
    return true;
}

static bool check_header(struct image *image, struct error *error)
{
    const GElf_Ehdr *header = &image->header;
    if (header->e_ident[EI_CLASS] != ELFCLASS32 ||
        (header->e_machine != EM_ARM && header->e_machine != EM_RISCV))
        return error_set(error, "%s: it is built for %s, not for Cortex-M or RV32", image->path,
                         machine_name(header));
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return error_set(error, "%s: it is big-endian; only little-endian firmware is supported",
                         image->path);
    if (header->e_type == ET_REL)
        return error_set(error, "%s: it is an object file; give the linked ELF", image->path);
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return error_set(error, "%s: it is a core dump or other ELF that is not an executable",
                         image->path);
    image->contents.isa = header->e_machine == EM_ARM ? IMAGE_THUMB : IMAGE_RV32;
    return true;
}

bool identify_file(struct image *image, struct error *error)
{
    if (image->file_size == 0)
        return error_set(error, "%s: it is empty", image->path);
    if (!starts_with(image, "\177ELF"))
        return error_set(error, "%s: it is %s, not an ELF; give the ELF that the linker wrote",
                         image->path, other_format(image));

    elf_version(EV_CURRENT);
    errno = 0;
    image->elf = elf_memory(image->file, image->file_size);
    if (!image->elf && errno == ENOMEM)
        return error_no_memory(error);
    bool has_header = image->elf && gelf_getehdr(image->elf, &image->header);
    if (has_header && !check_header(image, error))
        return false;
    return (has_header && is_whole(image)) ||
           error_set(error, "%s: the ELF is truncated or damaged", image->path);
}
