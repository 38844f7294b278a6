/* Where code comes from: files, lines and the chains of inlined calls. All text is printable. */
#ifndef VGT_MODEL_SOURCE_H
#define VGT_MODEL_SOURCE_H

#include "model/model.h"

typedef struct {
    guint index;
    char *path, *name; /* the name is the path without its folder */
    bool is_system;    /* it belongs to the compiler or to a library of the system */
    /* For model/source_text.h. */
    char *raw_path;
    uint64_t fingerprint;
    bool was_newer;
} SourceFile;

typedef struct Location Location;

/* One call that the compiler replaced by the function's code. */
typedef struct {
    guint index;
    const Function *function;
    const Location *site;
} InlinedCopy;

/* A line of `function`, as one inlined copy of it has it. Equal locations are one pointer. They are
 * made when first asked for, so the highest index grows. */
struct Location {
    guint index;
    const Function *function;
    const SourceFile *file;
    guint line, column;
    const Location *inlined_at; /* the call that it replaces; NULL in a real function */
    const InlinedCopy *copy;    /* likewise */
};

/* The innermost location of an instruction that ran in a real function, whose object numbers it
 * `address`. Each of these is NULL if there is no debug information. */
const Location *source_locate(const Model *model, const Function *function, uint64_t address);

/* The same for the instruction that makes the stream's call with this index. */
const Location *source_of_call(const Image *image, uint32_t call);

/* Where a function, real or inlined, is defined. */
const Location *source_definition(const Model *model, const Function *function);

/* Of the chain that ends at `location`, the innermost that is not in a system file, or else the
 * outermost. NULL for NULL. */
const Location *location_in_own_code(const Location *location);

/* "name.c:12". The caller frees it. */
char *location_text(const Location *location);

/* Whether the trace has the object's lines, and inlined functions among them. */
bool source_has_lines(const Model *model, const Object *object);
bool source_has_inlining(const Model *model, const Object *object);

/* From now on, also looks up the lines of libraries that have separate debug files on this machine,
 * which takes a moment. This adds no functions, so that paths are the same on every machine: code
 * that is inlined there stands on the line that calls it. */
void source_add_system_lines(const Model *model);

/* Says that those of all code will be asked for, so that their files are opened meanwhile. */
void source_expect_all_lines(const Model *model);

/* For model.c. The first takes over `source`; the second needs all images. */
Sources *sources_new(TraceSource *source);
void sources_bind(const Model *model);
void sources_free(Sources *sources);

#endif
