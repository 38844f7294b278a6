/* Unsigned LEB128, for pprof and the page's series. */
#ifndef VGT_OUTPUT_VARINT_H
#define VGT_OUTPUT_VARINT_H

#include <glib.h>
#include <stdint.h>

static inline void append_varint(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

#endif
