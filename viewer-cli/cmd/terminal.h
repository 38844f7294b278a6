/* What standard output can show. */
#ifndef VGT_CMD_TERMINAL_H
#define VGT_CMD_TERMINAL_H

#include "output/render.h"

TextStyle terminal_style(void);

#endif
