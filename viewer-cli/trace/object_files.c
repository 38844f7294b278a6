#include "trace/object_files.h"

#include "trace/cursor.h"

typedef struct {
    uint64_t modified;
    char path[];
} Home;

struct ObjectFiles {
    GHashTable *homes; /* by object_key */
};

char *object_key(VgtBytes file, VgtBytes build_id)
{
    g_autofree char *id = hexadecimal(build_id.data, build_id.size);
    return g_strdup_printf("%s %.*s", id, (int)file.size, (const char *)file.data);
}

static void add_home(ObjectFiles *files, const VgtRecord *record)
{
    VgtBytes path = record->object_home.path;
    Home *home = g_malloc0(sizeof *home + path.size + 1);
    home->modified = record->object_home.modified;
    memcpy(home->path, path.data, path.size);
    g_hash_table_insert(files->homes,
                        object_key(record->object_home.file, record->object_home.build_id), home);
}

ObjectFiles *object_files_new(const TraceFile *file)
{
    ObjectFiles *files = g_new(ObjectFiles, 1);
    files->homes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const GArray *streams = trace_file_streams(file);
    for (guint i = 0; i < streams->len; i++) {
        g_autoptr(RecordCursor) cursor =
            record_cursor_new(file, g_array_index(streams, uint64_t, i), VGT_SECTION_SOURCE);
        for (VgtRecord record; record_cursor_next(cursor, &record);)
            if (record.kind == VGT_RECORD_OBJECT_HOME)
                add_home(files, &record);
    }
    return files;
}

void object_files_free(ObjectFiles *files)
{
    g_hash_table_unref(files->homes);
    g_free(files);
}

DebugFile *object_files_open(const ObjectFiles *files, const TraceObject *object)
{
    if (object->kind == VGT_OBJECT_GENERATED)
        return NULL;
    g_autofree char *key = object_key(object->file, object->build_id);
    g_autofree char *build_id = hexadecimal(object->build_id.data, object->build_id.size);
    const Home *home = g_hash_table_lookup(files->homes, key);
    DebugFile *file = debug_file_open(home ? home->path : (const char *)object->file.data, build_id,
                                      object->kind == VGT_OBJECT_PROGRAM ? DEBUG_SEARCH_SYSTEM
                                                                         : DEBUG_SEARCH_NEARBY);
    if (!*build_id && home && home->modified != debug_file_modified(file))
        g_clear_pointer(&file, debug_file_free);
    return file;
}
