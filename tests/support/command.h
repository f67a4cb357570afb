/* Running a program, found on PATH, with no shell and no standard input. */
#ifndef EMUPROF_TESTS_COMMAND_H
#define EMUPROF_TESTS_COMMAND_H

#include <stdio.h>
#include <sys/types.h>

struct command {
    int status; /* the exit status, or 128 plus the signal */
    char *out;
    size_t out_size;
    char *err;
    double cpu_seconds;
    long peak_kilobytes;

    pid_t pid; /* these serve between command_start and command_wait */
    FILE *out_file;
    FILE *err_file;
};

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RUN(...) command_run_program(ARGUMENTS(__VA_ARGS__))
#define RUN_EMUPROF(...) RUN(EMUPROF_COMMAND, __VA_ARGS__)

/* The standard output, from malloc, of a program that must succeed. */
#define OUTPUT_OF(...) command_output(ARGUMENTS(__VA_ARGS__))

struct command command_run_program(const char *const *arguments);
char *command_output(const char *const *arguments);

/* Standard output goes to the descriptor `out`, or is captured if that is -1. */
struct command command_start(const char *const *arguments, int out);
void command_wait(struct command *command);

void command_free(struct command *command);

#endif
