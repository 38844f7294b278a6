#include "model/printable.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The length of the character at `at` if it can be shown as it is, or 0. */
static size_t safe_length(const char *at, const char *end)
{
    if (g_ascii_isprint(*at))
        return *at != '\\';
    gunichar character = g_utf8_get_char_validated(at, end - at);
    if (!g_unichar_validate(character))
        return 0;
    /* This leaves out controls, format characters such as bidi overrides, and line separators. */
    return g_unichar_isgraph(character) && !g_unichar_isspace(character)
               ? (size_t)(g_utf8_next_char(at) - at)
               : 0;
}

char *printable(const void *bytes, size_t size)
{
    GString *text = g_string_sized_new(size);
    for (const char *at = bytes, *end = at + size; at < end;) {
        size_t length = safe_length(at, end);
        if (length)
            g_string_append_len(text, at, length);
        else if (*at == '\\')
            g_string_append(text, "\\\\");
        else
            g_string_append_printf(text, "\\x%02x", (unsigned char)*at);
        at += MAX(length, 1);
    }
    return g_string_free(text, FALSE);
}

char *printable_string(const char *string)
{
    return printable(string, strlen(string));
}

char *shell_word(const char *word)
{
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= g_ascii_isalnum(*at) || strchr("%+,-./:=@_", *at);
    return plain ? g_strdup(word) : g_shell_quote(word);
}

char *printable_word(const void *bytes, size_t size)
{
    g_autofree char *text = printable(bytes, size);
    if (!strchr(text, '\\'))
        return shell_word(text);
    /* Only in these quotes does a shell undo the escapes. */
    GString *word = g_string_new(text);
    g_string_replace(word, "'", "\\'", 0);
    return g_string_free(g_string_append_c(g_string_prepend(word, "$'"), '\''), FALSE);
}

char *printable_command(const void *arguments, size_t size)
{
    GString *command = g_string_new(NULL);
    for (size_t at = 0; at < size;) {
        const char *start = (const char *)arguments + at;
        size_t length = strnlen(start, size - at);
        g_autofree char *word = printable_word(start, length);
        g_string_append_printf(command, "%s%s", at ? " " : "", word);
        at += length + 1;
    }
    return g_string_free(command, FALSE);
}
