#include "analysis/setup.h"

#include <inttypes.h>

#include "analysis/settings.h"
#include "output/numbers.h"

enum {
    CACHE_COUNT = 3,
    KIB = 1024,
    SHOWN_DIFFERENCES = 8
};

typedef struct {
    const char *name;
    uint64_t bytes, ways, line_bytes;
} Cache;

static Cache cache_of(const Image *image, int index)
{
    const VgtRecord *record = &image->stream->image;
    const Cache caches[CACHE_COUNT] = {
        {"I1", record->image.i1_bytes, record->image.i1_ways, record->image.i1_line_bytes},
        {"D1", record->image.d1_bytes, record->image.d1_ways, record->image.d1_line_bytes},
        {"LL", record->image.ll_bytes, record->image.ll_ways, record->image.ll_line_bytes},
    };
    return caches[index];
}

/* ---- Of one run ---- */

static void add_options(Document *document, const Image *image)
{
    const VgtRecord *record = &image->stream->image;
    g_autofree char *valgrind = spell_valgrind(image);
    g_autofree char *environment = spell_environment_mode(image);
    document_set(document, "valgrind", text_value(valgrind));
    Table *setup = document_add_table(document, "setup");
    setup->is_record = setup->is_for_programs = true;
    table_add_field(setup, "valgrind", NULL, text_value(valgrind));
    table_add_field(setup, "seed", NULL,
                    record->image.seeded ? COUNT_VALUE(record->image.seed) : NO_VALUE);
    table_add_field(setup, "env", NULL, text_value(environment));
    table_add_field(setup, "variable_count", NULL, COUNT_VALUE(record->image.variable_count));
    table_add_field(setup, "variable_bytes", NULL, COUNT_VALUE(record->image.variable_bytes));
    table_add_field(setup, "max_paths", NULL, COUNT_VALUE(record->image.max_paths));
    table_add_field(setup, "wall_time", NULL, FLAG_VALUE(record->image.wall_time));
}

static void add_caches(Document *document, const Image *image)
{
    Table *table = document_add_table(document, "caches");
    table->is_for_programs = true;
    table_add_column(table, "name", NULL, COLUMN_WORDS);
    table_add_column(table, "bytes", NULL, 0);
    table_add_column(table, "ways", NULL, 0);
    table_add_column(table, "line_bytes", NULL, 0);
    for (int index = 0; index < CACHE_COUNT; index++) {
        Cache cache = cache_of(image, index);
        table_add(table, text_value(cache.name));
        table_add(table, COUNT_VALUE(cache.bytes));
        table_add(table, COUNT_VALUE(cache.ways));
        table_add(table, COUNT_VALUE(cache.line_bytes));
    }
}

static void add_build_ids(Document *document, const Model *model)
{
    Table *table = document_add_table(document, "build_ids");
    table->is_for_programs = true;
    table_add_column(table, "file", NULL, COLUMN_WORDS);
    table_add_column(table, "build_id", NULL, COLUMN_WORDS);
    for (guint i = 0; i < model->symbols->objects->len; i++) {
        const Object *object = model->symbols->objects->pdata[i];
        if (!object->build_id)
            continue;
        table_add(table, text_value(object->file));
        table_add(table, text_value(*object->build_id ? object->build_id : NULL));
    }
}

void add_setup(Document *document, const Model *model, const char *digest)
{
    const Image *first = model->images->pdata[0];
    add_options(document, first);
    add_caches(document, first);
    add_build_ids(document, model);

    const VgtRecord *record = &first->stream->image;
    g_autofree char *valgrind = spell_valgrind(first);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Set-up: Valgrind %s, caches of ", valgrind);
    for (int index = 0; index < CACHE_COUNT; index++)
        g_string_append_printf(text, "%s%g", index ? "/" : "",
                               (double)cache_of(first, index).bytes / KIB);
    g_string_append_printf(
        text, " KiB, %s variable%s of %s bytes%s, ", spell_count(record->image.variable_count).text,
        plural(record->image.variable_count), spell_count(record->image.variable_bytes).text,
        record->image.clean_environment ? " (--env=clean)" : "");
    if (record->image.seeded)
        g_string_append_printf(text, "--seed=%" PRIu64, record->image.seed);
    else
        g_string_append(text, "no seed");
    document_remark(document, REMARK_NOTE, "%s. Digest %s.", text->str, digest);
}

/* ---- Of two ---- */

static const InputKind other_options = {"options", "the recorder's options", NULL};
static const InputKind other_command = {"command", "the command line", NULL};
static const InputKind other_build = {"build", "a different program, library or Valgrind", NULL};
static const InputKind other_variables = {"environment", "the environment", "--env=clean"};

typedef struct {
    const InputKind *kind;
    char *name, *value;
} Setting;

static void clear_setting(gpointer data)
{
    Setting *setting = data;
    g_free(setting->name);
    g_free(setting->value);
}

G_GNUC_PRINTF(4, 5)
static void put(GArray *settings, const InputKind *kind, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Setting setting = {kind, g_strdup(name), g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(settings, setting);
}

static void put_objects(GArray *settings, const Image *image)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *order = id_map_sorted(&image->stream->functions.ids);
    for (const uint32_t *index = order; *index; index++) {
        const Object *object = image->functions[*index]->object;
        if (!object->build_id || !g_hash_table_add(seen, (gpointer)object))
            continue;
        g_autofree char *build_id = g_strconcat("build-id of ", object->name, NULL);
        g_autofree char *file = g_strconcat("file of ", object->name, NULL);
        put(settings, &other_build, build_id, "%s", object->build_id);
        put(settings, &other_build, file, "%s", object->file);
    }
}

static GArray *settings_of(const Image *image)
{
    static const struct {
        const char *name;
        SettingSpeller *spell;
    } options[] = {{"--I1", spell_i1},     {"--D1", spell_d1},
                   {"--LL", spell_ll},     {"--max-paths", spell_max_paths},
                   {"--seed", spell_seed}, {"--env", spell_environment_mode}};
    const VgtRecord *record = &image->stream->image;
    GArray *settings = g_array_new(FALSE, FALSE, sizeof(Setting));
    g_array_set_clear_func(settings, clear_setting);
    g_autofree char *valgrind = spell_valgrind(image);
    put(settings, &other_command, "command", "%s", image->command);
    put(settings, &other_build, "Valgrind", "%s", valgrind);
    put_objects(settings, image);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autofree char *value = options[i].spell(image);
        put(settings, &other_options, options[i].name, "%s", value);
    }
    put(settings, &other_variables, "number of variables", "%" PRIu64,
        record->image.variable_count);
    put(settings, &other_variables, "bytes of variables", "%" PRIu64, record->image.variable_bytes);
    return settings;
}

/* Two libraries may share a name, so any equal value will do. NULL if there is one, or no such
 * setting at all: which libraries a program loads is its own doing. */
static const Setting *find_differing(const GArray *settings, const Setting *wanted)
{
    const Setting *differing = NULL;
    for (guint i = 0; i < settings->len; i++) {
        const Setting *setting = &g_array_index(settings, Setting, i);
        if (!g_str_equal(setting->name, wanted->name))
            continue;
        if (g_str_equal(setting->value, wanted->value))
            return NULL;
        differing = setting;
    }
    return differing;
}

/* Children inherit most of a set-up, so `listed` keeps each difference to one row. */
static const InputKind *compare_images(Table *table, GHashTable *listed, const Image *image,
                                       const Image *twin)
{
    g_autoptr(GArray) ours = settings_of(image);
    g_autoptr(GArray) theirs = settings_of(twin);
    const InputKind *first = NULL;
    for (guint i = 0; i < ours->len; i++) {
        const Setting *one = &g_array_index(ours, Setting, i), *other = find_differing(theirs, one);
        if (!other ||
            !g_hash_table_add(listed, g_strjoin("\n", one->name, one->value, other->value, NULL)))
            continue;
        first = first ? first : one->kind;
        table_add(table, INTEGER_VALUE(image->process->number));
        table_add(table, text_value(one->name));
        table_add(table, text_value(one->value));
        table_add(table, text_value(other->value));
    }
    return first;
}

const InputKind *add_setup_differences(Document *document, const Model *const models[2],
                                       const char *const headings[2])
{
    Table *table = document_add_table(document, "setup_differences");
    table->shown_rows = SHOWN_DIFFERENCES;
    table_add_column(table, "process", models[0]->processes->len > 1 ? "process" : NULL, 0);
    table_add_column(table, "name", "set-up", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "first", headings[0], COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "other", headings[1], COLUMN_WORDS | COLUMN_ELASTIC);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const InputKind *from_the_start = NULL;
    for (guint i = 0; i < models[0]->images->len; i++) {
        const Image *image = models[0]->images->pdata[i];
        const Image *twin = model_image_of(models[1], image->stream->name);
        const InputKind *kind = twin ? compare_images(table, listed, image, twin) : NULL;
        if (!from_the_start && (i == 0 || kind == &other_build))
            from_the_start = kind;
    }
    return from_the_start;
}
