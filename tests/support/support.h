/* Everything that a cmocka test includes. */
#ifndef EMUPROF_TESTS_SUPPORT_H
#define EMUPROF_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "support/command.h"
#include "support/files.h"
#include "support/host.h"
#include "support/qemu.h"
#include "support/random.h"
#include "support/require.h"

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        const char *part_ = (part);                                                                \
        if (!strstr(whole_, part_))                                                                \
            fail_msg("\"%s\" is not in:\n%s", part_, whole_);                                      \
    } while (0)

#endif
