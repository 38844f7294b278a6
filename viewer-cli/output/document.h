/* What an analysis has to say, in no particular format. All its text must be printable. */
#ifndef VGT_OUTPUT_DOCUMENT_H
#define VGT_OUTPUT_DOCUMENT_H

#include "output/table.h"

typedef enum {
    REMARK_FINDING, /* the answer, which comes first */
    REMARK_NOTICE,  /* something about this run that limits the figures */
    REMARK_NOTE,    /* how to read the figures, and what they cannot show */
    REMARK_KIND_COUNT
} RemarkKind;

/* A command worth running next: `vgt ARGUMENTS SUBJECT`. */
typedef struct {
    char *arguments;
    const char *purpose;
} NextStep;

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_BROKEN, /* a limit or rule */
    OUTCOME_UNDECIDED
} Outcome;

/* What came of one limit or rule. Verdicts set the exit status, and are what JUnit, SARIF and
 * compiler-style output show; the other formats show the analysis's own tables. */
typedef struct {
    Outcome outcome;
    const char *rule;    /* its name */
    const char *subject; /* a function or a trace; may be NULL */
    const char *message;
    const char *file; /* of the source at fault; may be NULL */
    guint line, column;
} Verdict;

typedef struct {
    const char *view;
    char *subject; /* how a command line names this run */
    GPtrArray *remarks[REMARK_KIND_COUNT];
    Table *fields; /* a record of single values, for programs */
    GPtrArray *tables;
    GArray *next_steps, *verdicts;
    GStringChunk *text;
} Document;

Document *document_new(const char *view);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

void document_remark(Document *document, RemarkKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Takes over `subject`. */
void document_set_subject(Document *document, char *subject);

void document_set(Document *document, const char *key, Value value);
Table *document_add_table(Document *document, const char *key);
void document_suggest(Document *document, const char *purpose, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Copies the verdict's text. */
void document_add_verdict(Document *document, Verdict verdict);

/* The last in Outcome's order that any verdict has. */
Outcome document_outcome(const Document *document);

/* The caller frees it. */
char *document_next_command(const Document *document, const NextStep *step);

#endif
