#include "debug/regular_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int regular_file_open(const char *path, uint64_t *modified)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    *modified = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool regular_file_starts_with(const char *path, const char *magic)
{
    int descriptor = regular_file_open(path, &(uint64_t){0});
    if (descriptor < 0)
        return false;
    size_t size = strlen(magic);
    g_autofree char *start = g_malloc(size);
    bool matches = read(descriptor, start, size) == (ssize_t)size && !memcmp(start, magic, size);
    close(descriptor);
    return matches;
}

GString *regular_file_text(const char *path, uint64_t *modified)
{
    int descriptor = regular_file_open(path, modified);
    if (descriptor < 0)
        return NULL;
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(descriptor, FALSE, NULL);
    close(descriptor);
    if (!mapping)
        return NULL;
    size_t size = g_mapped_file_get_length(mapping);
    GString *text = g_string_sized_new(size);
    const char *at = size ? g_mapped_file_get_contents(mapping) : "", *end = at + size;
    if (size >= strlen(BYTE_ORDER_MARK) && !memcmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        at += strlen(BYTE_ORDER_MARK);
    for (const char *found; (found = memchr(at, '\r', end - at)); at = found + 1)
        g_string_append_len(text, at, found - at + (found + 1 == end || found[1] != '\n'));
    return g_string_append_len(text, at, end - at);
}

uint64_t fingerprint_of(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size) | 1;
}
