/* A paired tree while it grows and is rearranged. Private to paired_tree.c and inlining.c. */
#ifndef VGT_ANALYSIS_DIFF_TREE_BUILDER_H
#define VGT_ANALYSIS_DIFF_TREE_BUILDER_H

#include "analysis/diff/paired_tree.h"

typedef struct {
    PairedTree *tree;
    GHashTable *later_children; /* (parent, match) to child, for those that no scan reaches */
    GHashTable *known_inlinings;
    bool is_rearranged; /* a child may then come before its parent, and a node may not have run */
} TreeBuilder;

/* 0 if there is none. */
uint32_t builder_find_child(const TreeBuilder *builder, uint32_t parent, const Match *match);

uint32_t builder_add_child(TreeBuilder *builder, uint32_t parent, const Match *match);

/* Gives a node's own costs and its children to its parent, and leaves it as if it had not run. */
void builder_dissolve(TreeBuilder *builder, uint32_t node);

void builder_note_inlining(TreeBuilder *builder, const PairedNode *callee, Side side);

/* Dissolves the calls that only one run has because the other inlined them. */
void undo_inlining(TreeBuilder *builder);

#endif
