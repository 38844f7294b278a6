/* Touching a large table page by page takes longer than filling it. */
#ifndef VGT_BASE_HUGE_PAGES_H
#define VGT_BASE_HUGE_PAGES_H

#include <glib.h>

/* Takes a block from g_malloc, or NULL, and returns it. */
void *prefer_huge_pages(void *block);

/* As g_array_set_size, for a table that may grow large. */
void large_array_set_size(GArray *array, guint length);

#endif
