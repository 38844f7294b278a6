#include "model/demangle.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum {
    /* libiberty's own guard against deep recursion refuses C++ symbols over 1,024 bytes, which
     * real programs have. Symbols up to this length still fit the stack. */
    MAX_UNGUARDED_BYTES = 8192
};

static char *demangle(const char *symbol, int options)
{
    if (g_str_has_prefix(symbol, "_Z") && strlen(symbol) <= MAX_UNGUARDED_BYTES)
        options |= DMGL_NO_RECURSE_LIMIT;
    char *text = cplus_demangle(symbol, options | DMGL_AUTO | DMGL_ANSI);
    return text ? text : g_strdup(symbol);
}

/* Where `@GLIBC_2.2.5` starts, or the symbol ends. */
static const char *version_of(const char *symbol)
{
    return *symbol ? strchrnul(symbol + 1, '@') : symbol;
}

/* GCC tags each function that returns a std::string, though its author wrote no such thing. */
static void drop_abi_tags(char *name)
{
    for (char *end; (name = strstr(name, "[abi:")) && (end = strchr(name, ']'));)
        memmove(name, end + 1, strlen(end + 1) + 1);
}

char *demangle_name(const char *symbol)
{
    g_autofree char *bare = g_strndup(symbol, version_of(symbol) - symbol);
    g_autofree char *name = demangle(bare, 0);
    drop_abi_tags(name);
    /* Without parameters, libiberty also drops what tells f.cold or f.part.0 from f. */
    const char *suffix = strchr(bare, '.');
    g_autofree char *signature = suffix ? demangle(bare, DMGL_PARAMS) : NULL;
    gboolean is_clone = signature && g_str_has_prefix(bare, "_Z") && strstr(signature, " [clone .");
    return g_strconcat(name, is_clone ? suffix : "", NULL);
}

char *demangle_signature(const char *symbol)
{
    const char *version = version_of(symbol);
    g_autofree char *bare = g_strndup(symbol, version - symbol);
    g_autofree char *signature = demangle(bare, DMGL_PARAMS);
    return g_strconcat(signature, version, NULL);
}

const char *symbol_clone_suffix(const char *symbol)
{
    const char *end = version_of(symbol);
    /* Rust spells `::` with two dots. */
    for (const char *at = symbol + (*symbol != '\0'); at < end; at++)
        if (*at == '.' && at[-1] != '.' && at[1] != '.')
            return at;
    return strchr(end, '\0');
}
