/* The call stacks that the page can show, as one tree of frames. Stack 0 is the empty one. */
#ifndef VGT_PAGE_STACKS_H
#define VGT_PAGE_STACKS_H

#include "model/stack.h"
#include "page/part.h"

typedef struct PageStacks PageStacks;

PageStacks *page_stacks_new(void);

/* Quickest when an image's paths come together. */
guint page_stacks_index(PageStacks *stacks, const Image *image, uint64_t path_id);

/* Frees the stacks. */
json_t *page_stacks_take(PageStacks *stacks, PagePart *part);

#endif
