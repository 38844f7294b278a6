#include <inttypes.h>

#include "export/export.h"
#include "model/call_tree.h"

static void append_frame(GString *stack, const char *name)
{
    if (stack->len)
        g_string_append_c(stack, ';');
    for (; *name; name++) {
        if (*name == ';')
            g_string_append(stack, "\\x3b");
        else
            g_string_append_c(stack, *name);
    }
}

static void remove_frame(GString *stack)
{
    const char *separator = memrchr(stack->str, ';', stack->len);
    g_string_truncate(stack, separator ? separator - stack->str : 0);
}

void export_folded(const Model *model, const ExportOptions *options, FILE *out)
{
    g_autoptr(GArray) tree = call_tree_build(model, &options->selection);
    const CallNode *nodes = (const CallNode *)tree->data;
    g_autoptr(GString) stack = g_string_new(NULL);
    for (uint32_t at = nodes[0].first_child; at && !ferror(out);) {
        const Function *function = model->symbols->functions->pdata[nodes[at].function];
        append_frame(stack,
                     options->full_names ? function_signature(function) : function_name(function));
        if (nodes[at].self) {
            fwrite(stack->str, 1, stack->len, out);
            fprintf(out, " %" PRIu64 "\n", nodes[at].self);
        }
        if (nodes[at].first_child && nodes[at].inclusive != nodes[at].self) {
            at = nodes[at].first_child;
            continue;
        }
        for (; at && !nodes[at].next_sibling; at = nodes[at].parent)
            remove_frame(stack);
        remove_frame(stack);
        at = nodes[at].next_sibling;
    }
}
