/* The whole trace as XML, and its schema. Both come from the table of records: a record is an
 * element, its costs are elements inside it, and its other fields are attributes. */
#include "export/common.h"
#include "export/fields.h"
#include "trace/costs.h"
#include "trace/packed.h"

#define DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

static void begin_attribute(FILE *out, const char *name)
{
    putc_unlocked(' ', out);
    fputs_unlocked(name, out);
    putc_unlocked('=', out);
    putc_unlocked('"', out);
}

static void put_attribute(FILE *out, const char *name, uint64_t number)
{
    begin_attribute(out, name);
    put_number(out, "", number);
    putc_unlocked('"', out);
}

static void write_costs(FILE *out, const char *name, const VgtCosts *costs)
{
    putc_unlocked('<', out);
    fputs_unlocked(name, out);
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        if (costs->of[metric])
            put_attribute(out, stored_metric_name(metric), costs->of[metric]);
    fputs_unlocked("/>", out);
}

/* Other bytes are names, and mostly text. */
static bool is_binary(const Field *field)
{
    return field->type == FIELD_BYTES &&
           (g_str_equal(field->name, "build_id") || g_str_equal(field->name, "instructions"));
}

static void write_attribute(FILE *out, const VgtRecord *record, const Field *field)
{
    begin_attribute(out, field->name);
    if (is_binary(field)) {
        const VgtBytes *bytes = field_value(record, field);
        g_autofree char *digits = hexadecimal(bytes->data, bytes->size);
        fputs_unlocked(digits, out);
    } else if (field->type == FIELD_BYTES) {
        g_autofree char *text = field_text(record, field);
        put_escaped(out, text, xml_escapes);
    } else {
        put_field_number(out, record, field);
    }
    putc_unlocked('"', out);
}

static void write_record(FILE *out, const VgtRecord *record)
{
    bool has_costs = false;
    putc_unlocked('<', out);
    fputs_unlocked(record_kind_name(record->kind), out);
    for (const Field *field = record_fields(record->kind); field->name; field++) {
        has_costs |= field->type == FIELD_COSTS;
        if (field->type != FIELD_COSTS)
            write_attribute(out, record, field);
    }
    fputs_unlocked(has_costs ? ">" : "/>\n", out);
    if (!has_costs)
        return;
    for (const Field *field = record_fields(record->kind); field->name; field++)
        if (field->type == FIELD_COSTS)
            write_costs(out, field->name, field_value(record, field));
    fputs_unlocked("</", out);
    fputs_unlocked(record_kind_name(record->kind), out);
    fputs_unlocked(">\n", out);
}

static bool write_stream(const Export *job, uint64_t name, guint process, GError **error)
{
    fputs("<stream", job->out);
    put_attribute(job->out, "name", name);
    put_attribute(job->out, "process", process);
    fputs(">\n", job->out);
    for (VgtSection section = 0; section < VGT_SECTION_END; section++) {
        g_autoptr(RecordCursor) cursor = record_cursor_new(job->model->file, name, section);
        PackedRows rows = {0};
        for (VgtRecord record;
             !ferror_unlocked(job->out) && packed_cursor_next(cursor, &rows, &record);)
            write_record(job->out, &record);
        if (!record_cursor_check(cursor, error))
            return false;
    }
    fputs("</stream>\n", job->out);
    return true;
}

bool export_xml(const Export *job, GError **error)
{
    const Model *model = job->model;
    guint process = job->selection.process;
    fprintf(job->out, DECLARATION "<trace version=\"%d\" complete=\"%s\">\n", VGT_FORMAT_VERSION,
            model->complete ? "true" : "false");
    write_costs(job->out, "totals",
                process ? &((const Process *)model->processes->pdata[process - 1])->costs
                        : &model->totals);
    fputc('\n', job->out);
    if (!write_stream(job, TRACE_WHOLE_RUN, 0, error))
        return false;
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (selection_has_process(&job->selection, image->process) &&
            !write_stream(job, image->stream->name, image->process->number, error))
            return false;
    }
    fputs("</trace>\n", job->out);
    return true;
}

static void write_record_type(FILE *out, VgtRecordKind kind)
{
    static const char *const types[] = {
        [FIELD_NUMBER] = "unsignedLong", [FIELD_SIGNED] = "long", [FIELD_BYTES] = "string"};
    fprintf(out, "  <xs:complexType name=\"%s\">\n", record_kind_name(kind));
    bool has_costs = false;
    for (const Field *field = record_fields(kind); field->name; field++) {
        if (field->type != FIELD_COSTS)
            continue;
        fprintf(out, "%s      <xs:element name=\"%s\" type=\"metrics\"/>\n",
                has_costs ? "" : "    <xs:sequence>\n", field->name);
        has_costs = true;
    }
    fputs(has_costs ? "    </xs:sequence>\n" : "", out);
    for (const Field *field = record_fields(kind); field->name; field++)
        if (field->type != FIELD_COSTS)
            fprintf(out, "    <xs:attribute name=\"%s\" type=\"xs:%s\" use=\"required\"/>\n",
                    field->name, is_binary(field) ? "hexBinary" : types[field->type]);
    fputs("  </xs:complexType>\n", out);
}

void export_xml_schema(FILE *out)
{
    fputs(DECLARATION
          "<!-- What `vgt export` writes as xml. `vgt dump` makes this schema from the table in\n"
          "     vg-timeline/format/records.h, which says what each record and field means. -->\n"
          "<xs:schema xmlns:xs=\"http://www.w3.org/2001/XMLSchema\">\n"
          "  <xs:element name=\"trace\">\n"
          "    <xs:complexType>\n"
          "      <xs:sequence>\n"
          "        <xs:element name=\"totals\" type=\"metrics\"/>\n"
          "        <xs:element name=\"stream\" type=\"records\" minOccurs=\"0\" "
          "maxOccurs=\"unbounded\"/>\n"
          "      </xs:sequence>\n"
          "      <xs:attribute name=\"version\" type=\"xs:unsignedInt\" use=\"required\"/>\n"
          "      <xs:attribute name=\"complete\" type=\"xs:boolean\" use=\"required\"/>\n"
          "    </xs:complexType>\n"
          "  </xs:element>\n"
          "  <xs:complexType name=\"metrics\">\n",
          out);
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        fprintf(out, "    <xs:attribute name=\"%s\" type=\"xs:unsignedLong\" default=\"0\"/>\n",
                stored_metric_name(metric));
    fputs("  </xs:complexType>\n"
          "  <xs:complexType name=\"records\">\n"
          "    <xs:choice minOccurs=\"0\" maxOccurs=\"unbounded\">\n",
          out);
    for (VgtRecordKind kind = 0; kind < VGT_RECORD_KIND_COUNT; kind++)
        fprintf(out, "      <xs:element name=\"%s\" type=\"%s\"/>\n", record_kind_name(kind),
                record_kind_name(kind));
    fputs("    </xs:choice>\n"
          "    <xs:attribute name=\"name\" type=\"xs:unsignedLong\" use=\"required\"/>\n"
          "    <xs:attribute name=\"process\" type=\"xs:unsignedInt\" use=\"required\"/>\n"
          "  </xs:complexType>\n",
          out);
    for (VgtRecordKind kind = 0; kind < VGT_RECORD_KIND_COUNT; kind++)
        write_record_type(out, kind);
    fputs("</xs:schema>\n", out);
}
