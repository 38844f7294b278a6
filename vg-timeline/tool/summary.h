/* The lines that the first process prints when it ends. */
#ifndef VGT_TOOL_SUMMARY_H
#define VGT_TOOL_SUMMARY_H

#include <stdbool.h>

void summary_print(const char *trace_path, bool has_other_images);

#endif
