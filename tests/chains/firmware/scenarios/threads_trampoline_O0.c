/*
 * Without optimisation, a trampoline is longer and makes no tail call.
 *
 * like threads_trampoline.c
 */
#include "threads_trampoline.c"
