#include "repeat/identity.h"

#include <asm/ioctls.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/socket.h>

#include "repeat/inputs.h"
#include "tool/amd64.h"
#include "tool/system.h"

enum {
    REAL_IDS = 1 << 22,
    /* All have seven digits, so that a program's work does not depend on which it got. */
    LOGICAL_IDS = 10000000 - VGT_OUTSIDE_ID,
    OWN_IDS = 10000000 - VGT_FIRST_LOGICAL_ID,
    MAX_PROBES = 1000,
    RESERVED = -1,
    CLOCK_ID_SHIFT = 3
};

/* Sparse. Under a seed all processes of the run share it. */
typedef struct {
    int logical[REAL_IDS];
    int real[LOGICAL_IDS];
    uint64_t end_time[REAL_IDS];
} Directory;

static Directory *directory;
static int directory_fd = -1;
static uint64_t reserved_count;

/* The arguments, one bit each, that hold an id or a negated one. */
static const uint8_t id_arguments[] = {
    [__NR_kill] = 1,
    [__NR_tkill] = 1,
    [__NR_tgkill] = 1 | 2,
    [__NR_rt_sigqueueinfo] = 1,
    [__NR_rt_tgsigqueueinfo] = 1 | 2,
    [__NR_wait4] = 1,
    [__NR_waitid] = 2,
    [__NR_setpgid] = 1 | 2,
    [__NR_getpgid] = 1,
    [__NR_getsid] = 1,
    [__NR_ptrace] = 2,
    [__NR_getpriority] = 2,
    [__NR_setpriority] = 2,
    [__NR_ioprio_get] = 2,
    [__NR_ioprio_set] = 2,
    [__NR_sched_setparam] = 1,
    [__NR_sched_getparam] = 1,
    [__NR_sched_setscheduler] = 1,
    [__NR_sched_getscheduler] = 1,
    [__NR_sched_rr_get_interval] = 1,
    [__NR_sched_setaffinity] = 1,
    [__NR_sched_getaffinity] = 1,
    [__NR_sched_setattr] = 1,
    [__NR_sched_getattr] = 1,
    [__NR_prlimit64] = 1,
    [__NR_get_robust_list] = 1,
    [__NR_migrate_pages] = 1,
    [__NR_move_pages] = 1,
    [__NR_perf_event_open] = 2,
    [__NR_process_vm_readv] = 1,
    [__NR_process_vm_writev] = 1,
    [__NR_kcmp] = 1 | 2,
    [__NR_pidfd_open] = 1,
};

/* An id in a structure that argument `pointer` points to, if argument 1 is `command`. */
typedef struct {
    uint16_t number;
    uint32_t command; /* ANY_COMMAND for a call that has none */
    uint8_t pointer, offset;
    enum {
        TO_KERNEL,
        FROM_KERNEL
    } direction;
} StoredId;

#define ANY_COMMAND UINT32_MAX
enum {
    SET_OWNER_EX = 15,
    GET_OWNER_EX = 16,
    PEER_CREDENTIALS = 17,
    CREDENTIALS_MESSAGE = 2
};

static const StoredId stored_ids[] = {
    {__NR_ioctl, TIOCSPGRP, 2, 0, TO_KERNEL},
    {__NR_ioctl, FIOSETOWN, 2, 0, TO_KERNEL},
    {__NR_ioctl, SIOCSPGRP, 2, 0, TO_KERNEL},
    {__NR_fcntl, SET_OWNER_EX, 2, sizeof(int), TO_KERNEL},
    {__NR_capget, ANY_COMMAND, 0, sizeof(int), TO_KERNEL},
    {__NR_capset, ANY_COMMAND, 0, sizeof(int), TO_KERNEL},
    {__NR_ioctl, TIOCGPGRP, 2, 0, FROM_KERNEL},
    {__NR_ioctl, TIOCGSID, 2, 0, FROM_KERNEL},
    {__NR_ioctl, FIOGETOWN, 2, 0, FROM_KERNEL},
    {__NR_ioctl, SIOCGPGRP, 2, 0, FROM_KERNEL},
    {__NR_fcntl, GET_OWNER_EX, 2, sizeof(int), FROM_KERNEL},
    {__NR_fcntl, F_GETLK, 2, offsetof(struct flock, l_pid), FROM_KERNEL},
};

static bool is_logical(int id)
{
    return id >= VGT_OUTSIDE_ID && id - VGT_OUTSIDE_ID < LOGICAL_IDS;
}

static int logical_of(int real, int if_unknown)
{
    return real > 0 && real < REAL_IDS && directory->logical[real] ? directory->logical[real]
                                                                   : if_unknown;
}

void identity_bind(int logical, int real)
{
    if (real <= 0 || real >= REAL_IDS)
        return;
    directory->logical[real] = logical;
    directory->real[logical - VGT_OUTSIDE_ID] = real;
}

int identity_for_program(int real)
{
    return options.seeded ? logical_of(real, real) : real;
}

int identity_for_kernel(int seen)
{
    int real = options.seeded && is_logical(seen) ? directory->real[seen - VGT_OUTSIDE_ID] : 0;
    return real > 0 ? real : seen;
}

static int for_trace(int seen)
{
    return seen <= 0 || seen >= REAL_IDS ? seen : logical_of(seen, VGT_OUTSIDE_ID);
}

static void open_directory(const Handover *handover)
{
    if (!options.seeded) {
        directory = system_alloc_sparse(sizeof *directory);
        return;
    }
    long fd = (long)handover->numbers.directory_fd;
    if (!handover->numbers.stream) {
        fd = KERNEL(memfd_create, "vgtimeline", 0);
        if (fd >= 0 && KERNEL(ftruncate, fd, sizeof *directory))
            fd = -1;
    }
    if (fd >= 0) {
        directory_fd = VG_(safe_fd)((Int)fd);
        SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
            sizeof *directory, VKI_PROT_READ | VKI_PROT_WRITE, directory_fd, 0);
        directory = sr_isError(mapped) ? NULL : (Directory *)sr_Res(mapped);
    }
    if (!directory)
        host_give_up("--seed needs a shared memory file of 70 MB, which could not be made");
}

int identity_init(const Handover *handover)
{
    open_directory(handover);
    bool is_first = !handover->numbers.stream;
    int own = is_first ? VGT_FIRST_LOGICAL_ID : (int)handover->numbers.logical_id;
    if (is_first) {
        identity_bind(VGT_OUTSIDE_ID + 3, (int)KERNEL(getsid, 0));
        identity_bind(VGT_OUTSIDE_ID + 2, VG_(getpgrp)());
        identity_bind(VGT_OUTSIDE_ID + 1, VG_(getppid)());
        reserved_count = 1;
    } else if (!options.seeded) {
        identity_bind((int)handover->numbers.logical_parent_id, VG_(getppid)());
    }
    identity_bind(own, VG_(getpid)());
    return own;
}

void identity_before_exec(Handover *handover)
{
    handover->numbers.logical_id = (uint64_t)for_trace(VG_(getpid)());
    handover->numbers.logical_parent_id = (uint64_t)logical_of(VG_(getppid)(), VGT_OUTSIDE_ID);
    if (options.seeded)
        handover->numbers.directory_fd = (uint64_t)system_keep_across_exec(directory_fd);
}

int identity_reserve(uint64_t stream)
{
    /* Each stream counts from a place of its own, so that no race between processes decides. */
    uint64_t base = stream == VGT_FIRST_STREAM ? 0 : stream % OWN_IDS;
    int logical = 0;
    for (int probes = 0; probes < MAX_PROBES; probes++) {
        logical = VGT_FIRST_LOGICAL_ID + (int)((base + reserved_count++) % OWN_IDS);
        if (__sync_bool_compare_and_swap(&directory->real[logical - VGT_OUTSIDE_ID], 0, RESERVED))
            break;
    }
    return logical;
}

void identity_become(int logical)
{
    identity_bind(logical, VG_(getpid)());
    reserved_count = 0;
}

void identity_set_end_time(uint64_t time)
{
    directory->end_time[VG_(getpid)() % REAL_IDS] = time;
}

uint64_t identity_end_time(int real)
{
    return directory->end_time[real % REAL_IDS];
}

static UWord convert_signed(UWord argument, int (*convert)(int))
{
    int id = (int)argument;
    if (id < -1 && id > INT32_MIN)
        return (UWord)(long)-convert(-id);
    return id > 0 ? (UWord)convert(id) : argument;
}

static void convert_arguments(UWord number, UWord *arguments, int (*convert)(int))
{
    enum {
        WAIT_FOR_DESCRIPTOR = 3
    };
    unsigned which = number < sizeof id_arguments ? id_arguments[number] : 0;
    if (number == __NR_waitid && (int)arguments[0] == WAIT_FOR_DESCRIPTOR)
        which = 0;
    if (number == __NR_fcntl && (int)arguments[1] == F_SETOWN)
        which = 4;
    for (unsigned i = 0; which >> i; i++)
        if (which >> i & 1)
            arguments[i] = convert_signed(arguments[i], convert);

    int clock = (int)arguments[0];
    if (clock < 0 && (number == __NR_clock_gettime || number == __NR_clock_getres ||
                      number == __NR_clock_nanosleep || number == __NR_timer_create)) {
        unsigned id = (unsigned)convert(~(clock >> CLOCK_ID_SHIFT));
        arguments[0] = (UWord)(int)(~id << CLOCK_ID_SHIFT | (clock & ((1 << CLOCK_ID_SHIFT) - 1)));
    }
}

void identity_show_arguments(const Request *request, UWord *shown)
{
    VG_(memcpy)(shown, request->given, sizeof request->given);
    convert_arguments(request->number, shown, for_trace);
    /* Joins and robust locks wait for a word that holds an id. Neither is ever marked private. */
    int operation = (int)shown[1] & ~FUTEX_CLOCK_REALTIME;
    if (request->number == __NR_futex &&
        (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET)) {
        int id = (int)(shown[2] & FUTEX_TID_MASK);
        shown[2] = (shown[2] & ~(UWord)FUTEX_TID_MASK) | (UWord)logical_of(id, id);
    }
}

static bool asks_for_id(UWord number)
{
    return number == __NR_getpid || number == __NR_gettid || number == __NR_getppid ||
           number == __NR_getpgrp || number == __NR_getpgid || number == __NR_getsid;
}

static bool returns_id(const Request *request)
{
    UWord number = request->number;
    return request->result > 0 &&
           (asks_for_id(number) || number == __NR_set_tid_address || number == __NR_setsid ||
            number == __NR_clone || number == __NR_clone3 || number == __NR_fork ||
            number == __NR_vfork || number == __NR_wait4 ||
            (number == __NR_fcntl && (int)request->arguments[1] == F_GETOWN));
}

long identity_show_result(const Request *request)
{
    if (request->number == __NR_time && request->result > 0 && !options.seeded)
        return 0;
    return returns_id(request) ? for_trace((int)request->result) : request->result;
}

/* Copies `path`, converting the ids in /proc/ID and /proc/.../task/ID. Returns the new length. */
static size_t convert_path(const char *path, size_t bytes, char *out, int (*convert)(int))
{
    enum {
        PREFIX_BYTES = sizeof "/proc/" - 1,
        MAX_DIGITS = 7,
        MAX_IDS = 2
    };
    size_t length = 0;
    for (size_t at = 0, converted = 0; at < bytes;) {
        size_t digits = 0;
        int id = 0;
        if (converted < MAX_IDS && at >= PREFIX_BYTES &&
            (at == PREFIX_BYTES || !VG_(memcmp)(path + at - PREFIX_BYTES, "/task/", PREFIX_BYTES)))
            for (; at + digits < bytes && digits < MAX_DIGITS && VG_(isdigit)(path[at + digits]);
                 digits++)
                id = 10 * id + path[at + digits] - '0';
        if (id && (at + digits == bytes || path[at + digits] == '/')) {
            length += VG_(sprintf)(out + length, "%d", convert(id));
            at += digits;
            converted++;
        } else {
            out[length++] = path[at++];
        }
    }
    return length;
}

size_t identity_show_path(char *path, size_t bytes)
{
    static char converted[MAX_PATH_BYTES + IDENTITY_PATH_GROWTH];
    if (!bytes_start_with((VgtBytes){(const uint8_t *)path, bytes}, "/proc/"))
        return bytes;
    bytes = convert_path(path, bytes, converted, for_trace);
    VG_(memcpy)(path, converted, bytes);
    return bytes;
}

static void patch(Request *request, Addr address, const void *bytes, size_t count)
{
    if (program_read(address, request->unpatched, count) && program_write(address, bytes, count)) {
        request->patched_address = address;
        request->patched_bytes = count;
    }
}

/* Real ids are never longer than logical ones, and extra slashes make up the difference. */
static void patch_path(Request *request, Addr address)
{
    char converted[sizeof request->unpatched + IDENTITY_PATH_GROWTH], padded[sizeof converted];
    VgtBytes path = program_string(address, sizeof request->unpatched);
    if (!bytes_start_with(path, "/proc/"))
        return;
    size_t length =
        convert_path((const char *)path.data, path.size, converted, identity_for_kernel);
    if (length > path.size || (length == path.size && !VG_(memcmp)(converted, path.data, length)))
        return;
    VG_(memset)(padded, '/', path.size - length);
    VG_(memcpy)(padded + path.size - length, converted, length);
    patch(request, address, padded, path.size);
}

static Addr id_in_message(Addr address)
{
    struct msghdr message;
    struct cmsghdr header;
    if (!program_read(address, &message, sizeof message))
        return 0;
    for (size_t at = 0; at + sizeof header <= message.msg_controllen;
         at += CMSG_ALIGN(header.cmsg_len)) {
        Addr control = (Addr)message.msg_control + at;
        if (!program_read(control, &header, sizeof header) || header.cmsg_len < sizeof header ||
            header.cmsg_len > message.msg_controllen)
            break;
        if (header.cmsg_level == SOL_SOCKET && header.cmsg_type == CREDENTIALS_MESSAGE)
            return control + sizeof header;
    }
    return 0;
}

/* Where the program's memory holds an id that goes this way, or 0. */
static Addr find_stored_id(const Request *request, unsigned direction)
{
    const UWord *arguments = request->arguments;
    if (request->number == (direction == TO_KERNEL ? __NR_sendmsg : __NR_recvmsg))
        return id_in_message(arguments[1]);
    if (request->number == __NR_getsockopt && direction == FROM_KERNEL)
        return (int)arguments[1] == SOL_SOCKET && (int)arguments[2] == PEER_CREDENTIALS
                   ? arguments[3]
                   : 0;
    for (const StoredId *id = stored_ids; id < stored_ids + sizeof stored_ids / sizeof *id; id++)
        if (id->number == request->number && id->direction == direction &&
            (id->command == ANY_COMMAND || id->command == (uint32_t)arguments[1]))
            return arguments[id->pointer] + id->offset;
    return 0;
}

Handling identity_before(Task *task)
{
    Request *request = &task->request;
    if (!options.seeded) {
        if (asks_for_id(request->number))
            inputs_note(VGT_INPUT_PID);
        return PASSED_ON;
    }
    convert_arguments(request->number, request->arguments, identity_for_kernel);
    int id;
    Addr stored = find_stored_id(request, TO_KERNEL);
    if (stored && program_read(stored, &id, sizeof id))
        patch(request, stored, &(int){(int)convert_signed((UWord)id, identity_for_kernel)},
              sizeof id);
    const VgtSyscall *known = vgt_syscall(request->number);
    for (size_t i = 0; known && known->arguments[i] && !request->patched_bytes; i++)
        if (known->arguments[i] == VGT_ARGUMENT_STRING)
            patch_path(request, request->arguments[i]);
    return PASSED_ON;
}

static void translate_stored_id(Addr address)
{
    int id;
    if (address && program_read(address, &id, sizeof id))
        program_write(address, &(int){(int)convert_signed((UWord)id, identity_for_program)},
                      sizeof id);
}

void identity_translate_signal(Addr information)
{
    siginfo_t copy;
    if (!options.seeded || !program_read(information, &copy, sizeof copy))
        return;
    if (copy.si_signo == SIGCHLD || copy.si_code == SI_USER || copy.si_code == SI_TKILL ||
        copy.si_code == SI_QUEUE)
        translate_stored_id(information + offsetof(siginfo_t, si_pid));
}

void identity_after(Task *task)
{
    Request *request = &task->request;
    const UWord *arguments = request->arguments;
    if (!options.seeded || request->result < 0)
        return;
    if (request->number == __NR_clone) {
        if (request->result && arguments[0] & VKI_CLONE_PARENT_SETTID)
            translate_stored_id(arguments[2]);
        if (!request->result && arguments[0] & VKI_CLONE_CHILD_SETTID)
            translate_stored_id(arguments[3]);
    }
    translate_stored_id(find_stored_id(request, FROM_KERNEL));
    if (request->number == __NR_rt_sigtimedwait)
        identity_translate_signal(arguments[1]);
    if (request->number == __NR_waitid)
        identity_translate_signal(arguments[2]);
    if (returns_id(request))
        request->result = identity_for_program((int)request->result);
}
