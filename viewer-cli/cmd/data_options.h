/* The options that `memory` and `sharing` have in common. */
#ifndef VGT_CMD_DATA_OPTIONS_H
#define VGT_CMD_DATA_OPTIONS_H

#include "cmd/view.h"

enum {
    DATA_DEFAULT_ROWS = 10
};

#define DATA_OPTIONS(given)                                                                \
    TEXT_OPTION("object", 0, &(given).object, "NAME",                                      \
                "only this variable, or heap blocks of this type, function or FILE:LINE"), \
        ROWS_OPTION(&(given).rows, "rows of each table (10)")

#endif
