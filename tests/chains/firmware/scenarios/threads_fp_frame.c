/*
 * Threads start with a basic frame and are then stacked with the FP state.
 *
 * with exc_return 0xffffffe1
 * like threads_share_entry.c
 */
#include "threads_share_entry.c"
