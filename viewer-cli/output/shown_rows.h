/* The rows of a stored table that people see: up to its limit, and then a sum of the rest. */
#ifndef VGT_OUTPUT_SHOWN_ROWS_H
#define VGT_OUTPUT_SHOWN_ROWS_H

#include "output/table.h"

typedef struct {
    GPtrArray *rows;  /* each is a Value for each column */
    Value *remainder; /* the last of the rows, or NULL if all are shown */
    char *label;
} ShownRows;

/* `limit` is 0 for all. The remainder says how many rows it sums in `label_column`, if the table
 * has that column. */
ShownRows shown_rows_of(Table *table, guint limit, guint label_column);

void shown_rows_clear(ShownRows *shown);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShownRows, shown_rows_clear)

#endif
