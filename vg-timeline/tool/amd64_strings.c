/* After an iteration, the next ones cannot fault or change a cache as long as they stay within the
 * same lines. Those are done here at once. */
#include "tool/amd64_strings.h"

#include "core/paths.h"
#include "tool/amd64.h"
#include "tool/ir.h"
#include "tool/options.h"

enum {
    MOVS = 0xa4,
    STOS = 0xaa,
    /* A shorter step keeps a thread's turn and its timers on time. */
    MAX_STEP_BYTES = 64,
    DIRECTION = offsetof(VexGuestAMD64State, guest_DFLAG),
    COUNT = offsetof(VexGuestAMD64State, guest_RCX),
    SOURCE = offsetof(VexGuestAMD64State, guest_RSI),
    DESTINATION = offsetof(VexGuestAMD64State, guest_RDI),
    VALUE = offsetof(VexGuestAMD64State, guest_RAX)
};

/* How many more elements, from `next` on, lie in the line that holds all of the one before. */
static UWord elements_left(Addr next, UWord bytes)
{
    UWord line_bytes = VG_MIN(options.d1.line_bytes, MAX_STEP_BYTES);
    UWord used = (next - bytes) % line_bytes + bytes;
    return used < line_bytes ? (line_bytes - used) >> __builtin_ctzl(bytes) : 0;
}

static void finish_line(const Run *run, UWord bytes, UWord copies)
{
    ThreadId tid = VG_(get_running_tid)();
    Addr from = register_get(tid, SOURCE), to = register_get(tid, DESTINATION);
    UWord count = VG_MIN(register_get(tid, COUNT), elements_left(to, bytes));
    if (copies)
        count = VG_MIN(count, elements_left(from, bytes));
    if (!count || register_get(tid, DIRECTION) != 1)
        return;
    register_set(tid, COUNT, register_get(tid, COUNT) - count);
    register_set(tid, DESTINATION, to + count * bytes);
    if (copies)
        register_set(tid, SOURCE, from + count * bytes);
    run_counts[run->slot] += count;
    spending.totals.of[VGT_REP_ITERATIONS] += count;
    spending.totals.of[VGT_READS] += copies * count;
    spending.totals.of[VGT_WRITES] += count;

#define EACH_ELEMENT(type)            \
    for (UWord i = 0; i < count; i++) \
    ((volatile type *)to)[i] = copies ? ((const volatile type *)from)[i] : (type)value
    UWord value = register_get(tid, VALUE);
    if (bytes == sizeof(uint8_t))
        EACH_ELEMENT(uint8_t);
    else if (bytes == sizeof(uint32_t))
        EACH_ELEMENT(uint32_t);
    else
        EACH_ELEMENT(uint64_t);
}

void strings_add_shortcut(IRSB *block, const Run *run)
{
    enum {
        REP = 0xf3,
        REX_W = 0x48
    };
    const uint8_t *code = (const uint8_t *)run->address;
    bool is_wide = code[1] == REX_W;
    uint8_t opcode = code[1 + is_wide];
    /* With one way, the source's and the destination's lines could evict each other. */
    if (code[0] != REP || ((opcode & ~1) != MOVS && (opcode & ~1) != STOS) ||
        options.d1.ways == 1 || options.data || options.branch_sim || !options.direct)
        return;
    UWord bytes = !(opcode & 1) ? sizeof(uint8_t) : is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
    IR_CALL(block, NULL, finish_line,
            mkIRExprVec_3(ir_pointer(run), ir_word(bytes), ir_word((opcode & ~1) == MOVS)));
}
