/* cmocka, and assertions that the viewer's tests share. */
#ifndef VGT_TESTS_VIEWER_CHECK_H
#define VGT_TESTS_VIEWER_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "viewer_synthetic.h"

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

#define assert_contains(text, part)                  \
    do {                                             \
        if (!strstr(text, part))                     \
            fail_msg("no '%s' in:\n%s", part, text); \
    } while (0)

#endif
