/* Call trees for flame graphs, cut down to a size that a page can carry. */
#ifndef VGT_PAGE_FLAME_H
#define VGT_PAGE_FLAME_H

#include <glib.h>
#include <stdint.h>

/* The least width, from 1 up, of the nodes to keep. Their widths lie `stride` bytes apart. None is
 * wider than its parent, so those kept form a tree. */
uint64_t flame_least_width(const uint64_t *first, guint count, size_t stride);

#endif
