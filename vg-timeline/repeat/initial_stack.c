/* From the top of the stack down:
 *
 *     one slot each for the variables whose values name the working directory or the launcher
 *     the other variables, from a fixed address up
 *     the arguments, ending at that address
 *     what the auxiliary vector points to
 *     argc, argv, envp and the auxiliary vector, from a fixed stack pointer up
 *
 * The areas grow in large steps, so that ordinary environments all give the same addresses. */
#include "repeat/initial_stack.h"

#include <elf.h>

#include "core/host.h"
#include "repeat/entropy.h"
#include "repeat/environment.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/system.h"

enum {
    AREA_STEP_BYTES = 32 << 10,
    SLOT_BYTES = MAX_PATH_BYTES + 64,
    RANDOM_BYTES = 16,
    MAX_AUXILIARY_PAIRS = 64,
    AUXILIARY_DATA_BYTES = 2 * MAX_PATH_BYTES,
    RED_ZONE_BYTES = 128
};

static const char *const slotted[] = {"PWD=", "OLDPWD=", "_="};
enum {
    SLOTS = sizeof slotted / sizeof *slotted
};

static int slot_of(const char *variable)
{
    for (int slot = 0; slot < SLOTS; slot++)
        if (text_after_prefix(variable, slotted[slot]) && VG_(strlen)(variable) < SLOT_BYTES)
            return slot;
    return -1;
}

static char *place(char **at, const char *text)
{
    char *copy = VG_(strcpy)(*at, text);
    *at += VG_(strlen)(text) + 1;
    return copy;
}

static bool points_to_text(UWord type)
{
    return type == AT_PLATFORM || type == AT_BASE_PLATFORM || type == AT_EXECFN;
}

/* Copies the vector, with the text that it points to, out of the stack. Returns its length. */
static size_t save_auxiliary(const Elf64_auxv_t *from, Elf64_auxv_t *to)
{
    size_t count = 0;
    for (; from->a_type != AT_NULL && count + 1 < MAX_AUXILIARY_PAIRS; from++) {
        /* Valgrind blanks the entries that it does not know, and their number follows the kernel.
         */
        if (from->a_type == AT_IGNORE)
            continue;
        to[count] = *from;
        if (points_to_text(from->a_type))
            to[count].a_un.a_val = (UWord)text_printf("%s", (const char *)from->a_un.a_val);
        count++;
    }
    to[count] = (Elf64_auxv_t){.a_type = AT_NULL};
    return count + 1;
}

static void place_auxiliary_data(Elf64_auxv_t *pair, char *data, InitialStack *stack)
{
    char *text = data + RANDOM_BYTES;
    for (; pair->a_type != AT_NULL; pair++) {
        if (pair->a_type == AT_ENTRY)
            stack->entry = pair->a_un.a_val;
        if (pair->a_type == AT_RANDOM) {
            entropy_fill(data, RANDOM_BYTES);
            pair->a_un.a_val = (UWord)data;
        }
        if (points_to_text(pair->a_type))
            pair->a_un.a_val = (UWord)place(&text, (const char *)pair->a_un.a_val);
    }
}

InitialStack initial_stack_rebuild(ThreadId tid)
{
    const UWord *old_sp = (const UWord *)VG_(get_SP)(tid);
    InitialStack stack = {.argument_count = (int)old_sp[0]};
    const char *const *old_arguments = (const char *const *)old_sp + 1;
    const char *const *old_variables = old_arguments + stack.argument_count + 1, *const * old_end;
    for (old_end = old_variables; *old_end;)
        old_end++;

    /* Everything is copied out first, since the new layout overwrites the old. */
    Elf64_auxv_t auxiliary[MAX_AUXILIARY_PAIRS];
    size_t auxiliary_bytes =
        save_auxiliary((const Elf64_auxv_t *)(old_end + 1), auxiliary) * sizeof *auxiliary;
    char **variables = environment_for_program(old_variables);
    char **arguments = host_alloc(old_sp[0] * sizeof *arguments);
    for (int i = 0; i < stack.argument_count; i++) {
        bool renamed = !i && options.handover.first_argument;
        arguments[i] =
            text_printf("%s", renamed ? options.handover.first_argument : old_arguments[i]);
        stack.command.size += VG_(strlen)(arguments[i]) + 1;
    }
    for (; variables[stack.variable_count]; stack.variable_count++)
        if (slot_of(variables[stack.variable_count]) < 0)
            stack.variable_bytes += VG_(strlen)(variables[stack.variable_count]) + 1;

    char *top = (char *)VG_(thread_get_stack_max)(tid) + 1,
         *slots = top - (size_t)SLOTS * SLOT_BYTES;
    char *middle =
        top - VG_ROUNDUP((size_t)(top - slots) + stack.variable_bytes, 2 * AREA_STEP_BYTES);
    size_t vector_bytes =
        (3 + (size_t)stack.argument_count + stack.variable_count) * sizeof(UWord) + auxiliary_bytes;
    char *data = middle - VG_ROUNDUP(stack.command.size + AUXILIARY_DATA_BYTES, AREA_STEP_BYTES);
    UWord *vector = (UWord *)(data - VG_ROUNDUP(vector_bytes, AREA_STEP_BYTES / 4));
    if (!VG_(extend_stack)(tid, (Addr)vector - RED_ZONE_BYTES))
        host_give_up("the arguments and environment do not fit on the stack");
    VG_(memset)((void *)old_sp, 0, (size_t)(top - (const char *)old_sp));
    register_set(tid, REGISTER_SP, (UWord)vector);

    *vector++ = (UWord)stack.argument_count;
    stack.arguments = (Addr)vector;
    char *text = middle - stack.command.size;
    stack.command.data = (const uint8_t *)text;
    for (int i = 0; i < stack.argument_count; i++)
        *vector++ = (UWord)place(&text, arguments[i]);
    *vector++ = 0;
    VG_(client_envp) = (HChar **)vector;
    for (size_t i = 0; i < stack.variable_count; i++) {
        int slot = slot_of(variables[i]);
        *vector++ = (UWord)place(slot < 0 ? &text : &(char *){slots + (size_t)slot * SLOT_BYTES},
                                 variables[i]);
    }
    *vector++ = 0;
    place_auxiliary_data(auxiliary, data, &stack);
    VG_(client_auxv) = VG_(memcpy)(vector, auxiliary, auxiliary_bytes);
    return stack;
}
