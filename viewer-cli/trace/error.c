#include "trace/error.h"

#include <errno.h>

bool set_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GQuark domain = g_quark_from_static_string("vgt");
    g_propagate_error(error, g_error_new_valist(domain, 0, format, arguments));
    va_end(arguments);
    return false;
}

bool set_errno_error(GError **error, const char *action)
{
    return set_error(error, "%s: %s", action, g_strerror(errno));
}
