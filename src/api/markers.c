/* The places in the firmware that the settings name. */
#include <string.h>

#include "api/handle.h"
#include "base/text.h"

static bool blame(const emuprof *prof, enum text_setting setting, struct error *error)
{
    struct error cause = *error;
    return error_set(error, "%s: %.900s", settings_origin(&prof->settings, setting), cause.message);
}

static bool resolve(const emuprof *prof, enum text_setting setting, uint32_t *address,
                    struct error *error)
{
    return image_resolve_place(prof->firmware.images, prof->firmware.image_count,
                               &prof->firmware.labels, prof->settings.texts[setting], address,
                               error) ||
           blame(prof, setting, error);
}

static bool apply_stop(const emuprof *prof, struct follower *follower, struct error *error)
{
    const char *text = prof->settings.texts[SETTING_STOP_AT];
    uint64_t number;
    uint32_t address;
    if (!text || (text_to_number(text, &number) && !number))
        return true;
    if (!resolve(prof, SETTING_STOP_AT, &address, error))
        return false;
    follower->stop_address = follower->blocks.fence = address;
    return true;
}

static bool give_role(const emuprof *prof, struct recorder *recorder, enum text_setting setting,
                      enum role role, struct error *error)
{
    uint32_t address;
    if (!prof->settings.texts[setting])
        return true;
    if (!resolve(prof, setting, &address, error))
        return false;
    struct place place = functions_entry(&recorder->functions, address);
    if (place.function == NO_FUNCTION)
        return error_no_memory(error);
    struct function *function = &recorder->functions.items[place.function];
    function->roles |= role;
    return place.is_entry ||
           error_set(error, "%s: %s is inside %s; it must be the start of a function",
                     settings_origin(&prof->settings, setting), prof->settings.texts[setting],
                     function->symbol);
}

static bool read_edge(const emuprof *prof, struct recorder *recorder, enum text_setting setting,
                      struct window_edge *edge, struct error *error)
{
    const char *text = prof->settings.texts[setting];
    if (!text)
        return true;
    const char *frame = text_after_tag(text, "frame");
    const char *number = frame ? frame : text_after_tag(text, "instruction");
    if (number) {
        edge->kind = frame ? EDGE_FRAME : EDGE_INSTRUCTION;
        return text_to_number(number, &edge->number) ||
               error_set(error, "%s: '%s' is not a whole number",
                         settings_origin(&prof->settings, setting), number);
    }
    if (text[strspn(text, "0123456789")] == '\0')
        return error_set(error, "%s: write instruction:%s, frame:%s, or an address with 0x",
                         settings_origin(&prof->settings, setting), text, text);
    edge->kind = EDGE_FUNCTION;
    return give_role(prof, recorder, setting,
                     setting == SETTING_FROM ? ROLE_WINDOW_FROM : ROLE_WINDOW_TO, error);
}

static bool apply_window(const emuprof *prof, struct recorder *recorder, struct error *error)
{
    struct window_edge from = {0};
    struct window_edge to = {0};
    if (!read_edge(prof, recorder, SETTING_FROM, &from, error) ||
        !read_edge(prof, recorder, SETTING_TO, &to, error))
        return false;
    if (from.kind == to.kind && from.kind >= EDGE_FRAME && to.number <= from.number)
        return error_set(error, "the window from %s to %s is empty",
                         prof->settings.texts[SETTING_FROM], prof->settings.texts[SETTING_TO]);
    record_window(recorder, from, to);
    return true;
}

static bool apply_frames(const emuprof *prof, struct recorder *recorder, struct error *error)
{
    recorder->frames.deadline = prof->settings.deadline;
    if (!give_role(prof, recorder, SETTING_FRAME, ROLE_FRAME_START, error) ||
        !give_role(prof, recorder, SETTING_FRAME_END, ROLE_FRAME_END, error))
        return false;
    return !(prof->settings.texts[SETTING_FRAME] || prof->settings.texts[SETTING_FRAME_END]) ||
           frames_track(recorder) || error_no_memory(error);
}

bool markers_apply(emuprof *prof, struct error *error)
{
    for (size_t i = 0; i < prof->capture.follower_count; i++) {
        struct follower *follower = prof->capture.followers[i];
        if (!apply_stop(prof, follower, error) || !apply_frames(prof, &follower->recorder, error) ||
            !apply_window(prof, &follower->recorder, error))
            return false;
    }
    return true;
}
