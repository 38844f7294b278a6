/* A document as programs see it: nested records, lists and values. JSON and XML spell the same
 * walk, so they cannot drift apart. */
#ifndef VGT_OUTPUT_DATA_WALK_H
#define VGT_OUTPUT_DATA_WALK_H

#include <stdio.h>

#include "output/document.h"

typedef enum {
    NEST_RECORD,
    NEST_LIST
} Nest;

/* `key` is NULL for the items of a list. Values are never VALUE_NONE or VALUE_LIST. */
typedef struct {
    void (*open)(void *writer, const char *key, Nest nest);
    void (*close)(void *writer, Nest nest);
    void (*value)(void *writer, const char *key, const Value *value);
} DataSyntax;

/* The outermost record's key is the view's name. Stops early once `out` has an error. */
void data_walk(const Document *document, const DataSyntax *syntax, void *writer, FILE *out);

/* Spells any value but text, in the way that both formats share. */
const char *data_literal(const Value *value, char buffer[G_ASCII_DTOSTR_BUF_SIZE]);

#endif
