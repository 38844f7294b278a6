#include "cmd/trace_pair.h"

#include "cmd/command.h"
#include "cmd/quiet_thread.h"

typedef struct {
    const char *path;
    Model *model;
    GError *error;
} Load;

static gpointer load_model(gpointer data)
{
    Load *load = data;
    TraceFile *file = trace_file_open(load->path, &load->error);
    load->model = file ? model_load(file, TRACE_DETAIL_INSTRUCTION_COSTS, &load->error) : NULL;
    if (!load->model)
        blame_file(&load->error, load->path);
    return NULL;
}

bool trace_pair_load(TracePair *pair, const char *old, const char *new, GError **error)
{
    Load loads[SIDE_COUNT] = {{.path = old}, {.path = new}};
    GThread *thread = quiet_thread_new("load", load_model, &loads[OLD]);
    load_model(&loads[NEW]);
    if (thread)
        g_thread_join(thread);
    else
        load_model(&loads[OLD]);
    *pair = (TracePair){{loads[OLD].model, loads[NEW].model}};
    if (loads[OLD].error)
        g_clear_error(&loads[NEW].error);
    GError *failure = loads[OLD].error ? loads[OLD].error : loads[NEW].error;
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

void trace_pair_clear(TracePair *pair)
{
    model_free(pair->models[OLD]);
    model_free(pair->models[NEW]);
}
