/* The syntax of the Trace Event Format's list of events. */
#ifndef VGT_EXPORT_EVENT_FILE_H
#define VGT_EXPORT_EVENT_FILE_H

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    const char *separator; /* comes before the next event */
    guint process;
    uint64_t first_track; /* tracks are numbered through all processes */
    uint64_t origin;      /* where the process's time 0 is drawn */
} EventFile;

/* Leaves the event open for more keys. `type` is what the format calls its phase. */
void begin_event(EventFile *file, const char *type, guint track, const char *category,
                 const char *name, uint64_t time);

/* Ends the event with one argument, or with none if `key` is NULL. */
void end_event(EventFile *file, const char *key, const char *text);

void end_with_number(EventFile *file, const char *key, uint64_t number);

void begin_span(EventFile *file, guint track, const char *category, const char *name,
                uint64_t start, uint64_t end);

void name_track(EventFile *file, guint track, const char *name);

#endif
