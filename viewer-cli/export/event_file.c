#include "export/event_file.h"

#include "export/common.h"

void begin_event(EventFile *file, const char *type, guint track, const char *category,
                 const char *name, uint64_t time)
{
    FILE *out = file->out;
    fputs_unlocked(file->separator, out);
    file->separator = ",\n";
    put_json_string(out, "{\"ph\":", type);
    put_number(out, ",\"pid\":", file->process);
    put_number(out, ",\"tid\":", file->first_track + track);
    put_json_string(out, ",\"cat\":", category);
    put_json_string(out, ",\"name\":", name);
    put_number(out, ",\"ts\":", file->origin + time);
}

void end_event(EventFile *file, const char *key, const char *text)
{
    FILE *out = file->out;
    fputs_unlocked(",\"args\":{", out);
    if (key) {
        put_json_string(out, "", key);
        put_json_string(out, ":", text);
    }
    fputs_unlocked("}}", out);
}

void end_with_number(EventFile *file, const char *key, uint64_t number)
{
    put_json_string(file->out, ",\"args\":{", key);
    put_number(file->out, ":", number);
    fputs_unlocked("}}", file->out);
}

void begin_span(EventFile *file, guint track, const char *category, const char *name,
                uint64_t start, uint64_t end)
{
    begin_event(file, "X", track, category, name, start);
    put_number(file->out, ",\"dur\":", end - MIN(start, end));
}

void name_track(EventFile *file, guint track, const char *name)
{
    begin_event(file, "M", track, "__metadata", "thread_name", 0);
    end_event(file, "name", name);
    begin_event(file, "M", track, "__metadata", "thread_sort_index", 0);
    end_with_number(file, "sort_index", track);
}
