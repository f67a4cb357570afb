/* Instructions as text, through Capstone. */
#ifndef EMUPROF_ANNOTATE_DISASSEMBLER_H
#define EMUPROF_ANNOTATE_DISASSEMBLER_H

#include "profile/profile.h"

struct disassembler;

struct disassembly {
    char text[200]; /* empty for an instruction that Capstone does not know */
    bool has_target;
    uint32_t target; /* of a direct branch or call */
};

/* Gives NULL if this build cannot read the instruction set, which a profile_image names. */
struct disassembler *disassembler_open(const char *isa);
void disassembler_close(struct disassembler *disassembler);

/* Sites must come in order, since an IT instruction changes those after it. */
struct disassembly disassembler_read(struct disassembler *disassembler,
                                     const struct profile_site *site);

#endif
