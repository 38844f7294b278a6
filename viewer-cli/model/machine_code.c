#include "model/machine_code.h"

#include <Zydis/Zydis.h>

#include "debug/debug_file.h"
#include "model/source_text.h"

enum {
    MAX_TEXT_BYTES = 256
};

struct MachineCode {
    DebugFile *file;
    ZydisDecoder decoder;
    ZydisFormatter formatter;
};

static DebugFile *open_if_same(const Object *object, const char *path)
{
    DebugFile *file = debug_file_open(path, object->build_id, DEBUG_SEARCH_NEARBY);
    if (!debug_file_elf(file) ||
        (!*object->build_id && debug_file_fingerprint(file) != object->fingerprint))
        g_clear_pointer(&file, debug_file_free);
    return file;
}

static void choose_spelling(ZydisFormatter *formatter)
{
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } choices[] = {{ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
                   {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
                   {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
                   {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
                   {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED}};
    ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        ZydisFormatterSetProperty(formatter, choices[i].property, choices[i].value);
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
    if (!code.file)
        return NULL;
    ZydisDecoderInit(&code.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    choose_spelling(&code.formatter);
    return g_memdup2(&code, sizeof code);
}

void machine_code_free(MachineCode *code)
{
    debug_file_free(code->file);
    g_free(code);
}

char *machine_code_at(const MachineCode *code, uint64_t address)
{
    size_t size;
    const uint8_t *bytes = debug_file_bytes_at(code->file, address, &size);
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char text[MAX_TEXT_BYTES];
    if (!bytes ||
        ZYAN_FAILED(ZydisDecoderDecodeFull(&code->decoder, bytes, size, &instruction, operands)) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(&code->formatter, &instruction, operands,
                                                    instruction.operand_count_visible, text,
                                                    sizeof text, address, NULL)))
        return NULL;
    return g_strdup(text);
}
