/* Names data objects, and merges those that are the same to a reader. Private to data.c. */
#ifndef VGT_MODEL_DATA_OBJECTS_H
#define VGT_MODEL_DATA_OBJECTS_H

#include "model/data.h"

/* Finds or adds the object of a DATA_OBJECT record, or gives NULL if that makes no sense. `known`
 * has strings for keys, and frees them. `type` may be NULL. */
const DataObject *data_objects_add(DataProfile *profile, GHashTable *known, const Model *model,
                                   const Image *image, const VgtRecord *record, const char *type);

#endif
