#include "machine/hidden.h"

uc_err hidden_open(struct hidden *hidden, uc_engine *uc)
{
    hidden->size = uc_context_size(uc) / sizeof(uint32_t);
    return uc_context_alloc(uc, &hidden->context);
}

void hidden_free(struct hidden *hidden)
{
    if (hidden->context)
        uc_context_free(hidden->context);
}

size_t hidden_find(struct hidden *hidden, uc_engine *uc, int reg)
{
    const uint32_t mark = 0x5ec0de50;
    const uint32_t *words = hidden_save(hidden, uc);
    uc_context_reg_write(hidden->context, reg, &mark);
    for (size_t place = 0; place < hidden->size; place++) {
        if (words[place] == mark)
            return place;
    }
    return 0;
}

uint32_t *hidden_save(struct hidden *hidden, uc_engine *uc)
{
    uc_context_save(uc, hidden->context);
    return (uint32_t *)hidden->context;
}

void hidden_restore(struct hidden *hidden, uc_engine *uc)
{
    uc_context_restore(uc, hidden->context);
}
