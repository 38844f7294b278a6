#include "analysis/diff/stable_names.h"

#include <glib.h>
#include <string.h>

enum {
    RUST_HASH_DIGITS = 16
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(text, *prefixes))
            return true;
    return false;
}

/* Other dots stay, because Go and Fortran have them in real names. */
static bool is_clone_word(const char *word)
{
    static const char *const words[] = {
        "cold",   "part",   "isra",  "constprop",   "lto_priv", "localalias", "llvm",
        "__uniq", "__part", "clone", "specialized", "argprom",  "argelim",    NULL};
    return g_strv_contains(words, word) || (*word && !word[strspn(word, "0123456789")]);
}

char *without_clone_suffixes(const char *name)
{
    char *stem = g_strdup(name);
    for (char *dot; (dot = strrchr(stem, '.')) && dot > stem && is_clone_word(dot + 1);)
        *dot = '\0';
    return stem;
}

static bool is_version_or_hash(const char *text)
{
    size_t length = strlen(text);
    return (strspn(text, "0123456789.") == length && strchr(text, '.')) ||
           (strspn(text, "0123456789abcdef") == length && length == RUST_HASH_DIGITS);
}

char *library_stem(const char *name)
{
    const char *extension = strstr(name, ".so");
    char *stem = extension ? g_strndup(name, extension - name) : g_strdup(name);
    char *dash = strrchr(stem, '-');
    if (dash && is_version_or_hash(dash + 1))
        *dash = '\0';
    return stem;
}

bool is_standard_library_name(const char *name)
{
    static const char *const roots[] = {
        "std::", "__gnu_cxx::", "core::", "alloc::", "hashbrown::", "__rust_", "__rdl_", NULL};
    /* Rust writes a method of a trait as <Type as Trait>::method. */
    return starts_with_any(name + strspn(name, "<"), roots);
}

bool is_system_library(const char *file)
{
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", NULL};
    static const char *const runtimes[] = {"libc",      "libm",      "libpthread", "libdl",
                                           "librt",     "libgcc_s",  "libstdc++",  "libc++",
                                           "libc++abi", "libunwind", "libstd",     NULL};
    const char *slash = strrchr(file, '/');
    g_autofree char *stem = library_stem(slash ? slash + 1 : file);
    return starts_with_any(file, folders) || g_strv_contains(runtimes, stem);
}
