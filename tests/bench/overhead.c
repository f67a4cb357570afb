/* The time of each variant over that of bare Unicorn. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <unicorn/unicorn.h>

#include "base/array.h"
#include "bench/bench.h"
#include "support/files.h"
#include "support/require.h"

#define ARM(kind) #kind, FIRMWARE(#kind "_m4_O2")
#define RV32(kind) #kind, FIRMWARE(#kind "_rv32_O2")
#define COLUMN(variant) (1u << VARIANT_##variant)
#define HOOKS                                                                                      \
    (COLUMN(BLOCK_HOOK) | COLUMN(CODE_HOOK) | COLUMN(BASELINE) | COLUMN(EMUPROF) |                 \
     COLUMN(EMUPROF_CODE))

static const char *const headings[VARIANT_COUNT] = {
    "bare",         "block-hook", "code-hook", "baseline", "emuprof",
    "emuprof-code", "wall",       "frames",    "run",
};

static const struct workload core[] = {
    {ARM(duktape), 60, "duk_pcall", 0}, {ARM(image), 40, "stbi__load_and_postprocess_8bit", 0},
    {ARM(softfloat), 3000, "atan2", 0}, {ARM(sort), 400, "sort_round", 0},
    {ARM(crypto), 5000, "crc32", 0},    {ARM(recursion), 450, "solve_round", 0},
    {ARM(printf), 1000, "snprintf", 0}, {ARM(dsp), 4000, "filter", 0},
    {ARM(cxx), 700, "__cxa_throw", 0},  {0},
};

static const struct workload stress[] = {
    {ARM(leaf), 7000, NULL, 0}, {ARM(indirect), 700, NULL, 0}, {ARM(deep), 100, NULL, 0},
    {ARM(crowd), 300, NULL, 0}, {ARM(megabyte), 20, NULL, 0},  {0},
};

static const struct workload exceptions[] = {
    {ARM(syscalls), 2500, NULL, 0},
    {ARM(threads), 400, NULL, 0},
    {"systick", FIRMWARE("dsp_m4_O2"), 2000, NULL, 1000},
    {0},
};

static const struct workload rv32[] = {
    {RV32(image), 40, NULL, 0},      {RV32(softfloat), 2000, NULL, 0},
    {RV32(sort), 600, NULL, 0},      {RV32(crypto), 5000, NULL, 0},
    {RV32(recursion), 500, NULL, 0}, {RV32(printf), 1000, NULL, 0},
    {RV32(dsp), 4000, NULL, 0},      {0},
};

static const struct table {
    const char *name;
    const char *title;
    const struct workload *workloads;
    unsigned columns;
    double scale;
    size_t count;
    uint32_t tick_period;
} tables[] = {
    {"core", "Cortex-M4, -O2", core, HOOKS, 1, 0, 0},
    {"stress", "Hard cases", stress, HOOKS, 1, 0, 0},
    {"exceptions", "Interrupts and threads", exceptions, HOOKS, 1, 0, 0},
    {"rv32", "RV32IMAC, -O2", rv32, HOOKS, 1, 0, 0},
    {"modes", "Modes", core, COLUMN(EMUPROF) | COLUMN(FRAMES) | COLUMN(WALL), 1, 0, 0},
    {"slices", "Slices of 500,000", core, COLUMN(BLOCK_HOOK) | COLUMN(EMUPROF), 0.5, 500000, 0},
    {"slices", "Slices of 2", core, COLUMN(BLOCK_HOOK) | COLUMN(EMUPROF), 0.01, 2, 0},
    {"run", "The whole command, against slices of one SysTick period of 100,000", core, COLUMN(RUN),
     4, 0, 100000},
};

static unsigned choose_columns(const struct settings *settings, unsigned offered)
{
    if (!settings->columns)
        return offered;
    char list[256];
    snprintf(list, sizeof list, "%s", settings->columns);
    unsigned chosen = 0;
    for (const char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
        unsigned variant = 0;
        while (variant < VARIANT_COUNT && strcmp(word, headings[variant]) != 0)
            variant++;
        require(variant < VARIANT_COUNT, "there is no column %s", word);
        chosen |= 1u << variant;
    }
    return offered & chosen;
}

struct row {
    double seconds[VARIANT_COUNT];
    uint64_t instructions;
    bool guests_differ;
};

/* The variants take turns, so that a busy spell on the machine falls on all alike. */
static struct row measure_row(const struct settings *settings, const struct table *table,
                              struct workload workload, unsigned columns)
{
    if (table->tick_period)
        workload.tick_period = table->tick_period;
    struct row row = {0};
    struct measurement bare = {0};
    for (unsigned repeat = 0; repeat < settings->repeats; repeat++) {
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
            if (variant != VARIANT_BARE && !(columns >> variant & 1))
                continue;
            struct measurement result =
                measure(&workload, table->scale * settings->scale, variant, table->count, false);
            if (variant == VARIANT_BARE)
                bare = result;
            if (variant == VARIANT_EMUPROF)
                row.instructions = result.instructions;
            if (repeat == 0 || result.run < row.seconds[variant])
                row.seconds[variant] = result.run;
            row.guests_differ |= strncmp(result.console, bare.console, strlen(bare.console)) != 0;
        }
    }
    return row;
}

static void print_heading(const struct table *table, unsigned columns)
{
    printf("\n%s: %s\n%-12s%9s%9s", table->name, table->title, "workload", "millions", "bare ms");
    for (unsigned variant = 0; variant < VARIANT_COUNT; variant++)
        if (columns >> variant & 1)
            printf("%13s", headings[variant]);
    putchar('\n');
}

/* Bare Unicorn 2.0 corrupts this guest when a slice ends in an IT block, and it then never ends. */
static bool has_no_bare_run(const struct table *table, const struct workload *workload)
{
    return table->tick_period && uc_version(NULL, NULL) >> 16 == 0x0200 &&
           strcmp(workload->name, "softfloat") == 0;
}

static void print_table(const struct settings *settings, const struct table *table,
                        unsigned columns)
{
    double log_sums[VARIANT_COUNT] = {0};
    unsigned row_count = 0;
    for (const struct workload *workload = table->workloads; workload->name; workload++) {
        if (!workload_is_chosen(settings, workload->name) || has_no_bare_run(table, workload))
            continue;
        if (row_count++ == 0)
            print_heading(table, columns);
        struct row row = measure_row(settings, table, *workload, columns);
        char millions[16] = "";
        if (row.instructions)
            snprintf(millions, sizeof millions, "%.1f", (double)row.instructions / 1e6);
        printf("%-12s%9s%9.0f", workload->name, millions, row.seconds[VARIANT_BARE] * 1e3);
        for (unsigned variant = 0; variant < VARIANT_COUNT; variant++) {
            if (columns >> variant & 1) {
                double ratio = row.seconds[variant] / row.seconds[VARIANT_BARE];
                log_sums[variant] += log(ratio);
                printf("%13.2f", ratio);
            }
        }
        puts(row.guests_differ ? "  (the guest's results differ)" : "");
    }
    if (row_count < 2)
        return;
    printf("%-30s", "geometric mean");
    for (unsigned variant = 0; variant < VARIANT_COUNT; variant++)
        if (columns >> variant & 1)
            printf("%13.3f", exp(log_sums[variant] / row_count));
    putchar('\n');
}

void overhead_tables(const struct settings *settings)
{
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        unsigned columns = choose_columns(settings, tables[i].columns);
        if (columns && table_is_chosen(settings, tables[i].name))
            print_table(settings, &tables[i], columns);
    }
}
