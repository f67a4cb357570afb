#include "machine/systick.h"

enum {
    CSR_ENABLE = 1 << 0,
    CSR_TICKINT = 1 << 1,
    CSR_WRITABLE = 7,
    CSR_COUNTFLAG = 1 << 16,
    COUNTER_MASK = 0xffffff
};

/* From zero, it takes one tick to reload. With a reload value of zero it stays there. */
static void count_from(struct systick *systick, uint32_t value, uint64_t now)
{
    systick->held = value;
    systick->loaded = value ? value : systick->reload;
    systick->is_counting = systick->control & CSR_ENABLE && systick->loaded != 0;
    systick->zero_at = now + systick->loaded + (value == 0);
}

static uint32_t current_value(const struct systick *systick, uint64_t now)
{
    if (!systick->is_counting)
        return systick->held;
    uint64_t left = systick->zero_at - now;
    return left > systick->loaded ? 0 : (uint32_t)left;
}

bool systick_advance(struct systick *systick, uint64_t now)
{
    if (!systick->is_counting || now < systick->zero_at)
        return false;
    count_from(systick, 0, now - (now - systick->zero_at) % (systick->reload + 1));
    systick->has_counted_down = true;
    return systick->control & CSR_TICKINT;
}

uint64_t systick_next(const struct systick *systick)
{
    return systick->is_counting && systick->control & CSR_TICKINT ? systick->zero_at : UINT64_MAX;
}

uint32_t systick_read(struct systick *systick, enum systick_register reg, uint64_t now)
{
    uint32_t flag = systick->has_counted_down ? CSR_COUNTFLAG : 0;
    switch (reg) {
    case SYSTICK_CSR:
        systick->has_counted_down = false;
        return systick->control | flag;
    case SYSTICK_RVR:
        return systick->reload;
    case SYSTICK_CVR:
        return current_value(systick, now);
    default:
        return 0; /* no calibration value is known */
    }
}

void systick_write(struct systick *systick, enum systick_register reg, uint32_t value,
                   uint32_t mask, uint64_t now)
{
    uint32_t current = current_value(systick, now);
    uint32_t control = systick->control;
    if (reg == SYSTICK_CSR)
        systick->control = ((control & ~mask) | value) & CSR_WRITABLE;
    if (reg == SYSTICK_RVR)
        systick->reload = ((systick->reload & ~mask) | value) & COUNTER_MASK;
    if (reg == SYSTICK_CVR) {
        current = 0;
        systick->has_counted_down = false;
    }
    if (reg == SYSTICK_CVR || !systick->is_counting || (control ^ systick->control) & CSR_ENABLE)
        count_from(systick, current, now);
}
