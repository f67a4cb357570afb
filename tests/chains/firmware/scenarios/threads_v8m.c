/*
 * Non-secure threads on ARMv8-M return from handlers with 0xFFFFFFBC.
 *
 * with exc_return 0xffffffb0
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
#define FIRST_EXC_RETURN 0xFFFFFFBC
#include "shared_entry.h"
