/* A block is cut into runs, each counted by one probe just before the exit that ends it. Nearly
 * every block is a single run, because VEX is told to end blocks at branches. Cache probes follow
 * their accesses, so an access that faults is never simulated.
 *
 * A fault leaves a run uncounted. A run that can fault therefore notes itself on entry, and
 * instrument_count_until_fault counts the part before the faulting instruction.
 *
 * VEX turns `rep` and a failed atomic update into a jump back to the same instruction. Such an
 * instruction is unfinished in the runs that lead back to it, and retires in a run of its own on
 * the way out. */
#include "tool/instrument.h"

#include "core/paths.h"
#include "data/data.h"
#include "direct/decode.h"
#include "direct/direct.h"
#include "heap/rust_locks.h"
#include "repeat/amd64_instructions.h"
#include "tool/amd64.h"
#include "tool/amd64_strings.h"
#include "tool/branches.h"
#include "tool/caches.h"
#include "tool/ir.h"
#include "tool/observers.h"
#include "tool/options.h"
#include "tool/probes.h"
#include "tool/transfers.h"

enum {
    MAX_RUN_PROBES = 1024
};

typedef struct {
    IRSB *out;
    RunList *runs;
    const Run *last_run;

    /* The run that is being gathered. */
    Addr run_address;
    Instruction instructions[RUN_MAX_INSTRUCTIONS];
    unsigned instruction_count, probe_count;
    Probe *probes[MAX_RUN_PROBES];
    bool run_is_noted;

    /* The current instruction. */
    Place place;
    bool in_run, retired, repeats, is_atomic;
    Decoded decoded;      /* its `form` is NULL if the direct translator does not know it */
    IRExpr *read_address; /* its last read, which a write to the same place is part of */
    unsigned read_bytes;
    Accessor *accessor; /* of its last access, with --data=yes */

    Int cleared_vector; /* offset of the register that it has just set to zero, or -1 */

    const CodeLine *last_line;
} Builder;

/* By the address with which Valgrind will report the block's end. */
static Table runs_by_translation;

void instrument_init(void)
{
    /* Chasing merges `a && b` and keeps the marks of instructions that do not run. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    /* A fault must find the instruction pointer up to date, as it does under --tool=none. */
    if (VG_(clo_vex_control).iropt_register_updates_default < VexRegUpdUnwindregsAtMemAccess)
        VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdUnwindregsAtMemAccess;
    if (VG_(clo_px_file_backed) == VexRegUpdSpAtMemAccess)
        VG_(clo_px_file_backed) = VexRegUpdUnwindregsAtMemAccess;
}

/* Checking the IR takes a sixth of translation time. The tests ask for it. */
void WRAP(sanityCheckIRSB)(const IRSB *block, const HChar *caller, Bool flat, IRType word)
{
    if (VG_(clo_sanity_level) > 1)
        REAL(sanityCheckIRSB)(block, caller, flat, word);
}

/* VEX optimises each block once more after the tool, which has added nothing that can be folded.
 * These are that second pass; the first calls them from within their own file. */
void WRAP(do_deadcode_BB)(IRSB *block)
{
}

IRSB *WRAP(cprop_BB)(IRSB *block)
{
    return block;
}

/* The current instruction's entry in the current run. It retires later, if at all. */
static Instruction *entry(Builder *builder)
{
    if (!builder->in_run) {
        if (!builder->instruction_count)
            builder->run_address = builder->place.address;
        tl_assert(builder->instruction_count < RUN_MAX_INSTRUCTIONS &&
                  builder->place.length <= VGT_RUN_LENGTH_MASK);
        builder->instructions[builder->instruction_count++] =
            (Instruction){.length_and_flags = builder->place.length | VGT_RUN_UNFINISHED};
        builder->in_run = true;
    }
    return &builder->instructions[builder->instruction_count - 1];
}

static void retire(Builder *builder)
{
    if (!builder->retired && builder->place.length)
        entry(builder)->length_and_flags &= ~VGT_RUN_UNFINISHED;
    builder->retired = true;
}

static void add_probe(Builder *builder, Probe probe, IRExpr *operand)
{
    tl_assert(builder->probe_count < MAX_RUN_PROBES);
    probe.instruction = builder->instruction_count - 1;
    builder->probes[builder->probe_count++] = probes_add(builder->out, probe, operand);
}

/* Counts the run here, if `condition` holds or is NULL. */
static void end_run(Builder *builder, IRExpr *condition)
{
    if (!builder->instruction_count)
        return;
    if (condition)
        add_probe(builder, (Probe){.kind = PROBE_COUNT_IF},
                  ir_value(builder->out, IRExpr_Unop(Iop_1Uto64, condition)));
    else
        add_probe(builder, (Probe){.kind = PROBE_COUNT}, NULL);
    probes_flush(builder->out);
    Run *run = runs_add(builder->runs, builder->place.function, builder->run_address,
                        builder->instructions, builder->instruction_count);
    for (unsigned i = 0; i < builder->probe_count; i++)
        builder->probes[i]->run = run;
    builder->last_run = run;
    builder->instruction_count = builder->probe_count = 0;
    builder->in_run = builder->run_is_noted = false;
}

static void before_possible_fault(Builder *builder)
{
    entry(builder);
    if (builder->run_is_noted)
        return;
    add_probe(builder, (Probe){.kind = PROBE_ENTER}, NULL);
    probes_flush(builder->out);
    builder->run_is_noted = true;
}

static void fetch(Builder *builder, Addr address)
{
    const CodeLine *last = builder->last_line;
    if (last && address / options.i1.line_bytes == last->number)
        return;
    CodeLine *line = first_level_code_line(address);
    add_probe(builder, (Probe){.kind = PROBE_FETCH, .line = line}, NULL);
    builder->last_line = line;
}

static void add_hook(Hook hook, void *block)
{
    IR_CALL(block, NULL, hook.run, mkIRExprVec_1(ir_pointer(hook.data)));
}

/* Where VEX's accesses are not the processor's, the direct translator's tables set them right. */
static void decode_known(Builder *builder, Addr address, unsigned length)
{
    uint8_t bytes[DECODE_READS_BYTES] = {0};
    VG_(memcpy)(bytes, (const void *)address, VG_MIN(length, sizeof bytes));
    if (!length || !decode(bytes, &builder->decoded))
        builder->decoded.form = NULL;
}

static bool borrows_stack(const Builder *builder)
{
    return builder->decoded.form && builder->decoded.form->traits & BORROWS_STACK;
}

static void begin_instruction(Builder *builder, Addr address, unsigned length)
{
    Place previous = builder->place;
    if (previous.function)
        retire(builder);
    Function *function = previous.function && function_holds(previous.function, address)
                             ? previous.function
                             : host_function_at(address);
    if (previous.function && function != previous.function) {
        end_run(builder, NULL);
        transfers_add(builder->out, previous, Ijk_Boring, ir_word(address), NULL);
    }
    if (function != previous.function)
        observers_for_each_hook(function, address, add_hook, builder->out);
    builder->place = (Place){function, address, length};
    builder->in_run = builder->retired = builder->is_atomic = false;
    builder->repeats = length && instruction_repeats(address, length);
    decode_known(builder, address, length);
    builder->read_address = NULL;
    builder->cleared_vector = -1;
    if (length) {
        entry(builder);
        fetch(builder, address);
        fetch(builder, address + length - 1);
    }
}

/* A masked load or store, which a run's count cannot imply. */
static void count_guarded_access(Function *function, Addr instruction_address, Addr address,
                                 UWord bytes, VgtMetric metric)
{
    runs_spend_at(function, instruction_address, metric, 1);
    spending.totals.of[metric]++;
    /* A run of one, since the real one did not exist when this call was made. */
    static union {
        Run run;
        char room[sizeof(Run) + sizeof(Instruction)];
    } lone;
    lone.run.function = function;
    lone.run.address = instruction_address;
    caches_access(address, caches_accessor(lone.run.instructions, (unsigned)bytes));
    caches_settle();
    runs_move_misses(lone.run.instructions, function, instruction_address);
}

static bool is_always(const IRExpr *guard)
{
    return !guard || (guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1);
}

static void add_data_access(Builder *builder, VgtMetric metric, IRExpr *address, unsigned bytes,
                            IRExpr *guard)
{
    VgtAccessKind kind = builder->is_atomic    ? VGT_ACCESS_ATOMIC
                         : metric == VGT_READS ? VGT_ACCESS_READ
                                               : VGT_ACCESS_WRITE;
    if (!options.data)
        return;
    builder->accessor = data_accessor((Accessor){.function = builder->place.function,
                                                 .address = builder->place.address,
                                                 .kind = kind,
                                                 .bytes = bytes});
    IR_CALL(builder->out, guard, data_note_access,
            mkIRExprVec_2(address, ir_pointer(builder->accessor)));
}

/* As in Cachegrind, reading and then writing the same bytes is one access, a read. */
static void add_access(Builder *builder, VgtMetric metric, IRExpr *address, unsigned bytes,
                       IRExpr *guard)
{
    uint64_t shortest_line = VG_MIN(options.d1.line_bytes, options.ll.line_bytes);
    bytes = (unsigned)VG_MIN(bytes, VG_MIN(shortest_line, 64));
    if (!is_always(guard)) {
        probes_flush(builder->out);
        IR_CALL(builder->out, guard, count_guarded_access,
                mkIRExprVec_5(ir_pointer(builder->place.function), ir_word(builder->place.address),
                              address, ir_word(bytes), ir_word(metric)));
        add_data_access(builder, metric, address, bytes, guard);
        return;
    }
    if (metric == VGT_WRITES && builder->read_address && bytes == builder->read_bytes &&
        eqIRAtom(address, builder->read_address)) {
        if (options.data)
            builder->accessor->kind = builder->is_atomic ? VGT_ACCESS_ATOMIC : VGT_ACCESS_UPDATE;
        return;
    }
    Instruction *instruction = entry(builder);
    instruction->reads += metric == VGT_READS;
    instruction->writes += metric == VGT_WRITES;
    builder->read_address = metric == VGT_READS ? address : NULL;
    builder->read_bytes = bytes;
    add_probe(builder, (Probe){.kind = PROBE_ACCESS, .bytes = bytes}, address);
    add_data_access(builder, metric, address, bytes, NULL);
}

typedef struct {
    IRExpr *address, *guard;
    unsigned bytes;
    VgtMetric metric;
} Access;

static unsigned bytes_of(const Builder *builder, const IRExpr *value)
{
    return (unsigned)sizeofIRType(typeOfIRExpr(builder->out->tyenv, value));
}

/* `address` is NULL if the statement touches no memory. */
static Access access_of(const Builder *builder, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag != Iex_Load)
            break;
        return (Access){value->Iex.Load.addr, NULL, bytes_of(builder, value), VGT_READS};
    }
    case Ist_Store:
        return (Access){statement->Ist.Store.addr, NULL,
                        bytes_of(builder, statement->Ist.Store.data), VGT_WRITES};
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened, loaded;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        return (Access){load->addr, load->guard, (unsigned)sizeofIRType(loaded), VGT_READS};
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        return (Access){store->addr, store->guard, bytes_of(builder, store->data), VGT_WRITES};
    }
    case Ist_CAS: {
        /* VEX loads first for most atomic operations, and the exchange is then the write. */
        const IRCAS *exchange = statement->Ist.CAS.details;
        return (Access){exchange->addr, NULL,
                        bytes_of(builder, exchange->dataLo) * (exchange->dataHi ? 2 : 1),
                        builder->read_address ? VGT_WRITES : VGT_READS};
    }
    case Ist_Dirty: {
        const IRDirty *call = statement->Ist.Dirty.details;
        if (call->mFx == Ifx_None)
            break;
        return (Access){call->mAddr, call->guard, (unsigned)call->mSize,
                        call->mFx == Ifx_Write ? VGT_WRITES : VGT_READS};
    }
    default:
        break;
    }
    return (Access){0};
}

/* VEX loads some vectors lane by lane. The first stands for all, and the result is false for the
 * rest. */
static bool widen_first_lane(const Builder *builder, Access *access)
{
    const Decoded *decoded = &builder->decoded;
    if (!decoded->form || !(decoded->form->reg & VECTOR))
        return true;
    access->bytes = decoded->access_bytes;
    return !builder->read_address;
}

static bool divides(const IRStmt *statement)
{
    if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.data->tag != Iex_Binop)
        return false;
    IROp operation = statement->Ist.WrTmp.data->Iex.Binop.op;
    return operation == Iop_DivModU64to32 || operation == Iop_DivModS64to32 ||
           operation == Iop_DivModU128to64 || operation == Iop_DivModS128to64;
}

/* VEX does not expect a division to fault: it leaves the instruction pointer stale, and may move
 * the division to where its result is used. */
static void add_division(Builder *builder, IRStmt *statement)
{
    IRSB *out = builder->out;
    before_possible_fault(builder);
    addStmtToIRSB(out, IRStmt_Put(REGISTER_IP, ir_word(builder->place.address)));
    addStmtToIRSB(out, statement);
    IRExpr *result = IRExpr_RdTmp(statement->Ist.WrTmp.tmp);
    if (typeOfIRExpr(out->tyenv, result) == Ity_I128)
        result = ir_value(out, IRExpr_Unop(Iop_128to64, result));
    add_probe(builder, (Probe){.kind = PROBE_EVALUATE}, result);
}

static bool raises_signal(IRJumpKind kind)
{
    return kind == Ijk_SigSEGV || kind == Ijk_SigBUS || kind == Ijk_SigILL || kind == Ijk_SigFPE ||
           kind == Ijk_SigFPE_IntDiv || kind == Ijk_SigFPE_IntOvf || kind == Ijk_NoDecode;
}

static bool stays_at_instruction(const Builder *builder, IRJumpKind kind, const IRExpr *target)
{
    return (builder->repeats || builder->is_atomic || raises_signal(kind)) &&
           target->tag == Iex_Const && target->Iex.Const.con->Ico.U64 == builder->place.address;
}

static void before_side_exit(Builder *builder, const IRStmt *statement)
{
    IRExpr *target = IRExpr_Const(statement->Ist.Exit.dst), *guard = statement->Ist.Exit.guard;
    IRJumpKind kind = statement->Ist.Exit.jk;
    /* An alignment check. It is never taken in most programs, so it is treated as a fault. */
    if (kind == Ijk_SigSEGV) {
        before_possible_fault(builder);
        return;
    }
    branches_add(builder->out, builder->place, kind, target, guard);
    if (stays_at_instruction(builder, kind, target)) {
        end_run(builder, NULL);
        return;
    }
    if (builder->repeats) {
        end_run(builder, NULL);
        retire(builder);
        end_run(builder, guard);
        builder->retired = false;
    } else {
        retire(builder);
        end_run(builder, NULL);
    }
    transfers_add(builder->out, builder->place, kind, target, guard);
}

/* VEX loads a scalar into a vector register by clearing the register and then writing its lowest
 * lane. The processor cannot forward two stores to the one load that follows, and stalls. This
 * makes the second store cover the whole register. */
static IRStmt *widen_scalar_write(Builder *builder, IRStmt *put)
{
    IRExpr *value = put->Ist.Put.data;
    IRType type = typeOfIRExpr(builder->out->tyenv, value);
    Int cleared = builder->cleared_vector;
    bool clears = type == Ity_V128 && value->tag == Iex_Const && !value->Iex.Const.con->Ico.V128;
    builder->cleared_vector = clears ? put->Ist.Put.offset : -1;
    if (put->Ist.Put.offset != cleared || (type != Ity_I64 && type != Ity_I32))
        return put;
    IROp widen = type == Ity_I64 ? Iop_64UtoV128 : Iop_32UtoV128;
    return IRStmt_Put(cleared, ir_value(builder->out, IRExpr_Unop(widen, value)));
}

static void add_statement(Builder *builder, IRStmt *statement)
{
    if (statement->tag == Ist_NoOp || statement->tag == Ist_AbiHint)
        return;
    transfers_watch_stack_pointer(builder->out, statement, borrows_stack(builder));
    if (divides(statement)) {
        add_division(builder, statement);
        return;
    }
    if (statement->tag == Ist_Put)
        statement = widen_scalar_write(builder, statement);
    if (statement->tag == Ist_IMark)
        begin_instruction(builder, statement->Ist.IMark.addr, statement->Ist.IMark.len);
    if (statement->tag == Ist_Exit)
        before_side_exit(builder, statement);
    if (statement->tag == Ist_Dirty)
        instructions_pin(statement->Ist.Dirty.details);
    builder->is_atomic |= statement->tag == Ist_CAS;

    Access access = access_of(builder, statement);
    if (access.address)
        before_possible_fault(builder);
    addStmtToIRSB(builder->out, statement);
    if (!access.address || borrows_stack(builder) || !widen_first_lane(builder, &access))
        return;
    if (builder->repeats && !entry(builder)->reads && !entry(builder)->writes)
        entry(builder)->length_and_flags |= VGT_RUN_ITERATES;
    add_access(builder, access.metric, access.address, access.bytes, access.guard);
    if (statement->tag == Ist_CAS)
        rust_locks_watch(builder->out, builder->place.function, builder->place.address,
                         statement->Ist.CAS.details);
}

static void end_block(Builder *builder, const IRSB *in)
{
    bool stays = stays_at_instruction(builder, in->jumpkind, in->next);
    if (!stays)
        retire(builder);
    end_run(builder, NULL);
    if (stays && builder->repeats &&
        builder->last_run->instructions->length_and_flags & VGT_RUN_ITERATES)
        strings_add_shortcut(builder->out, builder->last_run);
    if (raises_signal(in->jumpkind)) {
        probes_add(builder->out, (Probe){.kind = PROBE_ENTER}, NULL);
        probes_flush(builder->out);
    }
    branches_add(builder->out, builder->place, in->jumpkind, in->next, NULL);
    /* A syscall belongs to the function that made it, even as its last instruction. */
    if (!stays && in->jumpkind != Ijk_Sys_syscall)
        transfers_add(builder->out, builder->place, in->jumpkind, in->next, NULL);
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *architecture, IRType guest_word,
                 IRType host_word)
{
    static Builder builder;
    builder.out = deepCopyIRSBExceptStmts(in);
    builder.runs = table_find(&runs_by_translation, closure->nraddr);
    if (!builder.runs)
        table_add(&runs_by_translation, closure->nraddr, builder.runs = runs_new_list());
    builder.place = (Place){0};
    builder.last_line = NULL;
    transfers_begin_block(in);

    /* What precedes the first instruction is Valgrind's check for modified code. */
    Int i = 0;
    for (; i < in->stmts_used && in->stmts[i]->tag != Ist_IMark; i++)
        addStmtToIRSB(builder.out, in->stmts[i]);
    for (; i < in->stmts_used; i++)
        add_statement(&builder, in->stmts[i]);
    if (builder.place.function)
        end_block(&builder, in);
    return builder.out;
}

void instrument_discard(Addr translation, VexGuestExtents extents)
{
    RunList *runs = table_find(&runs_by_translation, translation);
    if (runs)
        runs_discard(runs);
}

void instrument_count_until_fault(ThreadId tid)
{
    caches_settle();
    Run *run = direct_faulting_run();
    if (!run && probed_run_slot)
        run = runs_in_slot(probed_run_slot);
    probed_run_slot = 0;
    if (!run)
        return;
    VgtCosts costs = runs_count_until(run, VG_(get_IP)(tid));
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        spending.totals.of[metric] += costs.of[metric];
}

/* The core raises SIGSEGV this way for a failed alignment check. */
void WRAP(vgPlain_synth_fault)(ThreadId tid)
{
    instrument_count_until_fault(tid);
    REAL(vgPlain_synth_fault)(tid);
}
