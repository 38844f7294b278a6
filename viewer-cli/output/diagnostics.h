/* A document's verdicts for editors and code review. A passed verdict that has a subject is a
 * remark about it, and shows as a note; other passed ones do not show. */
#ifndef VGT_OUTPUT_DIAGNOSTICS_H
#define VGT_OUTPUT_DIAGNOSTICS_H

#include "output/render.h"

Renderer render_diagnostics, render_sarif;

/* "error", "warning" or "note", in both formats; NULL if it does not show. */
const char *verdict_level(const Verdict *verdict);

#endif
