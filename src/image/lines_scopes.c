/* Finds the function and the innermost inlined call that hold each of a unit's queries. */
#include "image/lines.h"

#ifdef EMUPROF_HAVE_LIBDW

#include "base/array.h"
#include "image/lines_unit.h"

struct scope_search {
    struct lines *lines;
    size_t homeless; /* claimed queries that no function holds yet */
    bool everywhere;
    uint32_t around[DEBUG_DEEPEST]; /* the scope that holds the entries at each depth */
};

/* A function takes the queries that have no scope yet. An inlined call takes them from the scopes
 * round it. */
static bool may_take(const struct lines *lines, const struct partial_answer *finding,
                     const struct scope *scope)
{
    if (finding->unit != lines->unit_number)
        return false;
    if (finding->scope == SOURCE_NONE)
        return scope->parent == SOURCE_NONE;
    const struct scope *holder = &lines->scopes[finding->scope];
    return holder->function == scope->function && holder->depth < scope->depth;
}

/* Gives the queries in the entry's ranges to the scope that is about to be added. */
static size_t take_queries(struct lines *lines, struct scope *scope)
{
    size_t taken = 0;
    Dwarf_Addr base;
    Dwarf_Addr low;
    Dwarf_Addr high;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&scope->entry, at, &base, &low, &high)) > 0;) {
        if (scope->parent == SOURCE_NONE && low <= 1 &&
            !zero_is_live(lines, &scope->entry, high - low))
            continue;
        struct query_span span = lines_span(lines, low, high);
        for (size_t i = span.first; i < span.end; i++) {
            if (may_take(lines, &lines->findings[i], scope)) {
                lines->findings[i].scope = (uint32_t)lines->scope_count;
                taken++;
            }
        }
    }
    return taken;
}

/* Gives the new scope, or SOURCE_NONE if it would hold no query. */
static uint32_t add_scope(struct scope_search *search, const Dwarf_Die *entry, uint32_t parent)
{
    struct lines *lines = search->lines;
    if (!ARRAY_RESERVE(lines->scopes, lines->scope_capacity, lines->scope_count + 1)) {
        lines->map->out_of_memory = true;
        return SOURCE_NONE;
    }
    uint32_t index = (uint32_t)lines->scope_count;
    struct scope *scope = &lines->scopes[index];
    *scope = (struct scope){.entry = *entry, .parent = parent, .function = index};
    if (parent != SOURCE_NONE) {
        scope->function = lines->scopes[parent].function;
        scope->depth = lines->scopes[parent].depth + 1;
    }
    size_t taken = take_queries(lines, scope);
    if (parent == SOURCE_NONE)
        search->homeless -= taken;
    lines->scope_count += taken > 0;
    return taken > 0 ? index : SOURCE_NONE;
}

/* Gives whether the entry's children may matter. */
static bool visit(struct scope_search *search, Dwarf_Die *entry, size_t depth)
{
    uint32_t *scope = &search->around[depth];
    *scope = search->around[depth - 1];
    int tag = dwarf_tag(entry);
    if (tag == DW_TAG_subprogram)
        *scope = add_scope(search, entry, SOURCE_NONE);
    else if (tag == DW_TAG_inlined_subroutine && *scope != SOURCE_NONE)
        *scope = add_scope(search, entry, *scope);
    else if (tag != DW_TAG_lexical_block && tag != DW_TAG_try_block && tag != DW_TAG_catch_block)
        *scope = SOURCE_NONE;
    return *scope != SOURCE_NONE || tag == DW_TAG_namespace || search->everywhere;
}

static void search_unit(struct scope_search *search)
{
    struct debug_walk *walk = &search->lines->walk;
    Dwarf_Die unit = debug_full_unit(&search->lines->unit);
    debug_walk_begin(walk, &unit);
    bool descend = true;
    for (Dwarf_Die *entry; (entry = debug_walk_next(walk, descend));) {
        if (search->homeless == 0 && walk->depth == 1)
            return;
        descend = visit(search, entry, walk->depth);
    }
}

void scopes_find(struct lines *lines)
{
    struct scope_search search = {
        .lines = lines, .homeless = lines->claimed_count, .around = {SOURCE_NONE}};
    lines->scope_count = 0;
    search_unit(&search);

    /* Types are most of a unit, and hold code only for lambdas and Rust's methods. */
    search.everywhere = true;
    if (search.homeless > 0)
        search_unit(&search);
}

#endif
