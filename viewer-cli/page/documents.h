/* Any analysis's document as the page shows it: the same words and figures as the terminal's. */
#ifndef VGT_PAGE_DOCUMENTS_H
#define VGT_PAGE_DOCUMENTS_H

#include "output/document.h"
#include "page/part.h"

/* Makes `subject` the document's. Streamed tables are left out. */
json_t *document_to_json(Document *document, const char *subject);

json_t *remarks_to_json(const Document *document, RemarkKind kind);

#endif
