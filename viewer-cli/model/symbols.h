/* The objects and functions of a whole run. A file that several processes load, or one process
 * loads twice, is one Object, and each of its functions is one Function. All text is printable. */
#ifndef VGT_MODEL_SYMBOLS_H
#define VGT_MODEL_SYMBOLS_H

#include "trace/stream.h"

typedef struct {
    guint index;
    char *file, *name; /* the name is the file's without its folder */
    char *build_id;    /* in hexadecimal, and may be empty; NULL for what is no file */
} Object;

typedef struct {
    guint index;
    VgtFunctionKind kind;
    const Object *object; /* has an empty name for frames that have no code */
    uint64_t offset;
    char *symbol;           /* NULL unless the kind is VGT_FUNCTION_NAMED */
    char *name, *signature; /* use the functions below, which demangle on demand */
} Function;

typedef struct {
    GPtrArray *objects, *functions;
    GHashTable *by_key;
    const Object *no_object;
    const Function *cut_short; /* holds the costs that a killed recorder could not place */
    const Function *entry;     /* the caller of a thread's outermost function */
} Symbols;

Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);

/* Returns the Function for each of the stream's function indexes. The caller frees the array. */
const Function **symbols_add_stream(Symbols *symbols, const TraceStream *stream);

const char *function_name(const Function *function);
const char *function_signature(const Function *function);

#endif
