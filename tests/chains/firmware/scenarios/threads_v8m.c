/*
 * Non-secure threads on ARMv8-M return from handlers with 0xFFFFFFBC.
 *
 * with exc_return 0xffffffb0
 * like threads_share_entry.c
 */
#define FIRST_EXC_RETURN 0xFFFFFFBC
#include "threads_share_entry.c"
