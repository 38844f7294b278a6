/* A paired tree while it grows and is rearranged. Private to the files that build it. */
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

/* The same, but to another node of its function, which also gets its calls. */
void builder_merge(TreeBuilder *builder, uint32_t node, uint32_t twin);

void builder_note_inlining(TreeBuilder *builder, const PairedNode *callee, Side side);

/* Dissolves the calls below `top` that only one run has because the other inlined them. */
void undo_inlining(TreeBuilder *builder, uint32_t top);

/* Merges the calls that vanish from one path into those that are new on another, if they do about
 * the same work. */
void follow_moved_calls(TreeBuilder *builder);

#endif
