/* The fingerprint of a run's set-up: what must be the same before two runs can be. */
#ifndef VGT_ANALYSIS_SETUP_H
#define VGT_ANALYSIS_SETUP_H

#include "analysis/common.h"
#include "model/names.h"

/* Tables for programs, and a sentence for people. */
void add_setup(Document *document, const Model *model, const char *digest);

/* A row for each way in which two runs' set-ups differ, under these headings. Returns the first
 * difference that was there from the start, rather than made by the program, or NULL. */
const InputKind *add_setup_differences(Document *document, const Model *const models[2],
                                       const char *const headings[2]);

#endif
