/* What accesses are charged to: variables, the blocks of one allocation site, stacks and mappings.
 * None is ever freed. */
#ifndef VGT_DATA_DATA_OBJECTS_H
#define VGT_DATA_DATA_OBJECTS_H

#include "core/paths.h"
#include "data/access.h"

/* format/data_records.h says what the members mean. */
struct DataObject {
    uint32_t id;
    WrittenMark written;
    VgtDataKind kind;
    VgtBytes name;
    Object *file;
    Function *function;
    uint64_t offset, bytes, unit_bytes, count;
    Path *path, *site_path;
    struct Findings *findings; /* belongs to findings.c */
};

/* Copies the model and its name, and gives the copy an id. */
DataObject *data_object_add(DataObject model);
DataObject *data_object_by_id(uint32_t id);

/* The one object of a kind that has no other traits. */
DataObject *data_object_of_kind(VgtDataKind kind);
DataObject *data_object_of_file(VgtBytes name);
DataObject *data_object_of_frame(Function *function, uint64_t bytes);

/* Counts a new heap block or mapping, which `path` asked for. */
DataObject *data_object_allocated(VgtDataKind kind, Path *path, uint64_t bytes);

/* Makes sure that the stream has the definition, and returns its id. */
uint32_t data_object_define(DataObject *object);

#endif
