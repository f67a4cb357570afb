#include "api/handle.h"
#include "base/unicorn_quirks.h"
#include "capture/translations.h"

bool emuprof_fast_stores(emuprof *prof)
{
    struct fast_stores **fast = &prof->capture.fast_stores;
    if (*fast) {
        fast_stores_refresh(*fast);
    } else if (!prof->is_detached && !unicorn_quirks().lacks_virtual_tlb) {
        struct error unsupported;
        const struct core *core = core_of(prof->uc, &unsupported);
        if (!core)
            return false;
        /* Nothing tells which pages the code that has run so far came from. */
        translations_drop(prof->uc, NULL, 0, UINT32_MAX);
        *fast = fast_stores_start(prof->uc, core);
    }
    return fast_stores_are_on(*fast);
}
