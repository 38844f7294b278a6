#include "page/stacks.h"

#include <string.h>

/* A call's line stands with the callee, so that stacks share all but their last frames. */
typedef struct {
    guint parent;
    guint function; /* 1 + its index, or 0 where frames are hidden */
    guint site;     /* 1 + the index of the caller's location, or 0 */
    guint inlined;
} Frame;

struct PageStacks {
    GHashTable *by_frame;
    const Image *image;
    GHashTable *by_path; /* of `image` */
    Strings sites;
    Series parent, function, site, inlined;
};

static guint hash_frame(gconstpointer data)
{
    const Frame *frame = data;
    return (frame->parent * 31 + frame->site) * 0x9e3779b1U + frame->function;
}

static gboolean frames_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Frame)) == 0;
}

static guint add_frame(PageStacks *stacks, const Frame *frame, const Location *site)
{
    g_autofree char *place = site ? location_text(site) : g_strdup("");
    series_add(&stacks->parent, frame->parent);
    series_add(&stacks->function, frame->function);
    series_add(&stacks->site, strings_index(&stacks->sites, place));
    series_add(&stacks->inlined, frame->inlined);
    return stacks->parent.count - 1;
}

PageStacks *page_stacks_new(void)
{
    PageStacks *stacks = g_new0(PageStacks, 1);
    stacks->by_frame = g_hash_table_new_full(hash_frame, frames_equal, g_free, NULL);
    stacks->by_path = g_hash_table_new(NULL, NULL);
    add_frame(stacks, &(Frame){0}, NULL);
    return stacks;
}

static guint add_path(PageStacks *stacks, uint64_t path_id)
{
    g_autoptr(GArray) frames = image_frames(stacks->image, path_id);
    guint index = 0;
    const Location *site = NULL;
    for (guint i = 0; i < frames->len; i++) {
        const StackFrame *step = &g_array_index(frames, StackFrame, i);
        Frame frame = {index, step->function ? step->function->index + 1 : 0,
                       site ? site->index + 1 : 0, step->inlined};
        index = GPOINTER_TO_UINT(g_hash_table_lookup(stacks->by_frame, &frame));
        if (!index) {
            index = add_frame(stacks, &frame, site);
            g_hash_table_insert(stacks->by_frame, g_memdup2(&frame, sizeof frame),
                                GUINT_TO_POINTER(index));
        }
        site = step->location;
    }
    return index;
}

guint page_stacks_index(PageStacks *stacks, const Image *image, uint64_t path_id)
{
    if (image != stacks->image)
        g_hash_table_remove_all(stacks->by_path);
    stacks->image = image;
    gpointer index;
    if (!g_hash_table_lookup_extended(stacks->by_path, GSIZE_TO_POINTER(path_id), NULL, &index)) {
        index = GUINT_TO_POINTER(add_path(stacks, path_id));
        g_hash_table_insert(stacks->by_path, GSIZE_TO_POINTER(path_id), index);
    }
    return GPOINTER_TO_UINT(index);
}

json_t *page_stacks_take(PageStacks *stacks, PagePart *part)
{
    json_t *json =
        PART_TAKE_SERIES(part, {"parent", &stacks->parent}, {"function", &stacks->function},
                         {"site", &stacks->site}, {"inlined", &stacks->inlined});
    json_object_set_new(json, "sites", strings_take(&stacks->sites));
    g_hash_table_unref(stacks->by_frame);
    g_hash_table_unref(stacks->by_path);
    g_free(stacks);
    return json;
}
