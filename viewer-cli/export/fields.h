/* The record table of format/records.h as data, for writers that treat all records alike. */
#ifndef VGT_EXPORT_FIELDS_H
#define VGT_EXPORT_FIELDS_H

#include <stdio.h>

#include "format/codec.h"

typedef enum {
    FIELD_NUMBER,
    FIELD_DELTA = FIELD_NUMBER, /* once decoded */
    FIELD_SIGNED,
    FIELD_BYTES,
    FIELD_COSTS
} FieldType;

typedef struct {
    const char *name;
    FieldType type;
    size_t offset; /* in a VgtRecord */
} Field;

/* Ended by a row without a name. */
const Field *record_fields(VgtRecordKind kind);

const void *field_value(const VgtRecord *record, const Field *field);

/* For the first two types. */
void put_field_number(FILE *out, const VgtRecord *record, const Field *field);

/* For FIELD_BYTES. The caller frees it. */
char *field_text(const VgtRecord *record, const Field *field);

#endif
