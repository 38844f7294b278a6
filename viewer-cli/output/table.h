/* A table of typed values. Its columns say what the values mean; renderers decide how they look. */
#ifndef VGT_OUTPUT_TABLE_H
#define VGT_OUTPUT_TABLE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    VALUE_NONE,     /* left out */
    VALUE_COUNT,    /* an amount */
    VALUE_DURATION, /* an amount of nanoseconds, in `count` */
    VALUE_INTEGER,  /* a number that names something */
    VALUE_CHANGE,   /* by how much an amount rose or fell, in `integer` */
    VALUE_RATIO,
    VALUE_GROWTH, /* a change as a part of the old amount, in `ratio` */
    VALUE_FLAG,
    VALUE_TEXT, /* must be printable: see model/printable.h */
    VALUE_LIST  /* of such text, ended by NULL */
} ValueType;

typedef struct {
    ValueType type;
    union {
        uint64_t count;
        int64_t integer;
        double ratio;
        bool flag;
        const char *text;
        const char *const *list;
    };
} Value;

#define NO_VALUE ((Value){.type = VALUE_NONE})
#define COUNT_VALUE(value) ((Value){.type = VALUE_COUNT, .count = (value)})
#define DURATION_VALUE(value) ((Value){.type = VALUE_DURATION, .count = (value)})
#define INTEGER_VALUE(value) ((Value){.type = VALUE_INTEGER, .integer = (value)})
#define CHANGE_VALUE(value) ((Value){.type = VALUE_CHANGE, .integer = (value)})
#define GROWTH_VALUE(value) ((Value){.type = VALUE_GROWTH, .ratio = (value)})
#define RATIO_VALUE(value) ((Value){.type = VALUE_RATIO, .ratio = (value)})
#define FLAG_VALUE(value) ((Value){.type = VALUE_FLAG, .flag = (value)})
#define LIST_VALUE(value) ((Value){.type = VALUE_LIST, .list = (const char *const *)(value)})

/* NO_VALUE for NULL. */
Value text_value(const char *text);

typedef enum {
    COLUMN_WORDS = 1 << 0,   /* holds text rather than numbers */
    COLUMN_ELASTIC = 1 << 1, /* its text may be shortened to fit */
    COLUMN_SUMMED = 1 << 2,  /* adds up over the rows */
    COLUMN_SHARE = 1 << 3,   /* is a part of the table's `whole` */
    COLUMN_MINOR = 1 << 4,   /* may be left out to fit */
    COLUMN_BRIEF = 1 << 5,   /* gives way to a COLUMN_FULL when people ask for full names */
    COLUMN_FULL = 1 << 6,    /* is shown to people only then */
    COLUMN_DEPTH = 1 << 7,   /* the rows are a tree in preorder, and this is their depth from 0 */
    COLUMN_RANK = 1 << 8,    /* decides which rows people see, if not all */
    COLUMN_COMMAND = 1 << 9, /* is elastic in the way of a command line */
    COLUMN_CALL_STACK = 1 << 10, /* lists of functions, outermost first */
    COLUMN_CALL_PATH = 1 << 11,  /* is elastic in the way of "outer > inner" */
    COLUMN_DETAILS = 1 << 12,    /* lists of phrases, which stand below their row */
    COLUMN_CODE = 1 << 13,       /* is elastic at its end only */
    COLUMN_OPTIONAL = 1 << 14    /* people are not shown it if all its cells are empty */
} ColumnTraits;

typedef struct {
    const char *key;     /* for programs; NULL if the column is only for people */
    const char *heading; /* for people; NULL if the column is only for programs */
    unsigned traits;
    uint64_t largest; /* of a streamed table's numbers, or the length of its longest text */
} Column;

typedef struct Table Table;

/* Adds the next row's values to the table, or returns false. */
typedef bool RowSource(Table *table, void *data);

struct Table {
    const char *key; /* NULL if the table is only for people */
    char *title;     /* may be NULL */
    GArray *columns;
    bool is_record;       /* has one row, which stands for itself rather than for a list */
    bool is_for_programs; /* people are not shown it */
    guint shown_rows;     /* people see this many and a sum of the rest; 0 for all */
    uint64_t whole;

    GArray *cells;
    GStringChunk *text;
    GPtrArray *lists;
    RowSource *source;
    void *source_data;
    GDestroyNotify free_source_data;
};

Table *table_new(const char *key);
void table_free(Table *table);

void table_add_column(Table *table, const char *key, const char *heading, unsigned traits);

/* Tells a renderer how much room the latest column needs, before it has seen the rows. */
void table_expect(Table *table, uint64_t largest);

/* Copies `value` into the next cell, row by row. */
void table_add(Table *table, Value value);
void table_add_printf(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a column and its value to a table of one row. */
void table_add_field(Table *table, const char *key, const char *heading, Value value);

/* Makes the table hold one row at a time, so that it can be read only once, in order. */
void table_stream_from(Table *table, RowSource *source, void *data, GDestroyNotify free_data);

/* The first column that has the trait, or -1. */
int table_column_with(const Table *table, unsigned trait);

/* A value for each column, or NULL after the last row. */
const Value *table_row(Table *table, guint index);

#define TABLE_COLUMN(table, index) (&g_array_index((table)->columns, Column, index))

#endif
