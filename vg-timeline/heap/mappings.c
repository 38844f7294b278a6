#include "heap/mappings.h"

#include <linux/mman.h>

#include "heap/calls.h"
#include "heap/ranges.h"
#include "heap/visibility.h"

typedef struct {
    Range range;
    uint32_t account;
} Mapping;

static OSet *mappings;
static Addr program_break;

static void add(Range range, Account *account)
{
    if (range.start >= range.end)
        return;
    Mapping *mapping = ranges_add(&mappings, range, sizeof *mapping);
    mapping->account = account->id;
    ledger_change(account, (int64_t)(range.end - range.start), 1);
}

static void unmap(Range range)
{
    for (Mapping *found; range.start < range.end && (found = ranges_find(mappings, range));) {
        Range old = found->range;
        Account *account = ledger_account_by_id(found->account);
        ranges_remove(&mappings, found);
        ledger_change(account, -(int64_t)(old.end - old.start), -1);
        add((Range){old.start, range.start}, account);
        add((Range){range.end, old.end}, account);
    }
}

static void map(Range range, VgtMemoryKind kind)
{
    Account *account = ledger_account(spending.current, kind);
    account->allocs++;
    account->bytes += range.end - range.start;
    unmap(range);
    add(range, account);
}

static Range pages_of(Addr address, SizeT bytes)
{
    return (Range){address, address + VG_PGROUNDUP(bytes)};
}

static VgtMemoryKind writable_kind(bool as_allocators_do)
{
    if (calls_serve_allocator())
        return VGT_MEMORY_FOR_ALLOCATOR;
    if (threads_phase() != VGT_PHASE_LOADER)
        visibility_memory_mapped(as_allocators_do);
    return VGT_MEMORY_ANONYMOUS;
}

static VgtMemoryKind kind_of_mmap(UWord protection, UWord flags)
{
    if (!(flags & MAP_ANONYMOUS))
        return VGT_MEMORY_FILE;
    if (flags & (MAP_STACK | MAP_GROWSDOWN))
        return VGT_MEMORY_STACK;
    if (protection == (PROT_READ | PROT_WRITE))
        return writable_kind(flags & (MAP_NORESERVE | MAP_FIXED));
    return calls_serve_allocator() ? VGT_MEMORY_FOR_ALLOCATOR : VGT_MEMORY_ANONYMOUS;
}

static void remap(Range from, Range to)
{
    const Mapping *old = ranges_find(mappings, (Range){from.start, from.start + 1});
    VgtMemoryKind kind = old ? ledger_account_by_id(old->account)->kind : VGT_MEMORY_ANONYMOUS;
    unmap(from);
    map(to, kind);
}

/* The first call only asks where the break is. */
static void move_break(Addr now)
{
    if (program_break && now > program_break)
        map((Range){program_break, now}, writable_kind(true));
    else
        unmap((Range){now, program_break});
    program_break = now;
}

void mappings_after_syscall(UWord number, const UWord *arguments, long result)
{
    if (result < 0 || (number != __NR_mmap && number != __NR_munmap && number != __NR_mremap &&
                       number != __NR_brk))
        return;
    ledger_begin(VGT_LEDGER_MAPPED, threads_phase());
    if (number == __NR_mmap)
        map(pages_of((Addr)result, arguments[1]), kind_of_mmap(arguments[2], arguments[3]));
    else if (number == __NR_munmap)
        unmap(pages_of(arguments[0], arguments[1]));
    else if (number == __NR_mremap)
        remap(pages_of(arguments[0], arguments[1]), pages_of((Addr)result, arguments[2]));
    else
        move_break(VG_PGROUNDUP(result));
    ledger_end(VGT_LEDGER_MAPPED);
}
