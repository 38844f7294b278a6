/* Stands in for Valgrind in the tests of the recorder's core. */
#ifndef VGT_TESTS_CORE_HOST_H
#define VGT_TESTS_CORE_HOST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/regions.h"
#include "core_random.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The made-up program: functions of one size, side by side. The last is a PLT. */
enum {
    TEST_FUNCTIONS = 64,
    TEST_PLT = TEST_FUNCTIONS - 1,
    TEST_FUNCTION_BYTES = 1 << 20,
    TEST_CALL_BYTES = 5
};

Function *test_function(uint64_t index);

/* How many blocks from host_alloc have not been freed. */
extern size_t test_live_blocks;
/* What host_path_gained adds to. */
extern OpenRegions test_regions;

/* How often host_handler_left was called, by its argument `returned`. */
extern unsigned test_handlers_left[2];

/* Begins a new stream, as a forked child does. */
void test_start_stream(void);
/* Passes each record that was written since the last time to `visit`. Fails on a bad chunk. */
void test_read_records(void (*visit)(const VgtRecord *record));

#endif
