#include "analysis/diff/sequence.h"

#include <string.h>

#include "model/names.h"
#include "model/printable.h"
#include "model/stable_names.h"
#include "model/steps.h"
#include "trace/cursor.h"

enum {
    TEXT_BLOCK_BYTES = 4096,
    /* Of a path's site, besides 1 + the index of a Match. */
    SITE_UNKNOWN = 0,
    SITE_NOT_SELECTED = -1
};

typedef struct {
    const Scope *scope;
    Side side;
    const Image *image;
    int32_t *sites; /* by path index */
    Sequence *sequence;
} SyscallReader;

Sequence *sequence_new(void)
{
    Sequence *sequence = g_new(Sequence, 1);
    *sequence =
        (Sequence){g_array_new(FALSE, FALSE, sizeof(Item)),
                   g_array_new(FALSE, FALSE, sizeof(Token)), g_string_chunk_new(TEXT_BLOCK_BYTES)};
    return sequence;
}

void sequence_free(Sequence *sequence)
{
    g_array_unref(sequence->items);
    g_array_unref(sequence->tokens);
    g_string_chunk_free(sequence->text);
    g_free(sequence);
}

/* ---- Syscalls ---- */

/* The innermost real function of the program's own on the path. */
static int32_t site_of(const SyscallReader *reader, uint32_t index)
{
    const Image *image = reader->image;
    const TracePath *path = STREAM_PATH(image->stream, index);
    if (!selection_has_path(&reader->scope->selections[reader->side], image, path->id))
        return SITE_NOT_SELECTED;
    for (; path->call; path = STREAM_PATH(image->stream, path->parent)) {
        const Function *function = image->functions[STREAM_CALL(image->stream, path->call)->callee];
        const Match *match = match_of(reader->scope->comparison, reader->side, function);
        if (!match->is_opaque)
            return match->index + 1;
    }
    return INT32_MAX;
}

/* Files go by their last name, so that a moved folder is no change. */
static void read_syscall(const SyscallReader *reader, const VgtRecord *record, int32_t site,
                         Item *item, Token *token)
{
    VgtBytes strings = record->syscall.strings;
    *item = (Item){syscall_name(record->syscall.number), NULL, reader->image, record->syscall.path};
    token->loose = hash_more(0, record->syscall.number);
    if (strings.size && *strings.data) {
        g_autofree char *file =
            printable(strings.data, strnlen((const char *)strings.data, strings.size));
        const char *slash = strrchr(file, '/');
        item->detail = g_string_chunk_insert_const(reader->sequence->text, file);
        token->loose = hash_more_text(token->loose, slash ? slash + 1 : file);
    }
    token->strict = hash_more(token->loose, site);
}

/* Sorts the items from `first` on by their thread's index, and otherwise keeps their order. */
static void group_by_thread(Sequence *sequence, guint first, const GArray *threads,
                            guint thread_count)
{
    guint *next = g_new0(guint, thread_count + 2);
    const uint32_t *thread = (const uint32_t *)threads->data;
    for (guint i = 0; i < threads->len; i++)
        next[thread[i] + 1]++;
    for (guint index = 1; index <= thread_count; index++)
        next[index] += next[index - 1];
    Item *items = &g_array_index(sequence->items, Item, first);
    Token *tokens = &g_array_index(sequence->tokens, Token, first);
    g_autofree Item *mixed_items = g_memdup2(items, threads->len * sizeof *items);
    g_autofree Token *mixed_tokens = g_memdup2(tokens, threads->len * sizeof *tokens);
    for (guint i = 0; i < threads->len; i++) {
        items[next[thread[i]]] = mixed_items[i];
        tokens[next[thread[i]]++] = mixed_tokens[i];
    }
    g_free(next);
}

static void read_syscalls(const SyscallReader *reader)
{
    const TraceStream *stream = reader->image->stream;
    Sequence *sequence = reader->sequence;
    guint first = sequence->items->len;
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(RecordCursor) cursor = record_cursor_new(
        reader->scope->comparison->models[reader->side]->file, stream->name, VGT_SECTION_TIMELINE);
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        if (record.kind != VGT_RECORD_SYSCALL || record.syscall.vdso)
            continue;
        uint32_t path = id_map_find(&stream->paths.ids, record.syscall.path);
        if (reader->sites[path] == SITE_UNKNOWN)
            reader->sites[path] = site_of(reader, path);
        if (reader->sites[path] == SITE_NOT_SELECTED)
            continue;
        Item item;
        Token token;
        read_syscall(reader, &record, reader->sites[path], &item, &token);
        g_array_append_val(sequence->items, item);
        g_array_append_val(sequence->tokens, token);
        g_array_append_val(threads, STREAM_ROOT(stream, STREAM_PATH(stream, path)->root)->thread);
    }
    if (stream->threads.ids.count > 1 && threads->len)
        group_by_thread(sequence, first, threads, stream->threads.ids.count);
}

void list_syscalls(const Scope *scope, Side side, Sequence *syscalls)
{
    const GPtrArray *images = scope->comparison->models[side]->images;
    for (guint i = 0; i < images->len; i++) {
        const Image *image = images->pdata[i];
        int32_t *sites = g_new0(int32_t, (size_t)image->stream->paths.ids.count + 1);
        read_syscalls(&(SyscallReader){scope, side, image, sites, syscalls});
        g_free(sites);
    }
}

/* ---- Libraries and constructors ---- */

static void add_named(Sequence *sequence, const Image *image, const char *name, uint64_t hash)
{
    Item item = {.name = g_string_chunk_insert_const(sequence->text, name), .image = image};
    g_array_append_val(sequence->items, item);
    g_array_append_vals(sequence->tokens, &(Token){hash, hash}, 1);
}

static void add_library(Sequence *libraries, const Image *image, const Library *library)
{
    g_autofree char *stem = library_stem(library->name);
    if (library->kind == VGT_OBJECT_LIBRARY && !library->inherited)
        add_named(libraries, image, library->name, hash_more_text(0, stem));
}

/* One without a name in some build is known by its object and its place in that object's list. */
static void add_constructor(Sequence *constructors, const Image *image, const Step *step,
                            const Match *match)
{
    bool is_unnamed = match->kind == MATCHED_BY_OBJECT;
    uint64_t hash = hash_more(0, match->index);
    if (is_unnamed)
        hash = hash_more(hash_more(hash, step->list), step->position);
    g_autofree char *name = step_name(step);
    g_autofree char *placed = step->function->symbol
                                  ? g_strdup_printf("%s (%s)", name, module_name(match->module))
                                  : NULL;
    add_named(constructors, image, placed ? placed : name, hash);
}

bool list_startup(const Scope *scope, Side side, Sequence *libraries, Sequence *constructors,
                  GError **error)
{
    const Model *model = scope->comparison->models[side];
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (!selection_has_process(&scope->selections[side], image->process))
            continue;
        g_autoptr(Steps) steps = steps_load(model, image, NULL, error);
        if (!steps)
            return false;
        for (guint index = 0; index < steps->libraries->len; index++)
            add_library(libraries, image, steps->libraries->pdata[index]);
        for (guint index = 0; index < steps->steps->len; index++) {
            const Step *step = steps->steps->pdata[index];
            if (step->kind == VGT_STEP_CONSTRUCTOR && step->function)
                add_constructor(constructors, image, step,
                                match_of(scope->comparison, side, step->function));
        }
    }
    return true;
}
