#include "cmd/capture.h"

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

int capture_open(GError **error)
{
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("vgt-XXXXXX", &path, error);
    if (descriptor >= 0) {
        unlink(path);
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return descriptor;
}

void capture_close(int descriptor, GChecksum *checksum, FILE *out)
{
    if (descriptor < 0)
        return;
    uint8_t block[BUFSIZ];
    ssize_t size;
    for (off_t at = 0; (size = pread(descriptor, block, sizeof block, at)) > 0; at += size) {
        if (checksum)
            g_checksum_update(checksum, block, size);
        if (out)
            fwrite(block, 1, size, out);
    }
    if (out)
        fflush(out);
    close(descriptor);
}
