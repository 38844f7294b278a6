/* The page's data comes in named parts, which its script unpacks when it first needs them.
 *
 * A part is a script element of base64, so no name from a program is ever markup. Inside is a zlib
 * stream of JSON, a NUL, and the bytes of the part's series. A series is a long list of numbers,
 * each the zigzag LEB128 of its difference from the one before, and stands in the JSON as
 * {"series": [offset, count]}. web/parts.js reads this, and web/types.d.ts lists the parts. */
#ifndef VGT_PAGE_PART_H
#define VGT_PAGE_PART_H

#include <jansson.h>
#include <stdio.h>

#include "model/metric.h"

/* A zeroed one is empty, as is a zeroed PagePart, CostSeries or Strings. */
typedef struct {
    GString *bytes;
    uint64_t last;
    guint count;
} Series;

void series_add(Series *series, uint64_t number);

/* A series for each metric. */
typedef struct {
    Series *by_metric;
    guint count;
} CostSeries;

/* Returns the index of the costs. */
guint cost_series_add(CostSeries *series, const VgtCosts *costs);

/* Distinct strings, numbered in order of their first use. */
typedef struct {
    GHashTable *indexes;
    json_t *list;
} Strings;

guint strings_index(Strings *strings, const char *text);

typedef struct {
    GString *series_bytes;
} PagePart;

/* These empty what they are given, and return what stands for it in the part's JSON. */
json_t *part_take_series(PagePart *part, Series *series);
json_t *part_take_costs(PagePart *part, CostSeries *series); /* without metrics that are all 0 */
json_t *strings_take(Strings *strings);

typedef struct {
    const char *key;
    Series *series;
} NamedSeries;

/* The same for several series, as one object. The list ends with a row without a key. */
json_t *part_take_named_series(PagePart *part, const NamedSeries *list);
#define PART_TAKE_SERIES(part, ...) part_take_named_series(part, (NamedSeries[]){__VA_ARGS__, {0}})

/* Frees `content`, and empties the part. */
void part_write(PagePart *part, const char *name, json_t *content, FILE *out);

#endif
