/* Finds the files of a run's objects on this machine. */
#ifndef VGT_TRACE_OBJECT_FILES_H
#define VGT_TRACE_OBJECT_FILES_H

#include "debug/debug_file.h"
#include "trace/stream.h"

typedef struct ObjectFiles ObjectFiles;

ObjectFiles *object_files_new(const TraceFile *file);
void object_files_free(ObjectFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObjectFiles, object_files_free)

/* NULL for generated code, and for a file that is known to have changed since it ran. Only the
 * program's DWARF is sought in the system's folder. The caller frees the result. */
DebugFile *object_files_open(const ObjectFiles *files, const TraceObject *object);

/* The same for all loads of one build of one file. The caller frees it. */
char *object_key(VgtBytes file, VgtBytes build_id);

#endif
