#include "model/stable_names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    RUST_HASH_DIGITS = 16
};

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
