/* A library's signatures as a file, in the format of schemas/signatures.xsd. */
#ifndef VGT_RULES_LIBRARY_FILE_H
#define VGT_RULES_LIBRARY_FILE_H

#include <stdio.h>

#include "code/amounts.h"

DescribedLibrary *described_library_new(const char *name, const char *build_id);
void described_library_add(DescribedLibrary *library, const char *symbol,
                           const DescribedFunction *entry);
void described_library_free(DescribedLibrary *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescribedLibrary, described_library_free)

DescribedLibrary *library_file_read(const char *path, GError **error);

/* In order of symbol. The caller checks `out` for write errors. */
void library_file_write(const DescribedLibrary *library, FILE *out);

#endif
