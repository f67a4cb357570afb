/*
 * Secure threads under a non-secure handler have r4 to r11 in their frames too.
 *
 * with exc_return 0xffffffc0
 * like threads_share_entry.c
 */
#include "threads_share_entry.c"
