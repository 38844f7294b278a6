/* What the views of data have in common. */
#ifndef VGT_ANALYSIS_DATA_DATA_VIEWS_H
#define VGT_ANALYSIS_DATA_DATA_VIEWS_H

#include "analysis/common.h"
#include "model/data.h"

Document *data_document_new(const char *view, const Model *model, const DataProfile *profile);

/* `slots[2].count`, or for the heap `Node.next from list.c:7`. The caller frees it. */
char *data_part_name(const DataObject *object, const char *field);

/* The same without the allocation site, for rows under a title that has it. */
char *data_part_brief(const DataObject *object, const char *field);
/* The same, without template arguments. */
char *data_part_in_prose(const DataObject *object, const char *field);

/* For programs: what kind of object it is, its size and where it comes from. */
void add_data_object_columns(Table *table);
void add_data_object(Table *table, const DataObject *object);

/* A function, and its line if that is known. */
void add_code_columns(Table *table);
void add_code(Table *table, CodePlace place);

/* Whether both are on one line of one function. */
bool code_places_equal(CodePlace a, CodePlace b);

/* Short enough for a sentence. The caller frees it. */
char *code_place_in_prose(CodePlace place);

/* Whether `pattern` is `name`, or the type, function or line of the object. */
bool data_name_matches(const DataObject *object, const char *name, const char *pattern);

/* Fails with a message that says how objects are named. */
bool no_such_data_object(const char *pattern, GError **error);

#endif
