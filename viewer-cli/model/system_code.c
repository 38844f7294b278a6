#include "model/system_code.h"

#include <glib.h>
#include <string.h>

#include "format/runtime_libraries.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(text, *prefixes))
            return true;
    return false;
}

bool is_standard_library_name(const char *name)
{
    static const char *const roots[] = {
        "std::",       "__gnu_cxx::", "__cxxabiv1::", "core::", "alloc::",
        "hashbrown::", "__rust_",     "__rdl_",       NULL};
    /* Rust writes a method of a trait as <Type as Trait>::method. */
    return starts_with_any(name + strspn(name, "<"), roots);
}

bool is_reserved_name(const char *name)
{
    static const char *const prefixes[] = {"__", "_IO_", "_dl_", "_nl_", "_itoa", "_Unwind_", NULL};
    return starts_with_any(name, prefixes) && !strstr(name, "::");
}

bool is_runtime_library(const char *file)
{
    return vgt_is_runtime_library((VgtBytes){(const uint8_t *)file, strlen(file)});
}

bool is_system_library(const char *file)
{
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", NULL};
    return is_runtime_library(file) || (starts_with_any(file, folders) && strstr(file, ".so"));
}

bool is_system_source(const char *path)
{
    static const char *const prefixes[] = {
        "/usr/include/",  "/usr/lib/", "/usr/local/include/", "/include/c++/", "/rustc/",
        "/usr/src/rustc", NULL};
    return starts_with_any(path, prefixes);
}
