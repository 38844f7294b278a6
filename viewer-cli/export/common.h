/* What the writers share. They write much, so none of it goes through printf. */
#ifndef VGT_EXPORT_COMMON_H
#define VGT_EXPORT_COMMON_H

#include "config.h"
#include "export/export.h"
#include "model/programs.h"

#define EXPORTER_NAME "vgtimeline " PACKAGE_VERSION

/* For each ASCII character, what stands for it in a format, or NULL if it stands for itself. */
typedef const char *const Escapes[128];

extern Escapes xml_escapes;

/* `text` must be printable, so no format has to deal with control characters. */
void put_escaped(FILE *out, const char *text, Escapes escapes);
void put_json_string(FILE *out, const char *before, const char *text);
void put_number(FILE *out, const char *before, uint64_t number);

const char *export_function_name(const Export *job, const Function *function);

/* For a format that holds several: the selected metric, then each other of which the run has any.
 * The list is ended by NULL, and the caller frees it. */
const Metric **export_metrics(const Export *job);

/* "bytes", "nanoseconds", or else the format's word for a plain count. */
const char *unit_of(const Metric *metric, const char *count);

/* "thread 2 (worker)". The caller frees it. */
char *describe_thread(const Thread *thread);

#endif
