#include "support/host.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/array.h"
#include "support/require.h"

enum {
    BANK_SIZE = 4 << 20,
    SYSTEM_SIZE = 1 << 20,
    ARM_INTERRUPT_BKPT = 7,
    ARM_SEMIHOSTING = 0xBEAB, /* bkpt 0xab */
    RISCV_EBREAK = 0x00100073,
    RISCV_SEMIHOSTING = 0x40705013 /* the srai after the ebreak */
};

#define ARM_RAM 0x20000000u
#define ARM_SYSTEM 0xE0000000u
#define RISCV_RAM 0x80000000u
#define NO_ADDRESS 0xFFFFFFFFu

static void check(uc_err error)
{
    require(error == UC_ERR_OK, "Unicorn: %s", uc_strerror(error));
}

uint32_t host_register(const struct host *host, int id)
{
    uint64_t value = 0;
    check(uc_reg_read(host->uc, id, &value));
    return (uint32_t)value;
}

void host_set_register(struct host *host, int id, uint32_t value)
{
    uint64_t wide = value;
    check(uc_reg_write(host->uc, id, &wide));
}

static int pc_id(const struct host *host)
{
    return host->file.is_riscv ? UC_RISCV_REG_PC : UC_ARM_REG_PC;
}

static uint32_t with_mode_bit(const struct host *host, uint32_t address)
{
    return host->file.is_riscv ? address : address | 1;
}

uint32_t host_pc(const struct host *host)
{
    return host_register(host, pc_id(host));
}

void host_set_pc(struct host *host, uint32_t address)
{
    if (host->set_pc)
        check(host->set_pc(host->prof, with_mode_bit(host, address)));
    else
        host_set_register(host, pc_id(host), with_mode_bit(host, address));
}

uint32_t host_word(const struct host *host, uint32_t address)
{
    uint32_t value;
    check(uc_mem_read(host->uc, address, &value, sizeof value));
    return value;
}

void host_set_word(struct host *host, uint32_t address, uint32_t value)
{
    check(uc_mem_write(host->uc, address, &value, sizeof value));
}

uint32_t host_symbol(const struct host *host, const char *name)
{
    return elf_file_symbol(&host->file, name);
}

/* Gives whether the firmware goes on. */
static bool serve_breakpoint(struct host *host, bool is_semihosting, int first_register)
{
    if (!is_semihosting) {
        host->state = HOST_BREAKPOINT;
        return false;
    }
    uint32_t result = host_semihost(host, host_register(host, first_register),
                                    host_register(host, first_register + 1));
    host_set_register(host, first_register, result);
    return host->state == HOST_RUNNING;
}

static void on_interrupt(uc_engine *uc, uint32_t number, void *user)
{
    struct host *host = user;
    if (!host->file.is_riscv && number == ARM_INTERRUPT_BKPT) {
        uint32_t pc = host_pc(host);
        if (serve_breakpoint(host, (host_word(host, pc) & 0xFFFF) == ARM_SEMIHOSTING,
                             UC_ARM_REG_R0))
            host_set_pc(host, pc + 2);
    } else if (!host->on_interrupt || !host->on_interrupt(host, number)) {
        host->state = HOST_FAULTED;
        host->interrupt = number;
    }
    if (host->state != HOST_RUNNING)
        uc_emu_stop(uc);
}

/* Unicorn ends the run at an EBREAK, and calls it an invalid instruction. */
static void serve_ebreak(struct host *host)
{
    uint32_t pc = host_pc(host);
    if (host_word(host, pc) != RISCV_EBREAK)
        return;
    host->error = UC_ERR_OK;
    if (serve_breakpoint(host, host_word(host, pc + 4) == RISCV_SEMIHOSTING, UC_RISCV_REG_A0))
        host_set_register(host, UC_RISCV_REG_PC, pc + 4);
}

static void load_segments(struct host *host)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(host->file.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_filesz > 0)
            check(uc_mem_write(host->uc, segment.p_paddr, host->file.bytes + segment.p_offset,
                               segment.p_filesz));
}

static void open_arm(struct host *host)
{
    check(uc_open(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS, &host->uc));
    check(uc_mem_map(host->uc, 0, BANK_SIZE, UC_PROT_ALL));
    check(uc_mem_map(host->uc, ARM_RAM, BANK_SIZE, UC_PROT_ALL));
    check(uc_mem_map(host->uc, ARM_SYSTEM, SYSTEM_SIZE, UC_PROT_READ | UC_PROT_WRITE));
    host_set_register(host, UC_ARM_REG_SP, ARM_RAM + BANK_SIZE);
}

static void open_riscv(struct host *host)
{
    check(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &host->uc));
    check(uc_mem_map(host->uc, RISCV_RAM, BANK_SIZE, UC_PROT_ALL));
    check(uc_mem_map(host->uc, RISCV_RAM + BANK_SIZE, BANK_SIZE, UC_PROT_ALL));
}

void host_open(struct host *host, const char *path)
{
    *host = (struct host){.path = path};
    host->console_stream = open_memstream(&host->console, &host->console_size);
    require(host->console_stream && fflush(host->console_stream) == 0, "out of memory");
    elf_file_open(&host->file, path);
    if (host->file.is_riscv)
        open_riscv(host);
    else
        open_arm(host);
    load_segments(host);
    host_set_pc(host, host->file.header.e_entry);

    uc_hook hook;
    check(uc_hook_add(host->uc, &hook, UC_HOOK_INTR, on_interrupt, host, 1, 0));
}

void host_close(struct host *host)
{
    if (host->close)
        host->close(host->prof);
    uc_close(host->uc);
    elf_file_close(&host->file);
    fclose(host->console_stream);
    free(host->console);
}

bool host_step(struct host *host, size_t count)
{
    uint32_t begin = with_mode_bit(host, host_pc(host));
    host->error = host->emu_start ? host->emu_start(host->prof, begin, NO_ADDRESS, 0, count)
                                  : uc_emu_start(host->uc, begin, NO_ADDRESS, 0, count);
    if (host->file.is_riscv && host->error == UC_ERR_INSN_INVALID)
        serve_ebreak(host);
    if (host->error != UC_ERR_OK)
        host->state = HOST_FAULTED;
    return host->state == HOST_RUNNING;
}

void host_run(struct host *host, size_t count)
{
    while (host_step(host, count))
        continue;
    require(host->state == HOST_EXITED, "%s: state %d at 0x%x (%s, interrupt %u), after:\n%s",
            host->path, host->state, host_pc(host), uc_strerror(host->error), host->interrupt,
            host->console);
}

static uLong digest_registers(const struct host *host, uLong sum, int first, int last)
{
    for (int id = first; id <= last; id++) {
        uint32_t value = host_register(host, id);
        sum = crc32(sum, (const Bytef *)&value, sizeof value);
    }
    return sum;
}

uint32_t host_digest(const struct host *host)
{
    uLong sum = host_pc(host);
    if (host->file.is_riscv) {
        sum = digest_registers(host, sum, UC_RISCV_REG_X0, UC_RISCV_REG_X31);
    } else {
        sum = digest_registers(host, sum, UC_ARM_REG_R0, UC_ARM_REG_R12);
        sum = digest_registers(host, sum, UC_ARM_REG_S0, UC_ARM_REG_S31);
        static const int others[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_XPSR};
        for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
            sum = digest_registers(host, sum, others[i], others[i]);
    }

    uc_mem_region *regions;
    uint32_t count;
    check(uc_mem_regions(host->uc, &regions, &count));
    for (uint32_t i = 0; i < count; i++) {
        Bytef page[4096];
        for (uint64_t address = regions[i].begin; address < regions[i].end;
             address += sizeof page) {
            check(uc_mem_read(host->uc, address, page, sizeof page));
            sum = crc32(sum, page, sizeof page);
        }
    }
    uc_free(regions);
    return (uint32_t)sum;
}
