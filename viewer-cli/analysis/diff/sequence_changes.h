/* The syscalls, libraries and constructors that were added, removed or reordered. */
#ifndef VGT_ANALYSIS_DIFF_SEQUENCE_CHANGES_H
#define VGT_ANALYSIS_DIFF_SEQUENCE_CHANGES_H

#include "analysis/diff/scope.h"
#include "output/document.h"

/* Adds the table `sequences`. */
bool add_sequence_changes(Document *document, const Scope *scope, guint shown_rows, GError **error);

#endif
