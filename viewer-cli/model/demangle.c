#include "model/demangle.h"

#include <glib.h>
#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum {
    /* libiberty's own guard against deep recursion refuses C++ symbols over 1,024 bytes, which
     * real programs have. Symbols up to this length still fit the stack. */
    MAX_UNGUARDED_BYTES = 8192,
    /* Each back reference can double a name, so that 400 bytes spell terabytes. A symbol that grows
     * more than this stays mangled. */
    MAX_GROWTH = 1000
};

typedef int Demangler(const char *symbol, int options, demangle_callbackref put, void *data);

typedef struct {
    GString *text;
    size_t most_bytes;
    jmp_buf escape; /* libiberty has no other way to stop */
} Spelling;

static void put_piece(const char *piece, size_t size, void *data)
{
    Spelling *spelling = data;
    if (spelling->text->len + size > spelling->most_bytes)
        longjmp(spelling->escape, 1);
    g_string_append_len(spelling->text, piece, (gssize)size);
}

static gboolean spell(Demangler *demangler, const char *symbol, int options, GString *text)
{
    Spelling spelling = {.text = g_string_truncate(text, 0),
                         .most_bytes = MAX_GROWTH * strlen(symbol)};
    if (setjmp(spelling.escape))
        return FALSE;
    return demangler(symbol, options, put_piece, &spelling);
}

static char *demangle(const char *symbol, int options)
{
    options |= DMGL_ANSI;
    if (g_str_has_prefix(symbol, "_Z") && strlen(symbol) <= MAX_UNGUARDED_BYTES)
        options |= DMGL_NO_RECURSE_LIMIT;
    GString *text = g_string_new(NULL);
    /* Rust goes first, because its older symbols are valid C++ too. */
    if (!spell(rust_demangle_callback, symbol, options, text) &&
        !spell(cplus_demangle_v3_callback, symbol, options, text))
        g_string_assign(text, symbol);
    return g_string_free(text, FALSE);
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
