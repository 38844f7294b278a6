/* The tables that add up: by stage, by program, by kind of step and by library. */
#ifndef VGT_ANALYSIS_STARTUP_PARTS_H
#define VGT_ANALYSIS_STARTUP_PARTS_H

#include "analysis/startup/audit.h"
#include "output/document.h"

void add_stages(Document *document, const Audit *audit);
void add_programs(Document *document, const Audit *audit);
/* Of the whole run, or of the query's library. */
void add_parts(Document *document, const Audit *audit);

void add_libraries(Document *document, const Audit *audit);
void add_unused_libraries(Document *document, const Audit *audit);

/* "needed by libz.so.1", or the like. The caller frees it. */
char *describe_reason_for(const LibrarySum *library);

#endif
