/* The syscall table and its decoder. tests/cli/syscalls.bats holds both against strace. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "analysis/syscall_text.h"
#include "analysis/syscall_variants.h"
#include "format/syscalls.h"

enum {
    BEYOND_LAST_SYSCALL = 600
};

#define STRINGS(literal) ((VgtBytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define ARGUMENTS(...) ((const int64_t[VGT_MAX_SYSCALL_ARGUMENTS]){__VA_ARGS__})

static char *call_text(uint64_t number, const int64_t *arguments, VgtBytes strings)
{
    VgtRecord record = {.kind = VGT_RECORD_SYSCALL,
                        .syscall = {.number = number,
                                    .argument0 = arguments[0],
                                    .argument1 = arguments[1],
                                    .argument2 = arguments[2],
                                    .argument3 = arguments[3],
                                    .argument4 = arguments[4],
                                    .argument5 = arguments[5],
                                    .strings = strings}};
    GString *text = g_string_new(NULL);
    syscall_append_call(text, &record);
    return g_string_free(text, FALSE);
}

static void assert_call(uint64_t number, const int64_t *arguments, VgtBytes strings,
                        const char *expected)
{
    g_autofree char *text = call_text(number, arguments, strings);
    assert_string_equal(text, expected);
}

static void assert_result(uint64_t number, int64_t result, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    syscall_append_result(text, number, result);
    assert_string_equal(text->str, expected);
}

static void ignored_arguments_are_hidden(void **state G_GNUC_UNUSED)
{
    assert_call(SYS_openat, ARGUMENTS(AT_FDCWD, 8, O_CLOEXEC, 0644), STRINGS("/x\0"),
                "openat(AT_FDCWD, \"/x\", O_RDONLY|O_CLOEXEC)");
    assert_call(SYS_openat, ARGUMENTS(3, 8, O_WRONLY | O_CREAT, 0644), STRINGS("x\0"),
                "openat(3, \"x\", O_WRONLY|O_CREAT, 0644)");
    assert_call(SYS_fcntl, ARGUMENTS(1, F_GETFL, 77), STRINGS(""), "fcntl(1, F_GETFL)");
}

static void ints_lose_the_upper_half_of_their_register(void **state G_GNUC_UNUSED)
{
    assert_call(SYS_close, ARGUMENTS(0x1234500000007), STRINGS(""), "close(7)");
    assert_call(SYS_mmap, ARGUMENTS(0, 1L << 32, 0, MAP_PRIVATE, 0xffffffff), STRINGS(""),
                "mmap(NULL, 4294967296, PROT_NONE, MAP_PRIVATE, -1, 0)");
}

static void unknown_values_stay_visible(void **state G_GNUC_UNUSED)
{
    assert_call(SYS_access, ARGUMENTS(8, R_OK | 0x100), STRINGS("a\0"),
                "access(\"a\", R_OK|0x100)");
    assert_call(SYS_lseek, ARGUMENTS(0, -5, 99), STRINGS(""), "lseek(0, -5, 99)");
    assert_call(999, ARGUMENTS(1, 2), STRINGS(""), "syscall_999(0x1, 0x2, 0, 0, 0, 0)");
}

static void strings_are_escaped_and_may_be_missing(void **state G_GNUC_UNUSED)
{
    assert_call(SYS_rename, ARGUMENTS(8, 16), STRINGS("\033[2J\"\n\377\0unended"),
                "rename(\"\\033[2J\\\"\\n\\377\", \"unended\")");
    assert_call(SYS_rename, ARGUMENTS(0, 16), STRINGS("\0b\0"), "rename(NULL, \"b\")");
    assert_call(SYS_rename, ARGUMENTS(8, 16), STRINGS("\0"), "rename(\"\", 0x10)");
}

static void results_follow_the_call(void **state G_GNUC_UNUSED)
{
    assert_result(SYS_openat, 3, "3");
    assert_result(SYS_mmap, 0x4000, "0x4000");
    assert_result(SYS_umask, 022, "022");
    assert_result(SYS_lseek, 1L << 40, "1099511627776");
    assert_result(SYS_mmap, -ENOENT, "-1 ENOENT (No such file or directory)");
    assert_result(SYS_read, -4095, "-1 errno_4095");
    assert_result(999, INT64_MIN, "-9223372036854775808");
}

static void every_number_has_a_name(void **state G_GNUC_UNUSED)
{
    assert_string_equal(signal_name(SIGSEGV), "SIGSEGV");
    assert_string_equal(signal_name(SIGIO), "SIGIO");
    assert_string_equal(signal_name(34), "SIGRT_2");
    assert_string_equal(signal_name(1UL << 32 | SIGSEGV), "signal_4294967307");
    assert_string_equal(errno_name(-1), "errno_-1");
    assert_string_equal(syscall_name(UINT64_MAX), "syscall_18446744073709551615");
    for (uint64_t number = 0; number < 70; number++)
        assert_null(strstr(signal_name(number), "null"));
}

static size_t count_strings(const char *letters)
{
    size_t count = 0;
    for (; *letters; letters++)
        count += *letters == VGT_ARGUMENT_STRING;
    return count;
}

static void buffers_and_environments_are_never_strings(void **state G_GNUC_UNUSED)
{
    assert_int_equal(count_strings(vgt_syscall(SYS_write)->arguments), 0);
    assert_int_equal(count_strings(vgt_syscall(SYS_sendto)->arguments), 0);
    assert_string_equal(vgt_syscall(SYS_execve)->arguments, "spp");
    assert_string_equal(vgt_syscall(SYS_setxattr)->arguments, "sspzx");
}

static void check_random_call(GRand *random, uint64_t number)
{
    int64_t arguments[VGT_MAX_SYSCALL_ARGUMENTS];
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        arguments[i] = (int64_t)(bits >> g_rand_int_range(random, 0, 64));
    }
    /* On the heap and not terminated, so that the sanitizer sees any overrun. */
    size_t size = g_rand_int_range(random, 0, 8);
    g_autofree uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = g_rand_boolean(random) ? (uint8_t)g_rand_int(random) : 0;

    g_autofree char *text = call_text(number, arguments, (VgtBytes){bytes, size});
    for (const char *c = text; *c; c++)
        assert_true(g_ascii_isprint(*c));

    const VgtSyscall *known = vgt_syscall(number);
    if (known) {
        const char *letters = syscall_argument_letters(number, (const uint64_t *)arguments);
        assert_in_range(strlen(known->arguments), strlen(letters), VGT_MAX_SYSCALL_ARGUMENTS);
        assert_int_equal(count_strings(letters), count_strings(known->arguments));
    }
}

static void any_record_gives_printable_text(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint64_t number = 0; number < BEYOND_LAST_SYSCALL; number++)
        for (int round = 0; round < 200; round++)
            check_random_call(random, number);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ignored_arguments_are_hidden),
        cmocka_unit_test(ints_lose_the_upper_half_of_their_register),
        cmocka_unit_test(unknown_values_stay_visible),
        cmocka_unit_test(strings_are_escaped_and_may_be_missing),
        cmocka_unit_test(results_follow_the_call),
        cmocka_unit_test(every_number_has_a_name),
        cmocka_unit_test(buffers_and_environments_are_never_strings),
        cmocka_unit_test(any_record_gives_printable_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
