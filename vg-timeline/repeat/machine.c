#include "repeat/machine.h"

#include <fcntl.h>
#include <linux/sysinfo.h>
#include <sys/mman.h>

#include "core/elf_file.h"
#include "repeat/entropy.h"
#include "repeat/inputs.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/system.h"

#define SEEDED_CPU_LIST "0-1\n"

enum {
    SEEDED_CPU_MASK = 3,
    MAX_CPUS = 8192,
    READ_BYTES = 4096
};

/* Makes `fd` a file with these contents. If that fails it stays as it is. */
static void replace_file(int fd, const char *text, size_t bytes)
{
    long copy = KERNEL(memfd_create, "vgtimeline", 0);
    if (copy < 0)
        return;
    if (KERNEL(pwrite64, copy, text, bytes, 0) == (long)bytes)
        KERNEL(dup3, copy, fd, KERNEL(fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
    VG_(close)((Int)copy);
}

/* C libraries read the map to find the stack. Valgrind's own part of it names the recorder's file
 * and changes with real time. */
static void hide_recorder_from_map(int fd)
{
    char *text = NULL;
    size_t capacity = 0, size = 0, kept = 0;
    for (long count = 1; count > 0; size += (size_t)VG_MAX(count, 0)) {
        text = array_reserve(text, &capacity, size + READ_BYTES + 1, 1);
        count = KERNEL(pread64, fd, text + size, READ_BYTES, size);
    }
    for (char *line = text, *end; (end = VG_(strchr)(line, '\n')); line = end + 1) {
        const NSegment *segment = VG_(am_find_nsegment)(VG_(strtoull16)(line, NULL));
        if (segment && segment->kind & (SkAnonC | SkFileC | SkShmC)) {
            VG_(memmove)(text + kept, line, (size_t)(end + 1 - line));
            kept += (size_t)(end + 1 - line);
        }
    }
    replace_file(fd, text, kept);
    host_free(text, capacity);
}

static void replace_uuid(int fd)
{
    uint16_t parts[8];
    char text[sizeof "00000000-0000-4000-8000-000000000000\n"];
    entropy_fill(parts, sizeof parts);
    UInt bytes = VG_(sprintf)(text, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x\n", parts[0], parts[1],
                              parts[2], parts[3] & 0xfffU, (parts[4] & 0x3fffU) | 0x8000U, parts[5],
                              parts[6], parts[7]);
    replace_file(fd, text, bytes);
}

/* True under a seed, when the caller must pin it. */
static bool takes(VgtInputKind kind)
{
    if (!options.seeded)
        inputs_note(kind);
    return options.seeded;
}

static void after_open(int fd, Addr name, UWord flags)
{
    VgtBytes path = program_string(name, MAX_PATH_BYTES);
    if ((flags & O_ACCMODE) != O_RDONLY ||
        !(bytes_start_with(path, "/proc/") || bytes_start_with(path, "/sys/")))
        return;
    if (bytes_equal_text(path, "/proc/self/maps")) {
        hide_recorder_from_map(fd);
    } else if (bytes_equal_text(path, "/proc/sys/kernel/random/uuid")) {
        if (takes(VGT_INPUT_ENTROPY))
            replace_uuid(fd);
    } else if (bytes_equal_text(path, "/sys/devices/system/cpu/online") ||
               bytes_equal_text(path, "/sys/devices/system/cpu/possible")) {
        if (takes(VGT_INPUT_CPUS))
            replace_file(fd, SEEDED_CPU_LIST, sizeof SEEDED_CPU_LIST - 1);
    } else {
        inputs_note(VGT_INPUT_MACHINE);
    }
}

/* Threads take turns, so all may as well be on one CPU. */
static unsigned first_allowed_cpu(void)
{
    uint8_t allowed[MAX_CPUS / 8];
    long bytes = options.seeded ? 0 : KERNEL(sched_getaffinity, 0, sizeof allowed, allowed);
    for (long i = 0; i < bytes; i++)
        if (allowed[i])
            return (unsigned)(8 * i + __builtin_ctz(allowed[i]));
    return 0;
}

static void pin_system_information(struct sysinfo *information)
{
    *information = (struct sysinfo){.uptime = (long)(clock_now() / SECOND),
                                    .totalram = information->totalram,
                                    .freeram = information->totalram / 2,
                                    .procs = 1,
                                    .mem_unit = information->mem_unit};
}

void machine_after(Task *task)
{
    Request *request = &task->request;
    const UWord *arguments = request->arguments;
    /* The program may ask for one of the seeded CPUs that it cannot really have. */
    if (request->number == __NR_sched_setaffinity && options.seeded && request->result == -EINVAL)
        request->result = 0;
    if (request->result < 0)
        return;
    switch (request->number) {
    case __NR_open:
        after_open((int)request->result, arguments[0], arguments[1]);
        break;
    case __NR_openat:
        after_open((int)request->result, arguments[1], arguments[2]);
        break;
    case __NR_sched_getaffinity:
        if (takes(VGT_INPUT_CPUS)) {
            VG_(memset)((void *)arguments[2], 0, (size_t)request->result);
            *(uint8_t *)arguments[2] = SEEDED_CPU_MASK;
            request->result = sizeof(UWord);
        }
        break;
    case __NR_getcpu:
        program_write(arguments[0], &(unsigned){first_allowed_cpu()}, sizeof(unsigned));
        program_write(arguments[1], &(unsigned){0}, sizeof(unsigned));
        break;
    case __NR_sysinfo:
        if (takes(VGT_INPUT_USAGE))
            pin_system_information((struct sysinfo *)arguments[0]);
        break;
    default:
        break;
    }
}
