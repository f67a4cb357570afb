/* The subcommands. Each gets its own name as argv[0] and gives an exit status. */
#ifndef EMUPROF_CLI_COMMANDS_H
#define EMUPROF_CLI_COMMANDS_H

enum exit_status {
    STATUS_GO_ON = -1, /* only within a command: its arguments are read, and there is work to do */
    STATUS_FINE = 0,
    STATUS_BAD_RESULT = 1, /* a regression, or firmware that failed, faulted or got stuck */
    STATUS_CANNOT = 2,     /* the job could not be done */
    STATUS_INTERRUPTED = 130
};

int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_annotate(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_whatif(int argc, char **argv);

#endif
