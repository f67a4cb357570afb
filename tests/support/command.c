#define _DEFAULT_SOURCE /* wait4 */
#include "support/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"
#include "support/require.h"

extern char **environ;

struct command command_start(const char *const *arguments, int out)
{
    struct command command = {.out_file = tmpfile(), .err_file = tmpfile()};
    require(command.out_file && command.err_file, "no temporary file: %s", strerror(errno));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out < 0 ? fileno(command.out_file) : out,
                                     STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(command.err_file), STDERR_FILENO);
    int cause =
        posix_spawnp(&command.pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    require(!cause, "cannot run %s: %s", arguments[0], strerror(cause));
    return command;
}

static char *collect(FILE *file, size_t *size)
{
    rewind(file);
    char *text = file_read_stream(file, size);
    fclose(file);
    return text;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

void command_wait(struct command *command)
{
    int status;
    struct rusage usage;
    require(wait4(command->pid, &status, 0, &usage) == command->pid, "wait: %s", strerror(errno));
    command->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    command->cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    command->peak_kilobytes = usage.ru_maxrss;
    command->out = collect(command->out_file, &command->out_size);
    command->err = collect(command->err_file, NULL);
}

struct command command_run_program(const char *const *arguments)
{
    struct command command = command_start(arguments, -1);
    command_wait(&command);
    return command;
}

char *command_output(const char *const *arguments)
{
    struct command command = command_run_program(arguments);
    require(command.status == 0, "%s ended with status %d:\n%s%s", arguments[0], command.status,
            command.out, command.err);
    free(command.err);
    return command.out;
}

void command_free(struct command *command)
{
    free(command->out);
    free(command->err);
}
