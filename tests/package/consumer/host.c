/* Runs FIRMWARE.bin to its breakpoint, profiled as the environment says. It is both C and C++. */
#include <emuprof.h>

/* The library has functions of these names inside it. */
int error_set;
int map_get;

int main(int argc, char **argv)
{
    static uint32_t flash[1024];
    FILE *binary = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!binary)
        return 2;
    size_t size = fread(flash, 1, sizeof flash, binary);
    fclose(binary);

    uc_engine *uc;
    emuprof *prof;
    if (uc_open(UC_ARCH_ARM, (uc_mode)(UC_MODE_THUMB | UC_MODE_MCLASS), &uc) ||
        uc_mem_map(uc, 0, sizeof flash, UC_PROT_ALL) || uc_mem_write(uc, 0, flash, size) ||
        emuprof_open(&prof, uc, argv[1], NULL))
        return 1;
    emuprof_emu_start(prof, flash[1], 0, 0, 0);
    int status = emuprof_report(prof);
    emuprof_close(prof);
    uc_close(uc);
    return status;
}
