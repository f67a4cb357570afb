#include "capture/stop_exit.h"

#include <stdlib.h>

#include "base/array.h"

bool stop_exit_engine_has_any(uc_engine *uc, size_t *count)
{
    return uc_ctl(uc, UNICORN_READ(UC_CTL_UC_EXITS_CNT, 1), count) == UC_ERR_OK;
}

bool stop_exit_set(struct stop_exit *stop_exit, uc_engine *uc, uint32_t address, uint64_t until,
                   const struct stop_exit *outer)
{
    size_t count = 0;
    bool had_exits = stop_exit_engine_has_any(uc, &count);
    bool are_hosts = had_exits && (!outer || !outer->exits || outer->are_hosts);
    uint64_t *exits = array_new(count + 2, sizeof *exits);
    *stop_exit = (struct stop_exit){exits, count, had_exits, are_hosts};
    if (!exits)
        return false;
    if (had_exits)
        uc_ctl(uc, UNICORN_READ(UC_CTL_UC_EXITS, 2), exits, count);
    else
        uc_ctl_exits_enable(uc);
    exits[count] = address;
    exits[count + 1] = until;
    uc_ctl_set_exits(uc, are_hosts ? exits : exits + count, are_hosts ? count + 1 : 2);
    return true;
}

void stop_exit_clear(struct stop_exit *stop_exit, uc_engine *uc)
{
    if (!stop_exit->exits)
        return;
    uc_ctl_set_exits(uc, stop_exit->exits, stop_exit->count);
    if (!stop_exit->had_exits)
        uc_ctl_exits_disable(uc);
    free(stop_exit->exits);
    stop_exit->exits = NULL;
}
