/*
 * Cortex-M exceptions for the plain host, stacked by the host as under any Unicorn emulator.
 * They have no priorities and no FP frame.
 */
#ifndef EMUPROF_TESTS_EXCEPTIONS_H
#define EMUPROF_TESTS_EXCEPTIONS_H

#include "support/host.h"

enum {
    EXCEPTION_SVC = 11,
    EXCEPTION_SYSTICK = 15
};

/* Stacks a frame for thread mode, and gives the handler's address for the caller to go to. */
uint32_t exceptions_enter(struct host *host, uint32_t number);

/* A host's `on_interrupt`, for SVC and for exception returns. */
bool exceptions_serve(struct host *host, uint32_t interrupt);

#endif
