#include "analysis/inputs.h"

#include "output/fit.h"

enum {
    SITE_WIDTH = 40,
    KINDS_WITH_SITES = 3 /* more would not fit in two lines */
};

Input input_at(const Event *event, const InputKind *kind)
{
    return (Input){kind, event->image, event->record.event.path, event->time.of[VGT_INSTRUCTIONS]};
}

void add_input_columns(Table *table)
{
    table_add_column(table, "kind", "input", COLUMN_WORDS);
    table_add_column(table, "meaning", NULL, COLUMN_WORDS);
    table_add_column(table, "option", "pinned by", COLUMN_WORDS);
    table_add_column(table, "process", "process", COLUMN_MINOR);
    table_add_column(table, "instructions", "instruction", COLUMN_MINOR);
    table_add_column(table, NULL, "where", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "thread", NULL, 0);
    table_add_column(table, "stack", NULL, COLUMN_CALL_STACK);
}

void add_input(Table *table, const Input *input)
{
    const Image *image = input->image;
    g_autofree char *site = image ? image_call_site(image, input->path) : NULL;
    table_add(table, text_value(input->kind->name));
    table_add(table, text_value(input->kind->meaning));
    table_add(table, text_value(input->kind->option));
    table_add(table, image ? INTEGER_VALUE(image->process->number) : NO_VALUE);
    table_add(table, image ? COUNT_VALUE(input->instructions) : NO_VALUE);
    table_add(table, text_value(site ? site : input->kind->meaning));
    add_thread_and_stack(table, image, image ? input->path : 0);
}

/* "entropy (in main > getrandom), date (in main > time)", of the kinds that `option` pins. */
static void append_kinds(GString *text, const Input *first, const char *option, bool with_sites)
{
    const char *separator = "";
    for (const Input *input = first; input < first + VGT_INPUT_KIND_COUNT; input++) {
        if (!input->kind || g_strcmp0(input->kind->option, option) != 0)
            continue;
        g_string_append_printf(text, "%s%s", separator, input->kind->name);
        separator = ", ";
        if (with_sites) {
            g_autofree char *site = image_call_site(input->image, input->path);
            g_autofree char *fitted = fit_name(site, SITE_WIDTH);
            g_string_append_printf(text, " (%s)", fitted);
        }
    }
}

/* `first` has the first input of each kind, or zeros. */
static void summarise(Document *document, const Input *first)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    guint kinds = 0;
    for (const Input *input = first; input < first + VGT_INPUT_KIND_COUNT; input++) {
        bool is_new = input->kind != NULL;
        kinds += is_new;
        for (guint i = 0; is_new && i < options->len; i++)
            is_new = g_strcmp0(options->pdata[i], input->kind->option) != 0;
        if (is_new)
            g_ptr_array_add(options, (gpointer)input->kind->option);
    }
    g_autoptr(GString) text = g_string_new(kinds ? NULL : "none");
    for (guint i = 0; i < options->len; i++) {
        const char *option = options->pdata[i];
        g_string_append(text, i ? "; " : "");
        append_kinds(text, first, option, kinds <= KINDS_WITH_SITES);
        g_string_append_printf(text, ", which %s pins", option ? option : "no option");
    }
    document_remark(document, REMARK_NOTE, "Outside inputs: %s.", text->str);
    if (kinds > KINDS_WITH_SITES)
        document_suggest(document, "who took the inputs", "events --kind=input");
}

void add_inputs(Document *document, const Model *model)
{
    Table *table = document_add_table(document, "inputs");
    table->is_for_programs = true;
    add_input_columns(table);
    Input first[VGT_INPUT_KIND_COUNT] = {0};
    Selection everything = selection_of_everything();
    g_autoptr(Timeline) timeline = timeline_new(model, &everything);
    uint64_t left = model->input_count;
    for (const Event *event; left && (event = timeline_next(timeline));) {
        if (event->record.kind != VGT_RECORD_INPUT)
            continue;
        left--;
        uint64_t kind = event->record.input.kind;
        Input input = input_at(event, &input_kinds[kind]);
        add_input(table, &input);
        if (!first[kind].kind)
            first[kind] = input;
    }
    summarise(document, first);
}
