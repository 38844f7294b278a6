#include "model/machine_code.h"

#include <capstone.h>

#include "debug/debug_file.h"
#include "model/source_text.h"

struct MachineCode {
    DebugFile *file;
    csh decoder;
};

static DebugFile *open_if_same(const Object *object, const char *path)
{
    DebugFile *file = debug_file_open(path, object->build_id, DEBUG_SEARCH_NEARBY);
    if (!debug_file_elf(file) ||
        (!*object->build_id && debug_file_fingerprint(file) != object->fingerprint))
        g_clear_pointer(&file, debug_file_free);
    return file;
}

MachineCode *machine_code_open(const Object *object, char *const *maps)
{
    if (!object->raw_file)
        return NULL;
    g_autoptr(GPtrArray) paths = source_map_path(object->raw_file, maps);
    g_ptr_array_add(paths, g_strdup(object->raw_file));
    g_ptr_array_add(paths, g_path_get_basename(object->raw_file));
    MachineCode code = {0};
    for (guint i = 0; i < paths->len && !code.file; i++)
        code.file = open_if_same(object, paths->pdata[i]);
    if (!code.file || cs_open(CS_ARCH_X86, CS_MODE_64, &code.decoder) != CS_ERR_OK) {
        debug_file_free(code.file);
        return NULL;
    }
    cs_option(code.decoder, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    return g_memdup2(&code, sizeof code);
}

void machine_code_free(MachineCode *code)
{
    cs_close(&code->decoder);
    debug_file_free(code->file);
    g_free(code);
}

char *machine_code_at(const MachineCode *code, uint64_t address)
{
    size_t size;
    const uint8_t *bytes = debug_file_bytes_at(code->file, address, &size);
    cs_insn *instruction;
    if (!bytes || !cs_disasm(code->decoder, bytes, size, address, 1, &instruction))
        return NULL;
    char *text = g_strchomp(g_strconcat(instruction->mnemonic, " ", instruction->op_str, NULL));
    cs_free(instruction, 1);
    return text;
}
