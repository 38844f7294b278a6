#include "tool/exec_target.h"

#include <sys/resource.h>

#include "core/elf_file.h"
#include "tool/amd64.h"
#include "tool/system.h"

/* The kernel's limits on a "#!" line, and on scripts as interpreters. */
enum {
    FIRST_LINE_BYTES = 256,
    MAX_INTERPRETERS = 4
};

static bool is_privileged(const char *path, const struct vg_stat *status)
{
    return status->mode & (VKI_S_ISUID | VKI_S_ISGID) ||
           KERNEL(getxattr, path, "security.capability", 0, 0) >= 0;
}

static bool is_valgrind(const char *path)
{
    const char *name = VG_(basename)(path);
    return !VG_(strcmp)(name, "valgrind") || !VG_(strcmp)(name, "valgrind.bin");
}

static bool read_interpreter(VgtBytes file, char interpreter[FIRST_LINE_BYTES])
{
    if (file.size < 2 || file.data[0] != '#' || file.data[1] != '!')
        return false;
    size_t end = VG_MIN(file.size, FIRST_LINE_BYTES), at = 2;
    while (at < end && (file.data[at] == ' ' || file.data[at] == '\t'))
        at++;
    for (; at < end && file.data[at] != ' ' && file.data[at] != '\t' && file.data[at] != '\n'; at++)
        *interpreter++ = (char)file.data[at];
    *interpreter = 0;
    return true;
}

/* Valgrind makes files there as it starts. */
static const char *temporary_folder(Addr environment)
{
    static const char name[] = "TMPDIR=";
    for (Addr variable; program_read(environment, &variable, sizeof variable) && variable;
         environment += sizeof variable)
        if (bytes_equal_text(program_string(variable, sizeof name - 1), name) &&
            program_string(variable, sizeof name).size == sizeof name)
            return (const char *)variable + sizeof name - 1;
    return "/tmp";
}

static bool valgrind_can_start(Addr environment)
{
    enum {
        RUN = 1,
        WRITE = 2,
        READ = 4,
        LEAST_ADDRESS_SPACE = 1 << 30
    };
    static const char *tool;
    if (!tool)
        tool = text_printf("%s/vgtimeline-amd64-linux", VG_(libdir));
    struct vki_rlimit memory;
    return !KERNEL(access, VG_(name_of_launcher), RUN) && !KERNEL(access, tool, RUN) &&
           !KERNEL(access, "/proc/self/maps", READ) &&
           !KERNEL(access, temporary_folder(environment), WRITE | RUN) &&
           !VG_(getrlimit)(RLIMIT_AS, &memory) && memory.rlim_cur >= LEAST_ADDRESS_SPACE;
}

ExecTarget exec_target_examine(const char *path, uintptr_t environment)
{
    ExecTarget target = {VGT_EXEC_FOREIGN, false};
    char interpreter[FIRST_LINE_BYTES];
    for (int depth = 0; depth <= MAX_INTERPRETERS; depth++) {
        struct vg_stat status = {0};
        VgtBytes file = system_map_file(path, &status);
        if (is_privileged(path, &status))
            target.kind = VGT_EXEC_PRIVILEGED;
        else if (is_valgrind(path))
            target.kind = VGT_EXEC_VALGRIND;
        else if (!file.size && status.size)
            target.kind = VGT_EXEC_UNREADABLE;
        else if (elf_is_amd64(file))
            target.kind = valgrind_can_start(environment) ? VGT_EXEC_TRACED : VGT_EXEC_CONFINED;
        bool is_script = target.kind == VGT_EXEC_FOREIGN && read_interpreter(file, interpreter);
        system_unmap_file(file);
        if (!is_script)
            break;
        target.is_script = true;
        path = interpreter;
    }
    return target;
}
