/* C++ and Rust symbols as their authors wrote them. Other symbols pass through. */
#ifndef VGT_MODEL_DEMANGLE_H
#define VGT_MODEL_DEMANGLE_H

/* `Guard::~Guard`: no parameters, return type, ABI tag or symbol version. The caller frees both
 * results. */
char *demangle_name(const char *symbol);

/* `Guard::~Guard()` */
char *demangle_signature(const char *symbol);

/* Where the `.cold`, `.part.0` or the like of a compiler's clone starts, or the symbol ends. */
const char *symbol_clone_suffix(const char *symbol);

#endif
