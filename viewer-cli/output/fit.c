#include "output/fit.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define ELLIPSIS "..."
#define STEP " > "

enum {
    ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1,
    DEEPEST_KEPT_TEMPLATE = 3,
    SHORTEST_STEP = 20,
    NAME_HEAD_PERCENT = 40 /* a qualified name says most at its end */
};

static unsigned character_width(const char *at)
{
    if ((unsigned char)*at < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

static unsigned span_width(const char *at, const char *end)
{
    unsigned width = 0;
    for (; at < end; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

unsigned text_width(const char *text)
{
    return span_width(text, text + strlen(text));
}

/* The length of `operator<<` or the like at `at`, whose angles are no brackets. */
static size_t operator_length(const char *at)
{
    if (at[0] == '-' && at[1] == '>')
        return 2;
    /* This is asked at each character, and g_str_has_prefix measures the whole text. */
    if (*at != 'o' || strncmp(at, "operator", strlen("operator")) != 0)
        return 0;
    /* Template arguments may follow at once, as in `operator>><char>`. */
    static const char *const signs[] = {"<=>", "<<", ">>", "<", ">"};
    size_t word = strlen("operator");
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_str_has_prefix(at + word, signs[i]))
            return word + strlen(signs[i]);
    return word;
}

char *drop_templates(const char *name, int kept)
{
    GString *text = g_string_new(NULL);
    int depth = 0;
    for (const char *at = name; *at && depth >= 0;) {
        size_t length = operator_length(at);
        bool opens = !length && *at == '<';
        depth -= !length && *at == '>';
        length = MAX(length, 1);
        if (depth <= kept)
            g_string_append_len(text, at, length);
        if (opens && depth++ == kept)
            g_string_append(text, ELLIPSIS);
        at += length;
    }
    if (depth != 0)
        g_string_assign(text, name);
    return g_string_free(text, FALSE);
}

/* Gives `head_percent` of the room to the start, and the rest to the end. */
static char *elide(const char *name, unsigned width, unsigned head_percent)
{
    unsigned room = MAX(width, ELLIPSIS_WIDTH) - ELLIPSIS_WIDTH, used = 0;
    const char *head_end = name, *tail = name + strlen(name);
    for (; *head_end && used + character_width(head_end) <= room * head_percent / 100;
         head_end = g_utf8_next_char(head_end))
        used += character_width(head_end);
    while (tail > head_end && used + character_width(g_utf8_prev_char(tail)) <= room) {
        tail = g_utf8_prev_char(tail);
        used += character_width(tail);
    }
    return g_strdup_printf("%.*s" ELLIPSIS "%s", (int)(head_end - name), name, tail);
}

/* The name after its first namespace, or NULL if that would not leave a class and a member. */
static const char *after_namespace(const char *name)
{
    const char *end = name + strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    return g_str_has_prefix(end, "::") && strstr(end + 2, "::") ? end + 2 : NULL;
}

/* The demangler also writes " > " where it closes nested templates, which is no step. */
static char **split_steps(const char *path)
{
    g_autoptr(GStrvBuilder) steps = g_strv_builder_new();
    const char *start = path;
    int depth = 0;
    for (const char *at = path; *at;) {
        size_t length = operator_length(at);
        if (depth <= 0 && *at == *STEP && g_str_has_prefix(at, STEP)) {
            g_autofree char *step = g_strndup(start, at - start);
            g_strv_builder_add(steps, step);
            start = at += strlen(STEP);
            depth = 0;
        } else {
            depth += length ? 0 : (*at == '<') - (*at == '>');
            at += MAX(length, 1);
        }
    }
    g_strv_builder_add(steps, start);
    return g_strv_builder_end(steps);
}

/* "first > ... > last" for a longer call path, if that fits; else NULL. */
static char *without_middle_steps(const char *path, unsigned width)
{
    g_auto(GStrv) steps = split_steps(path);
    guint count = g_strv_length(steps);
    g_autofree char *ends = g_strconcat(steps[0], STEP ELLIPSIS STEP, steps[count - 1], NULL);
    return count > 2 && text_width(ends) <= width ? g_steal_pointer(&ends) : NULL;
}

static char *abridge(const char *name, unsigned width)
{
    char *ends = without_middle_steps(name, width);
    if (ends)
        return ends;
    for (const char *rest; (rest = after_namespace(name)); name = rest)
        if (ELLIPSIS_WIDTH + text_width(rest) <= width)
            return g_strconcat(ELLIPSIS, rest, NULL);
    return text_width(name) <= width ? g_strdup(name) : elide(name, width, NAME_HEAD_PERCENT);
}

char *fit_name(const char *name, unsigned width)
{
    char *text = g_strdup(name);
    for (int kept = DEEPEST_KEPT_TEMPLATE; kept >= -1 && text_width(text) > width; kept--) {
        char *shorter = kept >= 0 ? drop_templates(name, kept) : abridge(text, width);
        g_free(text);
        text = shorter;
    }
    return text;
}

char *fit_start(const char *text, unsigned width)
{
    return text_width(text) > width ? elide(text, width, 100) : g_strdup(text);
}

char *fit_command(const char *command, unsigned width)
{
    const char *slash = memrchr(command, '/', strcspn(command, " '"));
    if (slash && text_width(command) > width)
        command = slash + 1;
    return fit_start(command, width);
}

char *fit_call_path(const char *path, unsigned width)
{
    if (text_width(path) <= width)
        return g_strdup(path);
    g_auto(GStrv) steps = split_steps(path);
    guint count = g_strv_length(steps);
    unsigned gap = strlen(ELLIPSIS STEP);
    g_autofree char *last = drop_templates(steps[count - 1], 0);
    /* The caller says as much as the callee, so a long callee leaves it room. */
    unsigned room = count > 1 && width > gap ? width - gap : width;
    g_autofree char *caller = drop_templates(count > 1 ? steps[count - 2] : "", 0);
    unsigned needed = text_width(caller) + strlen(STEP);
    if (count > 1 && needed + SHORTEST_STEP <= room)
        room -= needed;
    g_autofree char *fitted = fit_name(last, room);
    GString *text = g_string_new(fitted);
    for (guint i = count - 1; i-- > 0;) {
        g_autofree char *step = drop_templates(steps[i], 0);
        bool fits =
            text_width(step) + strlen(STEP) + text_width(text->str) + (i ? gap : 0) <= width;
        g_string_prepend(g_string_prepend(text, STEP), fits ? step : ELLIPSIS);
        if (!fits)
            break;
    }
    return g_string_free(text, FALSE);
}

void write_wrapped(FILE *out, const char *text, unsigned column, unsigned indent, unsigned width)
{
    for (const char *word = text; *word;) {
        const char *end = strchrnul(word, ' ');
        unsigned word_width = span_width(word, end);
        if (word != text && column + 1 + word_width > width) {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
        } else if (word != text) {
            fputc(' ', out);
            column++;
        }
        fwrite(word, 1, end - word, out);
        column += word_width;
        word = *end ? end + 1 : end;
    }
}
