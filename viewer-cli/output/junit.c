/* A document's verdicts as JUnit test cases, with the text that people would see as the suite's
 * output. A broken limit or rule is a failure, and one that cannot be judged is an error. */
#include "output/render.h"
#include "output/xml.h"

enum {
    TEXT_WIDTH = 100
};

static void write_attribute(xmlTextWriter *writer, const char *name, const char *text)
{
    xmlTextWriterWriteAttribute(writer, BAD_CAST name, BAD_CAST text);
}

static void write_number(xmlTextWriter *writer, const char *name, guint number)
{
    xmlTextWriterWriteFormatAttribute(writer, BAD_CAST name, "%u", number);
}

static void start_suite(xmlTextWriter *writer, const char *element, const char *name,
                        const GArray *verdicts)
{
    guint counts[OUTCOME_UNDECIDED + 1] = {0};
    for (guint i = 0; i < verdicts->len; i++)
        counts[g_array_index(verdicts, Verdict, i).outcome]++;
    xmlTextWriterStartElement(writer, BAD_CAST element);
    write_attribute(writer, "name", name);
    write_number(writer, "tests", verdicts->len);
    write_number(writer, "failures", counts[OUTCOME_BROKEN]);
    write_number(writer, "errors", counts[OUTCOME_UNDECIDED]);
}

static void write_case(xmlTextWriter *writer, const char *suite, const Verdict *verdict)
{
    xmlTextWriterStartElement(writer, BAD_CAST "testcase");
    write_attribute(writer, "name", verdict->rule);
    write_attribute(writer, "classname", verdict->subject ? verdict->subject : suite);
    if (verdict->file) {
        write_attribute(writer, "file", verdict->file);
        write_number(writer, "line", verdict->line);
    }
    if (verdict->outcome == OUTCOME_PASSED) {
        xmlTextWriterStartElement(writer, BAD_CAST "system-out");
    } else {
        const char *element = verdict->outcome == OUTCOME_BROKEN ? "failure" : "error";
        xmlTextWriterStartElement(writer, BAD_CAST element);
        write_attribute(writer, "type", verdict->rule);
        write_attribute(writer, "message", verdict->message);
    }
    xmlTextWriterWriteString(writer, BAD_CAST verdict->message);
    xmlTextWriterEndElement(writer);
    xmlTextWriterEndElement(writer);
}

static void write_text(xmlTextWriter *writer, const Document *document, bool full_names)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        g_error("out of memory");
    render_text(document, &(TextStyle){.width = TEXT_WIDTH, .full_names = full_names}, memory);
    fclose(memory);
    xmlTextWriterWriteElement(writer, BAD_CAST "system-out", BAD_CAST text);
}

void render_junit(const Document *document, const TextStyle *style, FILE *out)
{
    g_autofree char *suite = g_strconcat("vgt ", document->view, NULL);
    xmlTextWriter *writer = xml_start(out);
    start_suite(writer, "testsuites", suite, document->verdicts);
    start_suite(writer, "testsuite", suite, document->verdicts);
    for (guint i = 0; i < document->verdicts->len; i++)
        write_case(writer, suite, &g_array_index(document->verdicts, Verdict, i));
    write_text(writer, document, style->full_names);
    xml_finish(writer);
}
