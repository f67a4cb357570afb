/*
 * A host's own account of a run, one Thumb instruction at a time. It shares no code with the
 * profiler, and needs none of its guesses: the host says when contexts change.
 */
#ifndef EMUPROF_TESTS_LOG_H
#define EMUPROF_TESTS_LOG_H

#include "support/host.h"

enum {
    LOG_MOST_FUNCTIONS = 128,
    LOG_MOST_DEPTH = 64
};

struct log_node {
    char *chain;
    int function;
    uint64_t self;
    uint64_t calls;
    struct log_node *first_child;
    struct log_node *sibling;
};

struct log_call {
    struct log_node *node;
    uint32_t return_address;
    bool by_jump;
};

/* A thread or a running handler. Zero it to start it again. */
struct log_context {
    const char *name; /* NULL to name it after its first function */
    struct log_call calls[LOG_MOST_DEPTH];
    int depth;
    uint32_t next; /* the address after its last instruction */
    bool is_calling;
    bool is_jumping; /* to a place that its instruction names, so not returning */
    int it_slots;
};

struct log {
    uc_engine *uc;
    struct log_function {
        char *name;
        uint32_t address;
        uint32_t size;
    } functions[LOG_MOST_FUNCTIONS];
    int function_count;
    struct log_node top; /* its children are the contexts */
    uint64_t instructions;
};

void log_add_functions(struct log *log, const struct elf_file *file, uint32_t offset);

/* The context has got to this address, which it may or may not run. */
void log_arrive(struct log *log, struct log_context *context, uint32_t address);
void log_run(struct log *log, struct log_context *context, uint32_t address);

/* Frees the log and gives its chains in the form of struct outcome. */
char *log_finish(struct log *log);

uint32_t thumb_size_at(uc_engine *uc, uint32_t address);

/* With the first halfword of a wide instruction in the high bits, as manuals write it. */
uint32_t thumb_encoding_at(uc_engine *uc, uint32_t address);

#endif
