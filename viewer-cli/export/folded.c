/* `outer;inner COUNT` lines, which flame graph tools read. */
#include "export/common.h"
#include "export/stacks.h"

typedef struct {
    const Export *job;
    GString *line;
    GArray *ends; /* the line's length after each number of frames */
} Writer;

static void append_frame(GString *line, const char *name)
{
    if (line->len)
        g_string_append_c(line, ';');
    for (; *name; name++) {
        if (*name == ';')
            g_string_append(line, "\\x3b");
        else
            g_string_append_c(line, *name);
    }
}

static void write_stack(const Stack *stack, void *data)
{
    const Writer *writer = data;
    gsize *ends = (gsize *)g_array_set_size(writer->ends, stack->depth + 1)->data;
    g_string_truncate(writer->line, ends[stack->shared_depth]);
    for (guint i = stack->shared_depth; i < stack->depth; i++) {
        append_frame(writer->line, stack_frame_name(writer->job, stack->frames[i]));
        ends[i + 1] = writer->line->len;
    }
    fwrite_unlocked(writer->line->str, 1, writer->line->len, writer->job->out);
    put_number(writer->job->out, " ", stack->self);
    putc_unlocked('\n', writer->job->out);
}

bool export_folded(const Export *job, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GArray) ends = g_array_new(FALSE, TRUE, sizeof(gsize));
    stack_walk(job, false, write_stack, &(Writer){job, line, ends});
    return true;
}
