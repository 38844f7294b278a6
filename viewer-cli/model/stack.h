/* The call stack of one path, for events, allocations and findings that name a path by its id. */
#ifndef VGT_MODEL_STACK_H
#define VGT_MODEL_STACK_H

#include "model/source.h"

typedef struct {
    const Function *function; /* NULL where folded recursion or the path limit hides frames */
    const Location *location; /* where it calls the next; NULL for the innermost, or if unknown */
    bool inlined;             /* into the frame before it */
} StackFrame;

/* StackFrames, outermost first. */
GArray *image_frames(const Image *image, uint64_t path_id);

/* The frames of the thread that ended an image, whose `end` must be an EXIT. */
GArray *image_final_frames(const Image *image);

/* Whether any of those frames is of a function that has its flag set, by index. */
bool image_path_has_function(const Image *image, uint64_t path_id, const bool *functions);

/* The names of the functions on a path, outermost first and ended by NULL. "[...]" stands where
 * folded recursion or the path limit hides frames. */
GPtrArray *image_stack(const Image *image, uint64_t path_id);

/* The same for people, as in "save (file.c:12)". The array owns its strings. */
GPtrArray *image_stack_with_lines(const Image *image, uint64_t path_id);

/* "[...]" for hidden frames. */
const char *frame_name(const StackFrame *frame);

/* A path in a few words: the program's innermost function, what that called, and where the path
 * ends, as in "save > fclose > ... > write". The caller frees it. */
char *image_call_site(const Image *image, uint64_t path_id);

/* Whether paths of two runs, which may number them differently, are alike. Either may be 0. */
bool image_paths_match(const Image *image, uint64_t path, const Image *twin, uint64_t twin_path);

/* Gives a path's self costs, and returns its calls. */
uint64_t image_path_costs(const Image *image, uint64_t path_id, VgtCosts *costs);

/* The function in which a path ends, or NULL for a root. */
const Function *image_function_at(const Image *image, uint64_t path_id);

#endif
