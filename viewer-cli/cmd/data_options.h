/* The options that `memory` and `sharing` have in common. */
#ifndef VGT_CMD_DATA_OPTIONS_H
#define VGT_CMD_DATA_OPTIONS_H

#include "cmd/view.h"

typedef struct {
    char *object, *process, *rows;
} DataOptions;

#define DATA_OPTIONS(given)                                                                \
    TEXT_OPTION("object", 0, &(given).object, "NAME",                                      \
                "only this variable, or heap blocks of this type, function or FILE:LINE"), \
        TEXT_OPTION("process", 0, &(given).process, "N",                                   \
                    "only process N, as `vgt report` numbers them"),                       \
        TEXT_OPTION("rows", 'n', &(given).rows, "N",                                       \
                    "show N rows of each table (10), or all for 0")

static inline bool data_options_parse(const DataOptions *given, Request *request, guint *shown_rows,
                                      GError **error)
{
    uint64_t rows = 10, process = 0;
    bool good = parse_number("--rows", given->rows, 0, G_MAXINT, &rows, error) &&
                parse_number("--process", given->process, 1, G_MAXUINT, &process, error);
    request->selection.process = process;
    *shown_rows = rows;
    return good;
}

#endif
