/* Compares the traces of two folders, by file name. */
#ifndef VGT_CMD_DIFF_FOLDERS_H
#define VGT_CMD_DIFF_FOLDERS_H

#include "analysis/diff/diff.h"

Document *diff_folders(const char *old, const char *new, const DiffQuery *query, GError **error);

/* Two paths as a command line would have them. The caller frees it. */
char *pair_subject(const char *old, const char *new);

#endif
