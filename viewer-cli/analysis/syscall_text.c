#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* glibc's names of errors and signals */
#endif

#include "analysis/syscall_text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/syscall_constants.h"
#include "analysis/syscall_variants.h"
#include "format/syscalls.h"

enum {
    MAX_ERRNO = 4095
};

/* Drops the half of the register that the kernel does not look at. */
static uint64_t significant_bits(char letter, uint64_t value)
{
    switch (letter) {
    case VGT_ARGUMENT_STRING:
    case VGT_ARGUMENT_POINTER:
    case VGT_ARGUMENT_LONG:
    case VGT_ARGUMENT_SIZE:
    case VGT_ARGUMENT_LONG_BITS:
        return value;
    case VGT_ARGUMENT_MODE:
        return (uint16_t)value;
    default:
        return (uint32_t)value;
    }
}

static void append_value(GString *out, char letter, uint64_t value)
{
    bool is_address = letter == VGT_ARGUMENT_POINTER || letter == VGT_ARGUMENT_STRING;

    if (is_address && value == 0)
        g_string_append(out, "NULL");
    else if (is_address || letter == VGT_ARGUMENT_BITS || letter == VGT_ARGUMENT_LONG_BITS)
        g_string_append_printf(out, "%#" PRIx64, value);
    else if (letter == VGT_ARGUMENT_DIRECTORY && (int32_t)value == AT_FDCWD)
        g_string_append(out, "AT_FDCWD");
    else if (letter == VGT_ARGUMENT_SIGNAL && value >= 1 && value <= KERNEL_SIGRTMAX)
        g_string_append(out, signal_name(value));
    else if (letter == VGT_ARGUMENT_MODE)
        g_string_append_printf(out, "%#03" PRIo64, value);
    else if (letter == VGT_ARGUMENT_SIZE || letter == VGT_ARGUMENT_UNSIGNED)
        g_string_append_printf(out, "%" PRIu64, value);
    else if (letter == VGT_ARGUMENT_LONG)
        g_string_append_printf(out, "%" PRId64, (int64_t)value);
    else
        g_string_append_printf(out, "%" PRId32, (int32_t)value);
}

/* Removes the first string from `strings`. NULL if none is left. */
static char *take_string(VgtBytes *strings)
{
    if (strings->size == 0)
        return NULL;
    char *text = g_strndup((const char *)strings->data, strings->size);
    size_t taken = MIN(strlen(text) + 1, strings->size);
    strings->data += taken;
    strings->size -= taken;
    return text;
}

static void append_string(GString *out, uint64_t address, VgtBytes *strings)
{
    g_autofree char *text = take_string(strings);
    if (!text || (address == 0 && text[0] == '\0')) {
        append_value(out, VGT_ARGUMENT_POINTER, address);
        return;
    }
    g_autofree char *escaped = g_strescape(text, NULL);
    g_string_append_printf(out, "\"%s\"", escaped);
}

void syscall_append_call(GString *out, const VgtRecord *syscall)
{
    const uint64_t number = syscall->syscall.number;
    const uint64_t arguments[VGT_MAX_SYSCALL_ARGUMENTS] = {
        (uint64_t)syscall->syscall.argument0, (uint64_t)syscall->syscall.argument1,
        (uint64_t)syscall->syscall.argument2, (uint64_t)syscall->syscall.argument3,
        (uint64_t)syscall->syscall.argument4, (uint64_t)syscall->syscall.argument5,
    };
    const char *letters = syscall_argument_letters(number, arguments);
    VgtBytes strings = syscall->syscall.strings;
    const char *separator = "";

    g_string_append_printf(out, "%s(", syscall_name(number));
    for (unsigned i = 0; i < VGT_MAX_SYSCALL_ARGUMENTS && letters[i]; i++) {
        if (letters[i] == VGT_ARGUMENT_UNUSED)
            continue;
        g_string_append(out, separator);
        separator = ", ";

        uint64_t value = significant_bits(letters[i], arguments[i]);
        if (letters[i] == VGT_ARGUMENT_STRING)
            append_string(out, value, &strings);
        else if (!syscall_append_constants(out, number, arguments, i, value))
            append_value(out, letters[i], value);
    }
    g_string_append_c(out, ')');
}

void syscall_append_result(GString *out, uint64_t number, int64_t result)
{
    if (result < 0 && result >= -MAX_ERRNO) {
        const char *description = strerrordesc_np((int)-result);
        g_string_append_printf(out, "-1 %s", errno_name((int)-result));
        if (description)
            g_string_append_printf(out, " (%s)", description);
        return;
    }
    const VgtSyscall *known = vgt_syscall(number);
    if (known)
        append_value(out, known->result, (uint64_t)result);
    else
        append_value(out, VGT_ARGUMENT_LONG, (uint64_t)result);
}
