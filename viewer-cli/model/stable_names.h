/* What is left of a name without the parts that change from one build to the next. */
#ifndef VGT_MODEL_STABLE_NAMES_H
#define VGT_MODEL_STABLE_NAMES_H

/* "f" for "f.constprop.0.cold" or "f.llvm.123". The caller frees it. */
char *without_clone_suffixes(const char *name);

/* "libz" for "libz.so.1.2", "libc" for "libc-2.31.so", and "libstd" for Rust's "libstd-HASH.so".
 * The caller frees it. */
char *library_stem(const char *name);

#endif
