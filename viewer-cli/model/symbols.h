/* The objects and functions of a whole run. A file that several processes load, or one process
 * loads twice, is one Object, and each of its functions is one Function. All text is printable. */
#ifndef VGT_MODEL_SYMBOLS_H
#define VGT_MODEL_SYMBOLS_H

#include "trace/stream.h"

typedef struct {
    guint index;
    char *file, *name;    /* the name is the file's without its folder */
    char *build_id;       /* in hexadecimal, and may be empty; NULL for what is no file */
    char *raw_file;       /* not printable */
    uint64_t fingerprint; /* stands in for an empty build id; 0 if unknown */
} Object;

typedef enum {
    INLINED_NEVER,
    INLINED_SOMETIMES,
    INLINED_ALWAYS /* in this run; it has no offset, and no calls are counted */
} HowInlined;

typedef struct {
    guint index;
    VgtFunctionKind kind;
    const Object *object; /* has an empty name for frames that have no code */
    uint64_t offset;
    char *symbol;           /* NULL unless the kind is VGT_FUNCTION_NAMED */
    char *name, *signature; /* use the functions below, which demangle on demand */
    char **aliases;         /* the other symbols at its address, ended by NULL; or NULL */
    HowInlined inlining;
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

/* Each returns the one that is there already, if any. */
const Object *symbols_add_object(Symbols *symbols, const TraceObject *source);
const Function *symbols_add_function(Symbols *symbols, const TraceFunction *source,
                                     const Object *object);

/* Returns the Function for each of the stream's function indexes. The caller frees the array. */
const Function **symbols_add_stream(Symbols *symbols, const TraceStream *stream);

/* A function that has no code of its own. */
const Function *symbols_add_inlined(Symbols *symbols, const Object *object, const char *symbol);

/* NULL if the run did not load it. */
Object *symbols_find_object(const Symbols *symbols, VgtBytes file, VgtBytes build_id);

const char *function_name(const Function *function);
const char *function_signature(const Function *function);

#endif
