/* The text of a source file, if this machine still has it as it was. */
#ifndef VGT_MODEL_SOURCE_TEXT_H
#define VGT_MODEL_SOURCE_TEXT_H

#include "model/source.h"

/* From best to worst. */
typedef enum {
    SOURCE_SAME,      /* as when the trace was sealed */
    SOURCE_NEWER,     /* likewise, but by then it had been written later than its program */
    SOURCE_UNCHECKED, /* a map leads to it, but the trace has no fingerprint to check */
    SOURCE_CHANGED,
    SOURCE_MISSING
} SourceState;

typedef struct {
    SourceState state;
    char *path;       /* printable: where it was found, or else where it used to be */
    GPtrArray *lines; /* printable, with tabs expanded; empty if it is changed or missing */
} SourceText;

/* Each of `maps`, which ends with NULL or is NULL, is OLD=NEW to replace the start of paths, or a
 * folder in which to seek their ends. The current folder is searched too. */
SourceText *source_text_read(const SourceFile *file, char *const *maps);
void source_text_free(SourceText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceText, source_text_free)

/* "same", "newer", "unchecked", "changed" or "missing". */
const char *source_state_name(SourceState state);

/* What a reader should be told, in sentences, or NULL. The caller frees it. */
char *source_text_notice(const SourceFile *file, const SourceText *text);

/* Where `maps` say that a file may be now, likeliest first. */
GPtrArray *source_map_path(const char *path, char *const *maps);

/* Fails if a map leads to nothing. */
bool source_maps_check(char *const *maps, GError **error);

#endif
