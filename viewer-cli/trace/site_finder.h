/* Works out the facts of format/site_records.h from the objects that are on this machine. It reads
 * the code of those few functions whose signatures could depend on it. */
#ifndef VGT_TRACE_SITE_FINDER_H
#define VGT_TRACE_SITE_FINDER_H

#include "trace/stream.h"

typedef struct SiteFinder SiteFinder;

SiteFinder *site_finder_new(const TraceFile *file);
void site_finder_free(SiteFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SiteFinder, site_finder_free)

/* By the stream's call index. Needs TRACE_DETAIL_INSTRUCTION_COSTS. The caller frees the result. */
uint8_t *site_finder_facts(SiteFinder *finder, const TraceStream *stream);

#endif
