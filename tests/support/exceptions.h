/*
 * Cortex-M exceptions for the test hosts, stacked by the host as under any Unicorn emulator.
 * Priorities and nesting are left to each host.
 */
#ifndef EMUPROF_TESTS_EXCEPTIONS_H
#define EMUPROF_TESTS_EXCEPTIONS_H

#include "support/host.h"

enum {
    EXCEPTION_SVC = 11,
    EXCEPTION_SYSTICK = 15
};

/* What Unicorn's interrupt hook is given. */
enum {
    INTERRUPT_SVC = 2,
    INTERRUPT_RETURN = 8
};

/* EXC_RETURN for a basic frame and a return to a handler, and its bits. */
#define RETURN_BASIC 0xfffffff1U
enum {
    RETURN_PROCESS_STACK = 1 << 2,
    RETURN_THREAD = 1 << 3
};

#define FNC_RETURN 0xfefffffeU

/*
 * Stacks the frame that `kind` describes, and goes over to the main stack. Gives the EXC_RETURN,
 * which is `kind` with the stack's bit.
 */
uint32_t exceptions_stack(struct host *host, uint32_t kind);

/* Sets LR and xPSR for a handler, and gives its address. Without `sets_ipsr`, IPSR shows none. */
uint32_t exceptions_begin(struct host *host, uint32_t number, uint32_t exc_return, bool sets_ipsr);

/* Gives the address that was interrupted. */
uint32_t exceptions_unstack(struct host *host, uint32_t exc_return);

/* The first two together, from thread mode. The caller goes to the handler. */
uint32_t exceptions_enter(struct host *host, uint32_t number);

/* A host's `on_interrupt`, for SVC and for exception returns. */
bool exceptions_serve(struct host *host, uint32_t interrupt);

#endif
