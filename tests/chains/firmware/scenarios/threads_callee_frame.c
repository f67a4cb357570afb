/*
 * Secure threads under a non-secure handler have r4 to r11 in their frames too.
 *
 * with exc_return 0xffffffc0
 * with only mark
 * [worker] x4
 *   worker
 *     descend x3
 *       mark x3
 * [worker#2] x3
 *   worker
 *     descend x3
 *       mark x2
 *       descend x3
 *         mark x2
 */
#include "shared_entry.h"
