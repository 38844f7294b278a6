#include "repeat/entropy.h"

#include <linux/random.h>
#include <sys/uio.h>

#include "repeat/descriptors.h"
#include "repeat/inputs.h"
#include "tool/objects.h"
#include "tool/options.h"
#include "tool/system.h"

/* The callers that matter are this close to the syscall. */
enum {
    MAX_CALLERS = 12
};

static uint64_t key, counter;

void entropy_start(uint64_t stream)
{
    key = vgt_child_stream(options.seed, stream);
    counter = 0;
}

void entropy_fill(void *buffer, size_t bytes)
{
    for (uint8_t *out = buffer; bytes;) {
        uint64_t bits = vgt_child_stream(key, counter++);
        size_t count = VG_MIN(bytes, sizeof(uint32_t));
        VG_(memcpy)(out, &bits, count);
        out += count;
        bytes -= count;
    }
}

static size_t list_callers(const Function *callers[MAX_CALLERS])
{
    size_t count = 0;
    for (const Path *path = spending.current; path->parent && count < MAX_CALLERS;
         path = paths_parent(path))
        callers[count++] = code_call_by_id(path->call)->callee;
    return count;
}

static bool is_called_by(const char *name)
{
    const Function *callers[MAX_CALLERS];
    for (size_t count = list_callers(callers), i = 0; i < count; i++)
        if (bytes_equal_text(callers[i]->name, name))
            return true;
    return false;
}

static bool wants_random_bits(void)
{
    static const char *const makers[] = {"mkstemp",     "mkstemps",     "mkostemp",
                                         "mkostemps",   "mkdtemp",      "tmpfile",
                                         "res_mkquery", "res_nmkquery", "__res_context_mkquery"};
    /* Clocks are read in loops. */
    static const Path *last_path;
    static bool last_answer;
    if (spending.current != last_path) {
        last_path = spending.current;
        last_answer = false;
        for (size_t i = 0; i < sizeof makers / sizeof *makers; i++)
            last_answer |= is_called_by(makers[i]);
    }
    return last_answer;
}

uint64_t entropy_disguise_time(uint64_t time)
{
    if (options.seeded || !wants_random_bits())
        return time;
    inputs_note(VGT_INPUT_ENTROPY);
    return system_now();
}

static bool contains(VgtBytes bytes, const char *text)
{
    size_t length = VG_(strlen)(text);
    for (size_t at = 0; at + length <= bytes.size; at++)
        if (bytes.data[at] == (uint8_t)*text && !VG_(memcmp)(bytes.data + at, text, length))
            return true;
    return false;
}

/* The function that called the C library's wrapper, or that made the syscall itself. */
static const Function *asking_function(void)
{
    const Function *callers[MAX_CALLERS];
    size_t count = list_callers(callers);
    if (count < 2)
        return NULL;
    VgtBytes name = callers[0]->name;
    bool is_wrapper =
        !name.size || bytes_equal_text(name, "getrandom") || bytes_equal_text(name, "syscall");
    return callers[is_wrapper]->object ? callers[is_wrapper] : NULL;
}

/* Flags and sizes alone do not tell: systemd makes UUIDs from the very request that Rust makes. */
static bool rust_library_asks(void)
{
    const Function *function = asking_function();
    if (!function)
        return false;
    if (function->name.size)
        return contains(function->name, "3std");
    static const Object *last_object;
    static bool last_is_rust;
    if (function->object != last_object) {
        const ElfFile *elf = objects_elf_at(function->address);
        last_object = function->object;
        last_is_rust = elf && contains(elf_constants(elf), "library/std/src/");
    }
    return last_is_rust;
}

static bool is_python_hash_secret(Addr buffer)
{
    const Function *function = asking_function();
    const ElfFile *elf = function ? objects_elf_at(function->address) : NULL;
    return elf && elf_symbol_address(elf, "_Py_HashSecret") == buffer - function->object->bias;
}

static bool only_changes_the_work(const Request *request)
{
    enum {
        MALLOC_KEY_BYTES = 8,
        RUST_KEY_BYTES = 16,
        PYTHON_KEY_BYTES = 24
    };
    /* Perl's `rand` is seeded the same way, but not while the interpreter is being made. */
    if (request->number == __NR_read)
        return is_called_by("perl_construct");
    if (request->number != __NR_getrandom)
        return false;
    UWord bytes = request->arguments[1];
    uint32_t flags = (uint32_t)request->arguments[2];
    if (bytes == MALLOC_KEY_BYTES && flags == GRND_NONBLOCK)
        return is_called_by("malloc") || is_called_by("calloc") || is_called_by("ptmalloc_init");
    if (bytes == PYTHON_KEY_BYTES && flags == GRND_NONBLOCK)
        return is_python_hash_secret(request->arguments[0]);
    return bytes == RUST_KEY_BYTES && flags == GRND_INSECURE && rust_library_asks();
}

/* The kernel has checked the request and filled the buffers; they are overwritten here. */
void entropy_after(Task *task)
{
    const Request *request = &task->request;
    UWord number = request->number;
    bool scatters = number == __NR_readv || number == __NR_preadv || number == __NR_preadv2;
    bool reads = scatters || number == __NR_read || number == __NR_pread64;
    if (request->result <= 0 ||
        !(number == __NR_getrandom ||
          (reads && descriptors_find((int)request->arguments[0])->kind == FILE_RANDOM)))
        return;
    if (!options.seeded && !only_changes_the_work(request)) {
        inputs_note(VGT_INPUT_ENTROPY);
        return;
    }
    size_t left = (size_t)request->result;
    struct iovec whole = {(void *)request->arguments[reads], left};
    for (const struct iovec *piece = scatters ? whole.iov_base : &whole; left; piece++) {
        size_t bytes = VG_MIN(left, piece->iov_len);
        entropy_fill(piece->iov_base, bytes);
        left -= bytes;
    }
}
