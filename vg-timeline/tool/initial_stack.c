#include "tool/initial_stack.h"

#include "core/host.h"
#include "tool/amd64.h"
#include "tool/system.h"

enum {
    AUX_END = 0,
    AUX_ENTRY = 9,
    STACK_ALIGNMENT = 16,
    RED_ZONE_BYTES = 128
};

static const char *after_prefix(const char *text, const char *prefix)
{
    SizeT length = VG_(strlen)(prefix);
    return VG_(strncmp)(text, prefix, length) ? NULL : text + length;
}

/* The variable as the program would have had it without Valgrind, or NULL if it would not. The
 * preload serves tools that replace functions. It would cost 13,000 instructions and 9 syscalls. */
static const char *without_valgrind(const char *variable)
{
    if (after_prefix(variable, "VALGRIND_LIB="))
        return NULL;
    const char *value = after_prefix(variable, "LD_PRELOAD=");
    const char *file = value ? after_prefix(value, VG_(libdir)) : NULL;
    if (!file || !after_prefix(file, "/vgpreload_core-"))
        return variable;
    const char *others = VG_(strchr)(file, ':');
    return others ? text_printf("LD_PRELOAD=%s", others + 1) : NULL;
}

static size_t bytes_of_strings(const char *const *strings)
{
    size_t bytes = 0;
    for (; *strings; strings++)
        bytes += VG_(strlen)(*strings) + 1;
    return bytes;
}

/* Copies the strings to `*text` and their addresses, with the closing NULL, to `*vector`. */
static void place_strings(const char *const *strings, UWord **vector, char **text)
{
    for (; *strings; strings++) {
        *(*vector)++ = (UWord)*text;
        VG_(strcpy)(*text, *strings);
        *text += VG_(strlen)(*strings) + 1;
    }
    *(*vector)++ = 0;
}

InitialStack initial_stack_rebuild(ThreadId tid, const char *first_argument)
{
    UWord *old_sp = (UWord *)VG_(get_SP)(tid);
    UWord argument_count = old_sp[0];
    const char **arguments = (const char **)old_sp + 1;
    const char **variables = arguments + argument_count + 1;
    if (first_argument)
        arguments[0] = first_argument;

    size_t old_count = 0, variable_count = 0;
    for (; variables[old_count]; old_count++) {
        const char *kept = without_valgrind(variables[old_count]);
        if (kept)
            variables[variable_count++] = kept;
    }
    variables[variable_count] = NULL;

    InitialStack stack = {.argument_count = (int)argument_count};
    const UWord *auxiliary = (const UWord *)(variables + old_count + 1);
    size_t auxiliary_words = 2;
    for (const UWord *pair = auxiliary; pair[0] != AUX_END; pair += 2, auxiliary_words += 2)
        if (pair[0] == AUX_ENTRY)
            stack.entry = pair[1];

    /* The new copy lies below the old one, which the auxiliary vector still points into. */
    size_t command_bytes = bytes_of_strings(arguments);
    char *text = (char *)old_sp - command_bytes - bytes_of_strings(variables);
    size_t words = 1 + argument_count + 1 + variable_count + 1 + auxiliary_words;
    Addr sp = VG_ROUNDDN((Addr)text - words * sizeof(UWord), STACK_ALIGNMENT);
    if (!VG_(extend_stack)(tid, sp - RED_ZONE_BYTES))
        host_give_up("the arguments and environment do not fit on the stack");
    register_set(tid, REGISTER_SP, sp);

    UWord *vector = (UWord *)sp;
    *vector++ = argument_count;
    stack.arguments = (Addr)vector;
    stack.command = (VgtBytes){(const uint8_t *)text, command_bytes};
    place_strings(arguments, &vector, &text);
    VG_(client_envp) = (HChar **)vector;
    place_strings(variables, &vector, &text);
    VG_(client_auxv) = VG_(memcpy)(vector, auxiliary, auxiliary_words * sizeof(UWord));
    return stack;
}
