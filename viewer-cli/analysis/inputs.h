/* What the program took from outside, which can make one run differ from the next. */
#ifndef VGT_ANALYSIS_INPUTS_H
#define VGT_ANALYSIS_INPUTS_H

#include "analysis/common.h"
#include "model/names.h"
#include "model/timeline.h"

/* Where an input was taken. */
typedef struct {
    const InputKind *kind;
    const Image *image;
    uint64_t path, instructions;
} Input;

Input input_at(const Event *event, const InputKind *kind);

void add_input_columns(Table *table);

/* `image` is NULL for an input that has no place in the run. */
void add_input(Table *table, const Input *input);

/* A table of them all for programs, and a sentence for people. */
void add_inputs(Document *document, const Model *model);

#endif
