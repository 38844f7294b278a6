/* Where code comes from: files, lines and the chains of inlined calls. All text is printable. */
#ifndef VGT_MODEL_SOURCE_H
#define VGT_MODEL_SOURCE_H

#include "model/model.h"

typedef struct {
    guint index;
    char *path, *name; /* the name is the path without its folder */
} SourceFile;

/* A line of `function`, as one inlined copy of it has it. Equal locations are one pointer. */
typedef struct Location {
    guint index;
    const Function *function;
    const SourceFile *file;
    guint line, column;
    const struct Location *inlined_at; /* the call that it replaces; NULL in a real function */
} Location;

/* The innermost location of an instruction that ran in a real function, whose object numbers it
 * `address`. Each of these is NULL if there is no debug information. */
const Location *source_locate(const Model *model, const Function *function, uint64_t address);

/* Where a function, real or inlined, is defined. */
const Location *source_definition(const Model *model, const Function *function);

/* Also looks up the lines of libraries that have separate debug files on this machine, which takes
 * a moment. Call it before anything else uses the model. */
void source_add_system_lines(const Model *model);

#endif
