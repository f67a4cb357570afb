/*
 * How the Unicorn that is loaded behaves, whichever one emuprof was built against. This is the only
 * file that knows version numbers.
 */
#ifndef EMUPROF_BASE_UNICORN_QUIRKS_H
#define EMUPROF_BASE_UNICORN_QUIRKS_H

#include <stdbool.h>
#include <unicorn/unicorn.h>

struct unicorn_quirks {
    /*
     * Going straight from one block to the next does not update PC. So it is out of date in a block
     * hook, and after a stop that was asked for in an IT block.
     */
    bool has_stale_pc;

    /* Without a code hook, a faulting access is reported at the start of its block. */
    bool hides_fault_place;

    /* It has no UC_TLB_VIRTUAL, or one that makes no difference to the speed of stores. */
    bool lacks_virtual_tlb;
};

static inline struct unicorn_quirks unicorn_quirks(void)
{
    unsigned version = uc_version(NULL, NULL) >> 8;
    return (struct unicorn_quirks){.has_stale_pc = version < 0x020100,
                                   .hides_fault_place = version < 0x020104,
                                   .lacks_virtual_tlb = version < 0x020102};
}

#endif
