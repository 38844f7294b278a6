#include "code/program.h"

#include "code/library_search.h"

enum {
    MAX_ALIAS_BYTES = 16 << 10,
    STUB_INSTRUCTIONS = 2 /* endbr64, then the jump */
};

static guint hash_place(gconstpointer routine)
{
    return g_int64_hash(&((const Routine *)routine)->start);
}

static gboolean is_same_place(gconstpointer left, gconstpointer right)
{
    const Routine *a = left, *b = right;
    return a->binary == b->binary && a->start == b->start;
}

static void free_routine(gpointer data)
{
    Routine *routine = data;
    g_free(routine->symbol);
    g_free((gpointer)routine->aliases.data);
    g_free(routine);
}

Program *program_new(Binary *binary)
{
    Program *program = g_new(Program, 1);
    *program = (Program){.binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free),
                         .providers = g_array_new(FALSE, FALSE, sizeof(Provider)),
                         .missing = g_ptr_array_new(),
                         .routines = g_ptr_array_new_with_free_func(free_routine),
                         .by_place = g_hash_table_new(hash_place, is_same_place),
                         .by_symbol = g_hash_table_new(g_str_hash, g_str_equal),
                         .decoder = decoder_new()};
    program_add(program, binary);
    return program;
}

void program_free(Program *program)
{
    if (!program)
        return;
    g_hash_table_unref(program->by_place);
    g_hash_table_unref(program->by_symbol);
    g_ptr_array_unref(program->routines);
    g_ptr_array_unref(program->missing);
    g_array_unref(program->providers);
    g_ptr_array_unref(program->binaries);
    decoder_free(program->decoder);
    g_free(program);
}

void program_add(Program *program, Binary *binary)
{
    g_ptr_array_add(program->binaries, binary);
    g_array_append_vals(program->providers, &(Provider){binary, NULL}, 1);
}

void program_add_needed(Program *program, const GPtrArray *described)
{
    g_autoptr(GHashTable) sought = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < program->binaries->len; i++)
        g_hash_table_add(sought, (gpointer)binary_name(program->binaries->pdata[i]));
    for (guint i = 0; i < program->binaries->len; i++) {
        const Binary *needer = program->binaries->pdata[i];
        for (guint n = 0; n < needer->needed->len; n++) {
            char *name = needer->needed->pdata[n];
            if (!g_hash_table_add(sought, name))
                continue;
            const DescribedLibrary *library = find_described_library(described, name);
            Binary *found =
                library ? NULL : find_library(name, needer, program->binaries->pdata[0]);
            if (library)
                g_array_append_vals(program->providers, &(Provider){NULL, library}, 1);
            else if (found)
                program_add(program, found);
            else
                g_ptr_array_add(program->missing, name);
        }
    }
}

Instruction program_decode(const Program *program, const Binary *binary, uint64_t address)
{
    size_t size = 0;
    const uint8_t *bytes = debug_file_bytes_at(binary->file, address, &size);
    return decoder_read(program->decoder, bytes, size, address);
}

static Routine *add_routine(Program *program, Routine routine)
{

    routine.known = known_function(routine.symbol);
    const char *aliases = (const char *)routine.aliases.data;
    for (size_t at = 0; at < routine.aliases.size && !routine.known; at += strlen(aliases + at) + 1)
        routine.known = known_function(aliases + at);
    Routine *kept = g_memdup2(&routine, sizeof routine);
    g_ptr_array_add(program->routines, kept);
    return kept;
}

static VgtBytes aliases_at(const Binary *binary, uint64_t address)
{
    uint8_t names[MAX_ALIAS_BYTES];
    size_t size = elf_aliases_at(binary->functions, address, names, sizeof names);
    return (VgtBytes){g_memdup2(names, size), size};
}

static Routine *routine_for(Program *program, const Binary *binary, ElfFunction function)
{
    Routine wanted = {.binary = binary, .start = function.start, .end = function.end};
    Routine *routine = g_hash_table_lookup(program->by_place, &wanted);
    if (routine)
        return routine;
    if (function.kind == VGT_FUNCTION_NAMED && function.name.size) {
        wanted.symbol = g_strndup((const char *)function.name.data, function.name.size);
        wanted.aliases = aliases_at(binary, function.start);
    }
    routine = add_routine(program, wanted);
    g_hash_table_add(program->by_place, routine);
    return routine;
}

/* Does not follow stubs, which in a damaged file could lead in a circle. */
static Routine *routine_of_definition(Program *program, const Binary *binary, Pointer pointer)
{
    if (!binary_holds_code(binary, pointer.address))
        return NULL;
    Routine *routine =
        routine_for(program, binary, elf_function_at(binary->functions, pointer.address));
    routine->is_chosen |= pointer.is_chosen;
    return routine;
}

static Routine *bind(Program *program, const char *symbol)
{
    for (guint i = 0; i < program->providers->len; i++) {
        const Provider *provider = &g_array_index(program->providers, Provider, i);
        const void *found = g_hash_table_lookup(
            provider->binary ? provider->binary->exports : provider->library->entries, symbol);
        if (found && provider->binary)
            return routine_of_definition(program, provider->binary, *(const Pointer *)found);
        if (found)
            return add_routine(program, (Routine){.symbol = g_strdup(symbol),
                                                  .library = provider->library,
                                                  .entry = found});
    }
    return add_routine(program, (Routine){.symbol = g_strdup(symbol)});
}

static Routine *routine_named(Program *program, const char *symbol)
{
    gpointer routine;
    if (!g_hash_table_lookup_extended(program->by_symbol, symbol, NULL, &routine))
        g_hash_table_insert(program->by_symbol, (gpointer)symbol, routine = bind(program, symbol));
    return routine;
}

static Routine *follow_stub(Program *program, const Binary *binary, uint64_t address)
{
    for (int i = 0; i < STUB_INSTRUCTIONS; i++) {
        Instruction instruction = program_decode(program, binary, address);
        Pointer pointer;
        if (instruction.operation == OP_JUMP && instruction.target.kind == OPERAND_MEMORY &&
            binary_pointer_at(binary, instruction.target.value, &pointer))
            return pointer.symbol ? routine_named(program, pointer.symbol)
                                  : routine_of_definition(program, binary, pointer);
        address += instruction.length;
    }
    return NULL;
}

Routine *program_routine_at(Program *program, const Binary *binary, uint64_t address)
{
    Routine *routine =
        g_hash_table_lookup(program->by_place, &(Routine){.binary = binary, .start = address});
    if (routine || !binary_holds_code(binary, address))
        return routine;
    ElfFunction function = elf_function_at(binary->functions, address);
    return function.kind == VGT_FUNCTION_PLT ? follow_stub(program, binary, address)
                                             : routine_for(program, binary, function);
}

Routine *program_routine_of(Program *program, const Binary *binary, Pointer pointer)
{
    if (pointer.symbol)
        return routine_named(program, pointer.symbol);
    return pointer.is_chosen ? routine_of_definition(program, binary, pointer)
                             : program_routine_at(program, binary, pointer.address);
}

static bool is_padding(const Program *program, const Binary *binary, ElfFunction function)
{
    if (function.kind != VGT_FUNCTION_UNNAMED)
        return false;
    for (uint64_t address = function.start; address < function.end;) {
        Instruction instruction = program_decode(program, binary, address);
        if (instruction.operation != OP_NOTHING && instruction.operation != OP_TRAP)
            return false;
        address += instruction.length;
    }
    return true;
}

bool is_cold_part(const char *symbol)
{
    const char *suffix = symbol ? g_strrstr(symbol, ".cold") : NULL;
    return suffix && !suffix[strspn(suffix, ".cold0123456789")];
}

GPtrArray *program_routines_in(Program *program, const Binary *binary)
{
    GPtrArray *routines = g_ptr_array_new();
    for (guint i = 0; i < binary->code->len; i++) {
        const ElfRange *range = &g_array_index(binary->code, ElfRange, i);
        for (uint64_t address = range->address; address - range->address < range->bytes;) {
            ElfFunction function = elf_function_at(binary->functions, address);
            function.end = MIN(function.end, range->address + range->bytes);
            if (function.kind != VGT_FUNCTION_PLT && !is_padding(program, binary, function)) {
                Routine *routine = routine_for(program, binary, function);
                if (!is_cold_part(routine->symbol))
                    g_ptr_array_add(routines, routine);
            }
            address = MAX(function.end, address + 1);
        }
    }
    return routines;
}
