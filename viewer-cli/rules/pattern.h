/* Patterns for function names, with * and ?. docs/rules.md says what they match. */
#ifndef VGT_RULES_PATTERN_H
#define VGT_RULES_PATTERN_H

#include "model/symbols.h"

/* The function's name and those of its aliases, without template arguments or ABI tags. Rust's
 * `<Key as Hash>::hash` becomes `Key::hash`. The caller frees them. */
char **plain_names(const Function *function);

typedef struct Pattern Pattern;

Pattern *pattern_new(const char *text);
void pattern_free(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_free)

/* As it was typed, but printable. */
const char *pattern_text(const Pattern *pattern);

/* `plain` are the function's plain_names. */
bool pattern_matches(const Pattern *pattern, const Function *function, char *const *plain);

/* For all that a class or namespace of this name holds. */
Pattern *pattern_for_members(const Pattern *pattern);

#endif
