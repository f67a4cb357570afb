/* What profiling costs beside the run: time to open and write, and memory. */
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "bench/bench.h"
#include "support/files.h"
#include "support/require.h"

static double kilobytes_of(const char *path)
{
    struct stat status;
    require(stat(path, &status) == 0, "%s is missing", path);
    return (double)status.st_size / 1024;
}

static void print_files(const struct settings *settings)
{
    static const struct workload workloads[] = {
        {"sort", FIRMWARE("sort_m4_O2"), 10, NULL, 0},
        {"printf", FIRMWARE("printf_m4_O2"), 40, NULL, 0},
        {"duktape", FIRMWARE("duktape_m4_O2"), 60, NULL, 0},
        {"megabyte", FIRMWARE("megabyte_m4_O2"), 4, NULL, 0},
    };
    printf("\nfiles: Opening, and writing the tables and all three "
           "files\n%-12s%9s%9s%10s%12s%15s%9s\n",
           "workload", "millions", "open ms", "write ms", "profile KB", "speedscope KB", "page KB");
    for (size_t i = 0; i < ARRAY_LENGTH(workloads); i++) {
        if (!workload_is_chosen(settings, workloads[i].name))
            continue;
        struct measurement best = {.open = INFINITY, .write = INFINITY};
        for (unsigned repeat = 0; repeat < settings->repeats; repeat++) {
            struct measurement result =
                measure(&workloads[i], settings->scale, VARIANT_EMUPROF, 0, true);
            best.open = fmin(best.open, result.open);
            best.write = fmin(best.write, result.write);
            best.instructions = result.instructions;
        }
        printf("%-12s%9.1f%9.1f%10.1f%12.0f%15.0f%9.0f\n", workloads[i].name,
               (double)best.instructions / 1e6, best.open * 1e3, best.write * 1e3,
               kilobytes_of("out.emuprof.json"), kilobytes_of("out.speedscope.json"),
               kilobytes_of("out.html"));
    }
}

struct peak {
    double megabytes;
    uint64_t instructions;
};

/* A process has only one peak, so each run gets its own. */
static struct peak measure_peak(const struct workload *workload, double scale, enum variant variant)
{
    int ends[2];
    require(pipe(ends) == 0, "no pipe");
    struct peak peak;
    pid_t child = fork();
    if (child == 0) {
        peak.instructions = measure(workload, scale, variant, 0, true).instructions;
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        peak.megabytes = (double)usage.ru_maxrss / 1024;
        _exit(write(ends[1], &peak, sizeof peak) != sizeof peak);
    }
    close(ends[1]);
    require(read(ends[0], &peak, sizeof peak) == sizeof peak, "a run failed");
    close(ends[0]);
    waitpid(child, NULL, 0);
    return peak;
}

static void print_memory(const struct settings *settings)
{
    static const struct workload workload = {"duktape", FIRMWARE("duktape_m4_O2"), 32, NULL, 0};
    if (!workload_is_chosen(settings, workload.name))
        return;
    printf("\nmemory: Peak resident size for Duktape, writing included\n%12s%10s%13s%10s%9s\n",
           "millions", "bare MB", "profiled MB", "added MB", "page KB");
    struct peak bare = measure_peak(&workload, settings->scale, VARIANT_BARE);
    for (unsigned length = 1; length <= 100; length *= 10) {
        struct peak peak = measure_peak(&workload, settings->scale * length, VARIANT_EMUPROF);
        printf("%12.0f%10.1f%13.1f%10.1f%9.0f\n", (double)peak.instructions / 1e6, bare.megabytes,
               peak.megabytes, peak.megabytes - bare.megabytes, kilobytes_of("out.html"));
    }
}

void footprint_tables(const struct settings *settings)
{
    if (table_is_chosen(settings, "memory"))
        print_memory(settings);
    if (table_is_chosen(settings, "files"))
        print_files(settings);
}
