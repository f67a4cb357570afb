#include "capture/core.h"

#include "base/array.h"

static const struct architecture {
    const char *name;
    int pc;
} architectures[] = {
    [0] = {"of an unknown architecture", 0},
    [UC_ARCH_ARM] = {"Arm", UC_ARM_REG_PC},
    [UC_ARCH_ARM64] = {"AArch64", UC_ARM64_REG_PC},
    [UC_ARCH_MIPS] = {"MIPS", UC_MIPS_REG_PC},
    [UC_ARCH_X86] = {"x86", 0},
    [UC_ARCH_PPC] = {"PowerPC", UC_PPC_REG_PC},
    [UC_ARCH_SPARC] = {"SPARC", UC_SPARC_REG_PC},
    [UC_ARCH_M68K] = {"m68k", UC_M68K_REG_PC},
    [UC_ARCH_RISCV] = {"RISC-V", UC_RISCV_REG_PC},
    [UC_ARCH_S390X] = {"s390x", UC_S390X_REG_PC},
    [UC_ARCH_TRICORE] = {"TriCore", UC_TRICORE_REG_PC},
};

static size_t architecture_of(uc_engine *uc)
{
    int architecture = 0; /* uc_query would start the engine, which fixes its CPU model */
    uc_ctl(uc, UNICORN_READ(UC_CTL_UC_ARCH, 1), &architecture);
    return (size_t)architecture < ARRAY_LENGTH(architectures) ? (size_t)architecture : 0;
}

int core_pc_register(uc_engine *uc)
{
    return architectures[architecture_of(uc)].pc;
}

/* Unicorn starts a Cortex-M model in Thumb state whatever the mode says. */
static const char *unsupported_arm_mode(uc_engine *uc)
{
    size_t mode = 0;
    int opened_mode = 0;
    uc_query(uc, UC_QUERY_MODE, &mode);
    uc_ctl(uc, UNICORN_READ(UC_CTL_UC_MODE, 1), &opened_mode);
    if (mode & (UC_MODE_BIG_ENDIAN | UC_MODE_ARMBE8))
        return "big-endian Arm";
    return (mode | (size_t)opened_mode) & (UC_MODE_THUMB | UC_MODE_MCLASS) ? NULL
                                                                           : "Arm in A32 mode";
}

static const char *unsupported_riscv_mode(uc_engine *uc)
{
    int mode = 0;
    uc_ctl(uc, UNICORN_READ(UC_CTL_UC_MODE, 1), &mode);
    return mode & UC_MODE_RISCV64 ? "64-bit RISC-V" : NULL;
}

static const struct core *arm_core(uc_engine *uc)
{
    int model = 0;
    uc_ctl(uc, UNICORN_READ(UC_CTL_CPU_MODEL, 1), &model);
    return model >= UC_CPU_ARM_CORTEX_M0 && model <= UC_CPU_ARM_CORTEX_M33
               ? &core_cortex_m
               : &core_thumb_application;
}

const struct core *core_of(uc_engine *uc, struct error *error)
{
    size_t architecture = architecture_of(uc);
    const char *unsupported = architectures[architecture].name;
    if (architecture == UC_ARCH_ARM)
        unsupported = unsupported_arm_mode(uc);
    if (architecture == UC_ARCH_RISCV)
        unsupported = unsupported_riscv_mode(uc);
    if (!unsupported)
        return architecture == UC_ARCH_ARM ? arm_core(uc) : &core_rv32;
    error_set(error, "the engine is %s; only Cortex-M and RV32 can be profiled", unsupported);
    return NULL;
}

static uint32_t value_of(uc_engine *uc, const struct core *core, uint8_t number)
{
    return number == ISA_NO_REGISTER ? 0 : core_read(uc, core->numbered_register(number));
}

uint32_t core_access_address(uc_engine *uc, const struct core *core, const struct operands *access)
{
    return value_of(uc, core, access->base) + (value_of(uc, core, access->index) << access->shift) +
           (uint32_t)access->offset;
}
