#include "cmd/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DEFAULT_WIDTH = 100,
    MIN_WIDTH = 40,
    MAX_WIDTH = 10000
};

static unsigned terminal_width(void)
{
    const char *columns = g_getenv("COLUMNS");
    guint64 width;
    if (columns && g_ascii_string_to_unsigned(columns, 10, 1, MAX_WIDTH, &width, NULL))
        return width;
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : DEFAULT_WIDTH;
}

TextStyle terminal_style(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    unsigned width = terminal_width();
    return (TextStyle){.width = MAX(width, MIN_WIDTH),
                       .colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                                 g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}
