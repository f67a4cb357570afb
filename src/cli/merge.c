#include <getopt.h>

#include "cli/common.h"
#include "edit/merge.h"
#include "file/file.h"

static const char help[] =
    "Usage: emuprof merge PROFILE... -o FILE\n"
    "Sums the profiles of several runs or CI shards into one.\n"
    "\n"
    "  -o, --output FILE  where the sum goes; - is standard output\n"
    "  -h, --help         show this help\n"
    "\n"
    "Counts add up. The worst call, the deepest stack and the longest masked stretch are the\n"
    "greatest of any run, and a run that failed makes the sum one that failed. The sum has no\n"
    "timeline.\n";

static bool write_sum(const void *sum, FILE *out, struct error *error)
{
    return profile_write(sum, out, error);
}

static bool add_file(struct merge *merge, const char *path, struct error *error)
{
    struct profile part;
    struct error cause;
    if (!cli_read_profile(&part, path, error))
        return false;
    bool added = merge_add(merge, &part, &cause);
    profile_free(&part);
    return added || error_set(error, "%s: %s", path, cause.message);
}

static bool merge_files(char **paths, int count, const char *output, struct error *error)
{
    for (int i = 0; i < count && !cli_is_stdout(output); i++) {
        if (!output_file_spares(output, paths[i], error))
            return false;
    }
    struct merge *merge = merge_new();
    bool ok = merge || error_no_memory(error);
    for (int i = 0; ok && i < count; i++)
        ok = add_file(merge, paths[i], error);
    struct profile sum = {0};
    ok = ok && merge_finish(merge, &sum, error) && cli_write(output, write_sum, &sum, error);
    profile_free(&sum);
    merge_free(merge);
    return ok;
}

int command_merge(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *output = NULL;
    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return STATUS_FINE;
        }
        if (option != 'o')
            return cli_bad_option(option, argv, options);
        output = optarg;
    }
    if (optind == argc)
        return cli_usage_error(argv[0], "give the profiles to sum");
    if (!output)
        return cli_usage_error(argv[0], "give -o FILE for the sum");

    struct error error;
    return merge_files(argv + optind, argc - optind, output, &error) ? STATUS_FINE
                                                                     : cli_fail(&error);
}
