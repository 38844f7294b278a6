/* SSE to AVX2. Left to VEX are MMX, masked and gathered accesses, estimates, and rare forms. */
#include "direct/forms.h"

enum {
    ANY = NP | P66 | PF3 | PF2,
    PACKED = NP | P66,
    SCALAR = PF3 | PF2,
    IN = VECTOR | READ,
    OUT = VECTOR | WRITTEN
};

#define FORM(prefix, first, count, size, more_traits, ...)                                       \
    {                                                                                            \
        .opcode = (first), .opcode_count = (count), .prefixes = (prefix), .access_size = (size), \
        .traits = ALSO_AVX | (more_traits), __VA_ARGS__                                          \
    }

/* The arguments are FORM's. */
#define UNARY(...) FORM(__VA_ARGS__, .reg = OUT, .rm = IN)
#define BINARY(...) FORM(__VA_ARGS__, .reg = OUT, .rm = IN, .third = IN)
#define STORES(...) FORM(__VA_ARGS__, .reg = IN, .rm = OUT)
#define COMPARES(...) FORM(__VA_ARGS__, .reg = IN, .rm = IN, .flags_set = ALL_FLAGS)
#define TO_INTEGER(...) FORM(__VA_ARGS__, .reg = WRITTEN, .rm = IN)
#define INSERTS(...) FORM(__VA_ARGS__, .reg = OUT, .rm = READ, .third = IN)
#define EXTRACTS(...) FORM(__VA_ARGS__, .reg = IN, .rm = WRITTEN)
#define FUSED(first, size) \
    FORM(P66, MAP_0F38 | (first), 1, size, ONLY_AVX, .reg = IN | OUT, .rm = IN, .third = IN)
#define FUSED_ROW(first)                                                                           \
    FUSED((first) + 6, BY_VECTOR), FUSED((first) + 7, BY_VECTOR), FUSED((first) + 8, BY_VECTOR),   \
        FUSED((first) + 9, BY_W), FUSED((first) + 10, BY_VECTOR), FUSED((first) + 11, BY_W),       \
        FUSED((first) + 12, BY_VECTOR), FUSED((first) + 13, BY_W), FUSED((first) + 14, BY_VECTOR), \
        FUSED((first) + 15, BY_W)
#define EXTENSIONS(first)                                       \
    UNARY(P66, MAP_0F38 | (first), 1, BY_HALF, 0),              \
        UNARY(P66, MAP_0F38 | ((first) + 1), 1, BY_QUARTER, 0), \
        UNARY(P66, MAP_0F38 | ((first) + 2), 1, BY_EIGHTH, 0),  \
        UNARY(P66, MAP_0F38 | ((first) + 3), 1, BY_HALF, 0),    \
        UNARY(P66, MAP_0F38 | ((first) + 4), 1, BY_QUARTER, 0), \
        UNARY(P66, MAP_0F38 | ((first) + 5), 1, BY_HALF, 0)
#define WITH_BYTE .constant_size = 1

// clang-format off
const Form vector_forms[] = {
    /* Moves */
    BINARY(SCALAR, MAP_0F | 0x10, 1, 0, ONLY_REGISTER),
    UNARY(ANY, MAP_0F | 0x10, 1, BY_SCALAR, 0),
    STORES(PACKED, MAP_0F | 0x11, 1, BY_VECTOR, 0),
    STORES(SCALAR, MAP_0F | 0x11, 1, BY_SCALAR, ONLY_MEMORY),
    BINARY(PACKED, MAP_0F | 0x12, 1, 8, 0),
    BINARY(PACKED, MAP_0F | 0x16, 1, 8, 0),
    STORES(PACKED, MAP_0F | 0x13, 1, 8, ONLY_MEMORY),
    STORES(PACKED, MAP_0F | 0x17, 1, 8, ONLY_MEMORY),
    UNARY(PF2, MAP_0F | 0x12, 1, BY_DUPLICATION, 0),
    UNARY(PF3, MAP_0F | 0x12, 1, BY_VECTOR, 0),
    UNARY(PF3, MAP_0F | 0x16, 1, BY_VECTOR, 0),
    UNARY(PACKED, MAP_0F | 0x28, 1, BY_VECTOR, 0),
    STORES(PACKED, MAP_0F | 0x29, 1, BY_VECTOR, 0),
    STORES(PACKED, MAP_0F | 0x2b, 1, BY_VECTOR, ONLY_MEMORY),
    UNARY(P66 | PF3, MAP_0F | 0x6f, 1, BY_VECTOR, 0),
    STORES(P66 | PF3, MAP_0F | 0x7f, 1, BY_VECTOR, 0),
    STORES(P66, MAP_0F | 0xe7, 1, BY_VECTOR, ONLY_MEMORY),
    UNARY(PF2, MAP_0F | 0xf0, 1, BY_VECTOR, ONLY_MEMORY),
    FORM(P66, MAP_0F | 0x6e, 1, BY_W, 0, .reg = OUT, .rm = READ),
    EXTRACTS(P66, MAP_0F | 0x7e, 1, BY_W, 0),
    UNARY(PF3, MAP_0F | 0x7e, 1, 8, 0),
    STORES(P66, MAP_0F | 0xd6, 1, 8, 0),
    TO_INTEGER(PACKED, MAP_0F | 0x50, 1, 0, ONLY_REGISTER),
    TO_INTEGER(P66, MAP_0F | 0xd7, 1, 0, ONLY_REGISTER),
    FORM(NP, MAP_0F | 0x77, 1, 0, ONLY_AVX | NO_MODRM, .action = CLEARS_UPPER_HALVES),

    /* Floating point */
    UNARY(PACKED, MAP_0F | 0x51, 1, BY_VECTOR, 0),
    BINARY(SCALAR, MAP_0F | 0x51, 1, BY_SCALAR, 0),
    BINARY(PACKED, MAP_0F | 0x54, 3, BY_VECTOR, 0),
    BINARY(PACKED, MAP_0F | 0x57, 1, BY_VECTOR, CANCELS_ITSELF),
    BINARY(ANY, MAP_0F | 0x58, 2, BY_SCALAR, 0),
    BINARY(ANY, MAP_0F | 0x5c, 4, BY_SCALAR, 0),
    BINARY(P66 | PF2, MAP_0F | 0x7c, 2, BY_VECTOR, 0),
    BINARY(P66 | PF2, MAP_0F | 0xd0, 1, BY_VECTOR, 0),
    BINARY(ANY, MAP_0F | 0xc2, 1, BY_SCALAR, 0, WITH_BYTE),
    COMPARES(NP, MAP_0F | 0x2e, 2, 4, 0),
    COMPARES(P66, MAP_0F | 0x2e, 2, 8, 0),
    FUSED_ROW(0x90), FUSED_ROW(0xa0), FUSED_ROW(0xb0),

    /* Conversions and rounding */
    INSERTS(SCALAR, MAP_0F | 0x2a, 1, BY_W, ROUNDS),
    TO_INTEGER(SCALAR, MAP_0F | 0x2c, 1, BY_SCALAR, 0),
    TO_INTEGER(SCALAR, MAP_0F | 0x2d, 1, BY_SCALAR, ROUNDS),
    BINARY(SCALAR, MAP_0F | 0x5a, 1, BY_SCALAR, ROUNDS),
    UNARY(P66, MAP_0F | 0x5a, 1, BY_VECTOR, ROUNDS),
    UNARY(NP, MAP_0F | 0x5a, 1, 0, ONLY_REGISTER),
    UNARY(NP | P66 | PF3, MAP_0F | 0x5b, 1, BY_VECTOR, ROUNDS),
    UNARY(P66 | PF2, MAP_0F | 0xe6, 1, BY_VECTOR, ROUNDS),
    UNARY(PF3, MAP_0F | 0xe6, 1, BY_HALF, 0),
    UNARY(P66, MAP_0F3A | 0x08, 2, 0, ROUNDS | ONLY_REGISTER, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x0a, 1, 4, ROUNDS, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x0b, 1, 8, ROUNDS, WITH_BYTE),
    EXTENSIONS(0x20), EXTENSIONS(0x30),

    /* Integers. Shifts by a register come first. */
    BINARY(P66, MAP_0F | 0xd1, 3, 0, ONLY_REGISTER),
    BINARY(P66, MAP_0F | 0xe1, 2, 0, ONLY_REGISTER),
    BINARY(P66, MAP_0F | 0xf1, 3, 0, ONLY_REGISTER),
    BINARY(P66, MAP_0F38 | 0x45, 3, 0, ONLY_REGISTER | ONLY_AVX),
    FORM(P66, MAP_0F | 0x71, 2, 0, ONLY_REGISTER, .digits = 0x54, .rm = IN, .third = OUT, WITH_BYTE),
    FORM(P66, MAP_0F | 0x73, 1, 0, ONLY_REGISTER, .digits = 0xcc, .rm = IN, .third = OUT, WITH_BYTE),
    BINARY(P66, MAP_0F | 0x60, 14, BY_VECTOR, 0),
    BINARY(P66, MAP_0F | 0x74, 3, BY_VECTOR, CANCELS_ITSELF),
    BINARY(P66, MAP_0F | 0xd4, 2, BY_VECTOR, 0),
    BINARY(P66, MAP_0F | 0xd8, 9, BY_VECTOR, 0),
    BINARY(P66, MAP_0F | 0xe3, 3, BY_VECTOR, 0),
    BINARY(P66, MAP_0F | 0xe8, 7, BY_VECTOR, 0),
    BINARY(P66, MAP_0F | 0xef, 1, BY_VECTOR, CANCELS_ITSELF),
    BINARY(P66, MAP_0F | 0xf4, 3, BY_VECTOR, 0),
    BINARY(P66, MAP_0F | 0xf8, 7, BY_VECTOR, 0),
    BINARY(P66, MAP_0F38 | 0x00, 12, BY_VECTOR, 0),
    COMPARES(P66, MAP_0F38 | 0x17, 1, BY_VECTOR, 0),
    UNARY(P66, MAP_0F38 | 0x1c, 3, BY_VECTOR, 0),
    BINARY(P66, MAP_0F38 | 0x28, 2, BY_VECTOR, 0),
    BINARY(P66, MAP_0F38 | 0x2b, 1, BY_VECTOR, 0),
    BINARY(P66, MAP_0F38 | 0x37, 10, BY_VECTOR, 0),

    /* Shuffles, blends, broadcasts, insertions and extractions */
    BINARY(PACKED, MAP_0F | 0x14, 2, BY_VECTOR, 0),
    UNARY(P66 | SCALAR, MAP_0F | 0x70, 1, BY_VECTOR, 0, WITH_BYTE),
    BINARY(PACKED, MAP_0F | 0xc6, 1, BY_VECTOR, 0, WITH_BYTE),
    BINARY(P66, MAP_0F38 | 0x0c, 2, BY_VECTOR, ONLY_AVX),
    BINARY(P66, MAP_0F38 | 0x16, 1, BY_VECTOR, ONLY_AVX),
    BINARY(P66, MAP_0F38 | 0x36, 1, BY_VECTOR, ONLY_AVX),
    UNARY(P66, MAP_0F3A | 0x00, 2, BY_VECTOR, ONLY_AVX, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x02, 1, BY_VECTOR, ONLY_AVX, WITH_BYTE),
    UNARY(P66, MAP_0F3A | 0x04, 2, BY_VECTOR, ONLY_AVX, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x06, 1, BY_VECTOR, ONLY_AVX, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x46, 1, BY_VECTOR, ONLY_AVX, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x0c, 4, BY_VECTOR, 0, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x4a, 3, BY_VECTOR, ONLY_AVX | REGISTER_IN_CONSTANT, WITH_BYTE),
    UNARY(P66, MAP_0F38 | 0x78, 1, 1, ONLY_AVX),
    UNARY(P66, MAP_0F38 | 0x79, 1, 2, ONLY_AVX),
    UNARY(P66, MAP_0F38 | 0x18, 1, 4, ONLY_AVX),
    UNARY(P66, MAP_0F38 | 0x58, 1, 4, ONLY_AVX),
    UNARY(P66, MAP_0F38 | 0x19, 1, 8, ONLY_AVX),
    UNARY(P66, MAP_0F38 | 0x59, 1, 8, ONLY_AVX),
    UNARY(P66, MAP_0F38 | 0x1a, 1, 16, ONLY_AVX | ONLY_MEMORY),
    UNARY(P66, MAP_0F38 | 0x5a, 1, 16, ONLY_AVX | ONLY_MEMORY),
    INSERTS(P66, MAP_0F3A | 0x20, 1, 1, 0, WITH_BYTE),
    INSERTS(P66, MAP_0F | 0xc4, 1, 2, 0, WITH_BYTE),
    INSERTS(P66, MAP_0F3A | 0x22, 1, BY_W, 0, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x21, 1, 4, 0, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x18, 1, 16, ONLY_AVX, WITH_BYTE),
    BINARY(P66, MAP_0F3A | 0x38, 1, 16, ONLY_AVX, WITH_BYTE),
    TO_INTEGER(P66, MAP_0F | 0xc5, 1, 0, ONLY_REGISTER, WITH_BYTE),
    EXTRACTS(P66, MAP_0F3A | 0x14, 1, 1, 0, WITH_BYTE),
    EXTRACTS(P66, MAP_0F3A | 0x15, 1, 2, 0, WITH_BYTE),
    EXTRACTS(P66, MAP_0F3A | 0x16, 1, BY_W, 0, WITH_BYTE),
    EXTRACTS(P66, MAP_0F3A | 0x17, 1, 4, 0, WITH_BYTE),
    STORES(P66, MAP_0F3A | 0x19, 1, 16, ONLY_AVX, WITH_BYTE),
    STORES(P66, MAP_0F3A | 0x39, 1, 16, ONLY_AVX, WITH_BYTE),

    /* AES, pclmulqdq, pcmpistri */
    BINARY(P66, MAP_0F38 | 0xdc, 4, BY_VECTOR, 0),
    BINARY(P66, MAP_0F3A | 0x44, 1, BY_VECTOR, 0, WITH_BYTE),
    COMPARES(P66, MAP_0F3A | 0x63, 1, 16, 0, .also_writes = 1 << RCX, WITH_BYTE),
    {0}};
// clang-format on
