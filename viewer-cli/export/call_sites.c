#include "export/call_sites.h"

#include "model/merge.h"
#include "model/path_walk.h"
#include "trace/costs.h"

typedef struct {
    const Function *function;
    guint site;
    VgtCosts total_before;
} Frame;

typedef struct {
    GArray *sites, *frames;
    guint *times_on_path; /* by function */
    VgtCosts total;
    const Image *image;
    guint *site_of_call; /* 1 + the site, for each of that image's calls: in place, and not */
} Calls;

/* A call whose true caller is not on the path, or not selected, comes from the frame before it. */
static guint site_of(Calls *calls, const PathStep *step, const Function *outer)
{
    const TraceStream *stream = step->image->stream;
    if (calls->image != step->image) {
        calls->image = step->image;
        g_free(calls->site_of_call);
        calls->site_of_call = g_new0(guint, 2 * ((size_t)stream->calls.ids.count + 1));
    }
    uint32_t index = STREAM_PATH(stream, step->path)->call;
    const TraceCall *call = STREAM_CALL(stream, index);
    bool displaced =
        !call->caller || outer->kind == VGT_FUNCTION_PATH_LIMIT || calls->frames->len == 1;
    guint *known = &calls->site_of_call[2 * index + displaced];
    if (!*known ||
        (displaced && g_array_index(calls->sites, CallSite, *known - 1).caller != outer)) {
        CallSite site = {.caller = outer, .callee = step->function, .address = outer->offset};
        if (!displaced) {
            site.caller = step->image->functions[call->caller];
            site.address = STREAM_FUNCTION(stream, call->caller)->offset + call->site;
        }
        *known = g_array_append_val(calls->sites, site)->len;
    }
    return *known - 1;
}

static void enter_call(const PathStep *step, void *data)
{
    Calls *calls = data;
    GArray *frames = calls->frames;
    if (!step->inlined) {
        guint site = site_of(calls, step, g_array_index(frames, Frame, frames->len - 1).function);
        Frame frame = {step->function, site, calls->total};
        g_array_index(calls->sites, CallSite, site).calls += step->calls;
        calls->times_on_path[step->function->index]++;
        g_array_append_val(frames, frame);
    }
    costs_add(&calls->total, &step->costs);
}

static void leave_call(const PathStep *step, void *data)
{
    Calls *calls = data;
    if (step->inlined)
        return;
    const Frame *frame = &g_array_index(calls->frames, Frame, calls->frames->len - 1);
    if (--calls->times_on_path[step->function->index] == 0) {
        VgtCosts *costs = &g_array_index(calls->sites, CallSite, frame->site).costs;
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            costs->of[metric] += calls->total.of[metric] - frame->total_before.of[metric];
    }
    g_array_set_size(calls->frames, calls->frames->len - 1);
}

static int compare_sites(gconstpointer a, gconstpointer b)
{
    const CallSite *left = a, *right = b;
    int order = largest_first(right->caller->index, left->caller->index);
    order = order ? order : largest_first(right->address, left->address);
    return order ? order : largest_first(right->callee->index, left->callee->index);
}

static void add_site(void *sum, const void *more)
{
    ((CallSite *)sum)->calls += ((const CallSite *)more)->calls;
    costs_add(&((CallSite *)sum)->costs, &((const CallSite *)more)->costs);
}

static void drop_empty_sites(GArray *sites)
{
    CallSite *site = (CallSite *)sites->data;
    guint kept = 0;
    for (guint i = 0; i < sites->len; i++)
        if (site[i].calls || !costs_are_zero(&site[i].costs))
            site[kept++] = site[i];
    g_array_set_size(sites, kept);
}

GArray *call_sites_find(const Export *job)
{
    const Symbols *symbols = job->model->symbols;
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_autofree guint *times_on_path = g_new0(guint, symbols->functions->len);
    Calls calls = {.sites = g_array_new(FALSE, FALSE, sizeof(CallSite)),
                   .frames = frames,
                   .times_on_path = times_on_path};
    g_array_append_vals(frames, &(Frame){.function = symbols->entry}, 1);
    path_walk_all_metrics(job->model, &job->selection, enter_call, leave_call, &calls);
    g_free(calls.site_of_call);
    drop_empty_sites(calls.sites);
    sort_and_merge(calls.sites, compare_sites, add_site);
    return calls.sites;
}
