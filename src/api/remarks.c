/* What the library itself has to tell the reader of a profile. */
#include <stdlib.h>

#include "api/handle.h"
#include "base/bytes.h"
#include "base/numbers.h"
#include "base/text.h"
#include "record/kernel_symbols.h"

enum {
    MOST_UNNAMED_SHARE = 100 /* one part in so many may be a boot ROM's stub or a veneer */
};

static bool remark(struct profile *profile, const char *text)
{
    return profile_add_note(profile, text_to_utf8(text));
}

/* A mistyped pattern would otherwise pass idle off as work without a word. */
static bool idle_pattern_is_unused(const emuprof *core)
{
    const struct functions *functions = &handle_recorder(core)->functions;
    for (size_t i = 0; core->firmware.has_idle && i < functions->count; i++) {
        const struct function *function = &functions->items[i];
        if ((function->roles & ROLE_IDLE) &&
            kernel_matches_idle_pattern(&core->firmware, function->symbol))
            return false;
    }
    return core->firmware.has_idle;
}

/* A stripped image has the code and lacks only the names. No other ELF would be its image. */
static bool is_in_stripped_image(const struct firmware *firmware, uint32_t address)
{
    for (size_t i = 0; i < firmware->image_count; i++) {
        if (image_bytes(firmware->images[i], address, 1) &&
            !image_contents(firmware->images[i])->function_count)
            return true;
    }
    return false;
}

static bool has_named_image(const struct firmware *firmware)
{
    for (size_t i = 0; i < firmware->image_count; i++) {
        if (image_contents(firmware->images[i])->function_count)
            return true;
    }
    return false;
}

static bool remark_on_missing_image(const emuprof *core, struct profile *profile)
{
    const struct recorder *recorder = handle_recorder(core);
    const struct profile_site *hottest = NULL;
    uint64_t unnamed = 0;
    for (size_t i = 0; has_named_image(&core->firmware) && i < recorder->sites.count; i++) {
        const struct profile_site *site = &recorder->sites.items[i];
        if (recorder->functions.items[site->function].kind != PROFILE_FUNCTION_ADDRESS ||
            is_in_stripped_image(&core->firmware, site->address))
            continue;
        unnamed += site->count;
        if (!hottest || site->count > hottest->count ||
            (site->count == hottest->count && site->address < hottest->address))
            hottest = site;
    }
    if (!hottest || unnamed <= recorder->now / MOST_UNNAMED_SHARE)
        return true;
    return profile_add_note(
        profile,
        text_format("An image is missing: %s instructions ran in code that no ELF names, such as "
                    "at %s. Give its ELF too, or a file of labels, so that its functions and "
                    "threads can be told apart.",
                    number_grouped(unnamed).text, number_address(hottest->address).text));
}

static bool wrote_unseen_mask(const emuprof *core)
{
    const struct recorder *recorder = handle_recorder(core);
    for (size_t i = 0; core->capture.core == &core_thumb_application && i < recorder->sites.count;
         i++) {
        uint8_t code[ISA_LONGEST_INSTRUCTION];
        little_put_word(code, recorder->sites.items[i].encoding);
        struct instruction instruction = core->capture.core->isa->decode(code, 0);
        if (instruction.masks && instruction.size == ISA_LONGEST_INSTRUCTION) /* MSR, not CPS */
            return true;
    }
    return false;
}

bool remarks_add(const emuprof *core, struct profile *profile)
{
    if (core->names_deferred &&
        !remark(profile, "The stop address, frames and window were not set, since the host did "
                         "not call emuprof_look_up_names."))
        return false;
    if (idle_pattern_is_unused(core) &&
        !remark(profile, "The idle pattern matches no function that ran."))
        return false;
    if (wrote_unseen_mask(core)) {
        profile->masked_count = 0;
        if (!remark(profile, "Masked stretches are left out: the firmware masks interrupts with "
                             "MSR, and this engine is no Cortex-M, so it has no such registers. "
                             "Open it with UC_MODE_MCLASS."))
            return false;
    }
    return remark_on_missing_image(core, profile);
}
