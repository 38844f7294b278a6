/* Valgrind's MALLOCLIKE and mempool requests, by which custom allocators announce their blocks. */
#ifndef VGT_HEAP_REQUESTS_H
#define VGT_HEAP_REQUESTS_H

#include "tool/observers.h"

/* As Observer's `request`. */
bool requests_handle(const UWord *arguments, UWord *result);

#endif
