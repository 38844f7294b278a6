/* The state at a high is not copied when the high is reached. Highs are numbered instead, and an
 * account saves its balance when it first changes after one. So an event takes constant time, and
 * a snapshot as long as there are accounts that changed. */
#include "heap/ledger.h"

enum {
    SHORTEST_STRETCH = 1000,
    STRETCHES_PER_AGE = 100,
    /* A high this far above all that were written goes out at the next tick. */
    RISES_PER_PEAK = 16,
    /* Snapshots wait while more balances have been written than these allow. */
    FREE_BALANCES = 200000,
    BALANCES_PER_ACCOUNT = 4,
    EVENTS_PER_BALANCE = 16
};

typedef struct {
    Balance live;
    Account *changed, *inherited;
    VgtPhase phase;
    uint64_t last_time, due_time;
    bool has_high; /* in this stretch */
    uint64_t high_bytes, high_time, high_number;
    uint64_t events, balances_written, peak_written;
} Ledger;

static Ledger ledgers[VGT_LEDGER_COUNT];
static Pool accounts;
static Table accounts_by_path;
static uint32_t last_id_of_parent;
static uint64_t turnover_time;

static Account *account_at(uint32_t id)
{
    return pool_at(&accounts, id, sizeof(Account));
}

static Account *add_account(Path *path, VgtMemoryKind kind)
{
    Account *account = pool_add(&accounts, sizeof *account);
    account->id = accounts.last_id;
    account->kind = (uint8_t)kind;
    account->path = path;
    return account;
}

Account *ledger_account(Path *path, VgtMemoryKind kind)
{
    uint64_t key = pair_key(kind, path->id);
    Account *account = table_find(&accounts_by_path, key);
    if (UNLIKELY(!account))
        table_add(&accounts_by_path, key, account = add_account(path, kind));
    return account;
}

Account *ledger_account_by_id(uint32_t id)
{
    Account *account = account_at(id);
    return LIKELY(id > last_id_of_parent) ? account
                                          : ledgers[vgt_ledger_of(account->kind)].inherited;
}

static uint32_t define(Account *account)
{
    if (!account->defined)
        writer_put(&(VgtRecord){.kind = VGT_RECORD_ACCOUNT,
                                .account = {account->id, account->kind,
                                            account->path ? paths_define(account->path) : 0}});
    account->defined = true;
    return account->id;
}

static void write_turnovers(void)
{
    turnover_time = instructions_now();
    for (uint32_t id = last_id_of_parent + 1; id <= accounts.last_id; id++) {
        Account *account = account_at(id);
        if (!account->has_new_turnover)
            continue;
        account->has_new_turnover = false;
        uint32_t defined = define(account);
        writer_put(
            &(VgtRecord){.kind = VGT_RECORD_TURNOVER,
                         .turnover = {.account = defined,
                                      .allocs = account->allocs,
                                      .bytes = account->bytes,
                                      .largest_bytes = account->largest_bytes,
                                      .short_lived = account->short_lived,
                                      .short_lived_bytes = account->short_lived_bytes,
                                      .short_lived_lifetimes = account->short_lived_lifetimes,
                                      .resizes = account->resizes,
                                      .moves = account->moves,
                                      .moved_bytes = account->moved_bytes,
                                      .longest_chain = account->longest_chain}});
    }
}

static bool are_equal(Balance left, Balance right)
{
    return left.bytes == right.bytes && left.blocks == right.blocks;
}

static void mark_high(Ledger *ledger)
{
    ledger->has_high = true;
    ledger->high_bytes = ledger->live.bytes;
    ledger->high_time = ledger->last_time;
    ledger->high_number++;
}

/* Accounts that have changed since the high stay on the list. */
static void write_high(Ledger *ledger)
{
    VgtRecord record;
    record.kind = VGT_RECORD_BALANCE;
    for (Account **link = &ledger->changed, *account; (account = *link);) {
        Balance then =
            account->high_number == ledger->high_number ? account->at_high : account->live;
        if (!are_equal(then, account->written)) {
            record.balance.account = define(account);
            record.balance.bytes = then.bytes;
            record.balance.blocks = then.blocks;
            writer_put(&record);
            account->written = then;
            ledger->balances_written++;
        }
        account->changed = !are_equal(then, account->live);
        if (account->changed)
            link = &account->next_changed;
        else
            *link = account->next_changed;
    }
    writer_put(
        &(VgtRecord){.kind = VGT_RECORD_SNAPSHOT,
                     .snapshot = {(uint64_t)(ledger - ledgers), ledger->high_time, ledger->phase}});
    if (ledger->high_bytes > ledger->peak_written)
        ledger->peak_written = ledger->high_bytes;
    ledger->has_high = false;
}

static uint64_t stretch(void)
{
    return SHORTEST_STRETCH + instructions_now() / STRETCHES_PER_AGE;
}

static void end_stretch(Ledger *ledger, bool with_last_state)
{
    if (ledger->has_high)
        write_high(ledger);
    if (with_last_state && ledger->changed) {
        mark_high(ledger);
        write_high(ledger);
    }
}

static OUT_OF_LINE void write_what_is_due(Ledger *ledger)
{
    uint64_t now = instructions_now();
    ledger->due_time = now + stretch();
    if (ledger->balances_written <= FREE_BALANCES +
                                        (uint64_t)BALANCES_PER_ACCOUNT * accounts.last_id +
                                        ledger->events / EVENTS_PER_BALANCE)
        end_stretch(ledger, now - ledger->last_time >= stretch() / 2);
    if (now >= 2 * turnover_time)
        write_turnovers();
}

void ledger_begin(VgtLedger which, VgtPhase phase)
{
    Ledger *ledger = &ledgers[which];
    if (UNLIKELY(phase != ledger->phase)) {
        end_stretch(ledger, true);
        ledger->phase = phase;
    }
    if (UNLIKELY(instructions_now() >= ledger->due_time))
        write_what_is_due(ledger);
}

void ledger_change(Account *account, int64_t bytes, int64_t blocks)
{
    Ledger *ledger = &ledgers[vgt_ledger_of(account->kind)];
    if (account->high_number != ledger->high_number) {
        account->high_number = ledger->high_number;
        account->at_high = account->live;
    }
    if (UNLIKELY(!account->changed)) {
        account->changed = true;
        account->next_changed = ledger->changed;
        ledger->changed = account;
    }
    account->has_new_turnover = true;
    account->live.bytes += (uint64_t)bytes;
    account->live.blocks += (uint64_t)blocks;
    ledger->live.bytes += (uint64_t)bytes;
    ledger->live.blocks += (uint64_t)blocks;
}

void ledger_end(VgtLedger which)
{
    Ledger *ledger = &ledgers[which];
    ledger->events++;
    ledger->last_time = instructions_now();
    if (ledger->live.bytes > ledger->high_bytes || !ledger->has_high)
        mark_high(ledger);
}

void ledger_tick(void)
{
    for (Ledger *ledger = ledgers; ledger < ledgers + VGT_LEDGER_COUNT; ledger++)
        if (instructions_now() >= ledger->due_time)
            write_what_is_due(ledger);
        else if (ledger->high_bytes > ledger->peak_written + ledger->peak_written / RISES_PER_PEAK)
            write_high(ledger);
}

void ledger_finish(void)
{
    for (Ledger *ledger = ledgers; ledger < ledgers + VGT_LEDGER_COUNT; ledger++)
        end_stretch(ledger, true);
    write_turnovers();
}

/* The parent's paths stay out of the child's stream: most children soon call exec. */
void ledger_inherit(VgtPhase phase)
{
    table_clear(&accounts_by_path, NULL);
    last_id_of_parent = accounts.last_id;
    turnover_time = 0;
    for (VgtLedger which = 0; which < VGT_LEDGER_COUNT; which++) {
        Balance live = ledgers[which].live;
        Account *inherited = add_account(NULL, which == VGT_LEDGER_HEAP ? VGT_MEMORY_ALLOCATED
                                                                        : VGT_MEMORY_ANONYMOUS);
        ledgers[which] = (Ledger){.inherited = inherited, .phase = phase};
        ledger_change(inherited, (int64_t)live.bytes, (int64_t)live.blocks);
        end_stretch(&ledgers[which], true);
    }
}
