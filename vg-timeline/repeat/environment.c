#include "repeat/environment.h"

#include "core/host.h"
#include "tool/options.h"
#include "tool/system.h"

static const char *const clean_variables[] = {"PATH=/usr/local/bin:/usr/bin:/bin", "LC_ALL=C"};
enum {
    CLEAN_COUNT = sizeof clean_variables / sizeof *clean_variables
};

/* The variable as the program would have had it without Valgrind, or NULL if it would not. The
 * preload serves tools that replace functions. It would cost 13,000 instructions and 9 syscalls. */
static char *without_valgrind(const char *variable)
{
    if (text_after_prefix(variable, "VALGRIND_LIB="))
        return NULL;
    const char *value = text_after_prefix(variable, "LD_PRELOAD=");
    const char *file = value ? text_after_prefix(value, VG_(libdir)) : NULL;
    if (!file || !text_after_prefix(file, "/vgpreload_core-"))
        return text_printf("%s", variable);
    const char *others = VG_(strchr)(file, ':');
    return others ? text_printf("LD_PRELOAD=%s", others + 1) : NULL;
}

static char **find(char **variables, const char *name, size_t length)
{
    while (*variables && (VG_(strncmp)(*variables, name, length) || (*variables)[length] != '='))
        variables++;
    return variables;
}

/* Kept variables come in the order in which they were named, whatever the environment's own. */
static char **cleaned(char **variables, size_t count)
{
    char **clean = host_alloc((CLEAN_COUNT + count + 1) * sizeof *clean);
    for (size_t i = 0; i < CLEAN_COUNT; i++)
        clean[i] = text_printf("%s", clean_variables[i]);
    for (const char *name = options.kept_variables; *name;) {
        size_t length = VG_(strcspn)(name, ",");
        char *kept = *find(variables, name, length);
        if (kept)
            *find(clean, name, length) = kept;
        name += length + (name[length] == ',');
    }
    return clean;
}

char **environment_for_program(const char *const *given)
{
    size_t count = 0;
    while (given[count])
        count++;
    char **variables = host_alloc((count + 1) * sizeof *variables), **end = variables;
    /* A shell sets `_` to the command that it starts. Its place varies, so it goes last. */
    char *command = NULL;
    for (; *given; given++)
        if (text_after_prefix(*given, "_=") && !options.handover.numbers.stream)
            command = text_printf("_=%s", VG_(args_the_exename));
        else if ((*end = without_valgrind(*given)))
            end++;
    *end = command;
    /* What the program passes to its children is its own affair. */
    return options.clean_environment && !options.handover.numbers.stream ? cleaned(variables, count)
                                                                         : variables;
}
