/* The boot timeline: each phase with a bar that shows when it ran. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "query/phases.h"
#include "summary/report.h"

enum {
    USUAL_CELLS = 32,
    LEAST_CELLS = 16,
    ROOM_FOR_THE_REST = 68
};

static size_t cell_count_for(size_t width)
{
    if (width == SIZE_MAX)
        return USUAL_CELLS;
    size_t count = width > ROOM_FOR_THE_REST ? (width - ROOM_FOR_THE_REST) * 2 / 3 : 0;
    return (size_t)fmin(fmax((double)count, LEAST_CELLS), PHASES_MOST_CELLS);
}

static void add_bar(struct table *table, const struct phase *phase, size_t cell_count)
{
    static const char *const heights[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    char bar[PHASES_MOST_CELLS * sizeof "█"];
    char *end = bar;
    for (size_t i = 0; i < cell_count; i++) {
        double eighths = phase->cells[i] < 1e-9 ? 0 : fmax(1, round(phase->cells[i] * 8));
        end = stpcpy(end, heights[(size_t)fmin(eighths, 8)]);
    }
    table_add(table, bar);
}

/* Names the wrappers that were passed through only by the last of them. */
static char *label_of(const struct sheet *sheet, const struct phase *phase, bool has_parts)
{
    if (phase->node == PROFILE_NONE)
        return strdup("(other contexts)");
    const struct profile_node *nodes = sheet->profile->nodes;
    char *top = sheet_node_name(sheet, phase->node);
    const char *joint = "";
    const char *last = "";
    if (phase->opened != phase->node && has_parts) {
        bool is_child = nodes[phase->opened].parent == phase->node;
        joint = is_child ? " › " : " › … › ";
        last = sheet->names[nodes[phase->opened].function];
    }
    char *label =
        top ? text_format("%*s%s%s%s", (int)phase->level * 2, "", top, joint, last) : NULL;
    free(top);
    return label;
}

static void print_heading(struct sheet *sheet, uint32_t index, uint64_t busy)
{
    const struct profile_core *core = &sheet->profile->cores[index];
    bool several = sheet->profile->core_count > 1;
    bool has_idle = totals_of_core(&sheet->totals, sheet->profile, index).total > busy;
    bool sampled = core->timeline.resolution > 1;
    char *title =
        text_format("Boot timeline%s%s", several ? " of " : "", several ? core->name : "");
    char *remark =
        text_format("%s%s%s%s", has_idle ? "idle left out" : "", has_idle && sampled ? "; " : "",
                    sampled ? "start and bars sampled, one in " : "",
                    sampled ? number_grouped(core->timeline.resolution).text : "");
    if (title && remark)
        sheet_heading(sheet, title, remark);
    sheet->failed |= !title || !remark;
    free(title);
    free(remark);
}

static void print_phases(struct sheet *sheet, const struct phases *phases, size_t cell_count)
{
    const struct column columns[] = {
        {"start", .spare = 2},     {sheet->unit, .spare = 1},  {"share", .tone = TONE_BOLD},
        {"", .tone = TONE_ACCENT}, {"phase", .is_text = true}, {0},
    };
    struct table table = {.columns = columns};
    for (size_t i = 0; i < phases->count; i++) {
        const struct phase *phase = &phases->items[i];
        table_add(&table, phase->start == UINT64_MAX ? "" : number_grouped(phase->start).text);
        table_count(&table, phase->busy);
        table_add(&table, number_percent(phase->busy, phases->busy).text);
        add_bar(&table, phase, cell_count);
        table_take(&table, label_of(sheet, phase, i + 1 < phases->count && phase[1].parent == i));
    }
    sheet_print(sheet, &table);
}

void section_timelines(struct sheet *sheet)
{
    size_t cell_count = cell_count_for(sheet->terminal.width);
    for (uint32_t core = 0; core < sheet->profile->core_count; core++) {
        if (!sheet->profile->cores[core].timeline.span_count)
            continue;
        struct phases phases;
        sheet->failed |= !phases_find(&phases, sheet->profile, &sheet->totals, core, cell_count);
        if (phases.count) {
            print_heading(sheet, core, phases.busy);
            print_phases(sheet, &phases, cell_count);
        }
    }
}
