#include "mutate.h"

#include <string.h>

#include "trace/costs.h"

enum {
    MAX_MUTATIONS = 4,
    LONG_NAME_BYTES = 3000
};

GRand *dice;
GStringChunk *kept_bytes;

guint roll(guint sides)
{
    return g_rand_int_range(dice, 0, (gint32)sides);
}

static void mutate_number(uint64_t *number)
{
    uint64_t power = UINT64_C(1) << roll(64);
    const uint64_t values[] = {0,           0,         *number + 1,       *number - 1,
                               *number * 2, roll(4),   roll(16),          roll(500),
                               VGT_MAX_ID,  power,     power - 1,         -power,
                               UINT32_MAX,  INT64_MAX, UINT64_C(1) << 55, UINT64_C(1) << 63,
                               UINT64_MAX};
    *number = values[roll(G_N_ELEMENTS(values))];
}

static void change_one_byte(VgtBytes *bytes)
{
    char *copy =
        g_string_chunk_insert_len(kept_bytes, (const char *)bytes->data, (gssize)bytes->size);
    copy[roll(bytes->size)] = (char)roll(roll(2) ? 256 : 8);
    bytes->data = (const uint8_t *)copy;
}

static void mutate_bytes(VgtBytes *bytes)
{
    static const char junk[] =
        "_ZN1a<\0>>;\n\033\xff\xe2\x80 operator<<\xe6\xbc\xa2\\\"&_Z1fIiEvv.cold@%s]]></script>";
    static const char *const known[] = {"",  "main", "malloc", "work",  "libc.so.6",
                                        "/", "(",    "a::",    "_Znwm", "_RNvC1a1b"};
    g_autofree char *long_name = g_strnfill(LONG_NAME_BYTES, "a<(/"[roll(4)]);
    guint start = roll(sizeof junk);
    const char *name = known[roll(G_N_ELEMENTS(known))];
    const VgtBytes values[] = {
        {(const uint8_t *)junk + start, roll(sizeof junk - start)},
        {(const uint8_t *)junk, sizeof junk},
        {(const uint8_t *)name, strlen(name)},
        {bytes->data, roll(bytes->size + 1)},
        {(const uint8_t *)g_string_chunk_insert_const(kept_bytes, long_name), LONG_NAME_BYTES}};
    *bytes = values[roll(G_N_ELEMENTS(values))];
}

static const Field *any_field(VgtRecordKind kind)
{
    const Field *fields = record_fields(kind);
    guint count = 1;
    while (fields[count].name)
        count++;
    return &fields[roll(count)];
}

/* A value from `other`, which is of the same kind, is likely to be a valid id. */
static void mutate_field(VgtRecord *record, const Field *field, const VgtRecord *other)
{
    void *value = (void *)field_value(record, field);
    if (field->type == FIELD_BYTES)
        (((VgtBytes *)value)->size && roll(3) == 0 ? change_one_byte : mutate_bytes)(value);
    else if (field->type == FIELD_COSTS)
        mutate_number(
            &((VgtCosts *)value)->of[roll(2) ? VGT_INSTRUCTIONS : roll(VGT_STORED_METRIC_COUNT)]);
    else if (roll(4) == 0)
        memmove(value, field_value(other, field), sizeof(uint64_t));
    else
        mutate_number(value);
}

#define RECORD_AT(records, index) (&g_array_index(records, VgtRecord, index))

/* An index, or -1 if there is no such record. */
static int any_record(const GArray *records, VgtRecordKind kind)
{
    int chosen = -1;
    for (guint index = 0, seen = 0; index < records->len; index++)
        if (RECORD_AT(records, index)->kind == kind && roll(++seen) == 0)
            chosen = (int)index;
    return chosen;
}

static void mutate_all_of_kind(GArray *records, const VgtRecord *model)
{
    const Field *field = any_field(model->kind);
    for (guint index = 0; index < records->len; index++)
        if (RECORD_AT(records, index)->kind == model->kind)
            mutate_field(RECORD_AT(records, index), field, model);
}

static void remove_from(GArray *records, guint index, bool whole_section)
{
    VgtRecordKind kind = RECORD_AT(records, index)->kind;
    guint kept = index;
    for (; index < records->len; index++) {
        const VgtRecord *record = RECORD_AT(records, index);
        if (whole_section ? vgt_record_section(record->kind) != vgt_record_section(kind)
                          : record->kind != kind)
            *RECORD_AT(records, kept++) = *record;
    }
    g_array_set_size(records, kept);
}

static void mutate_kind(GArray *records, VgtRecordKind kind)
{
    int index = any_record(records, kind), other = any_record(records, kind);
    if (index < 0)
        return;
    VgtRecord record = *RECORD_AT(records, index);
    switch (roll(12)) {
    case 0:
        g_array_remove_index(records, index);
        break;
    case 1:
        g_array_insert_val(records, roll(2) ? (guint)other : roll(records->len), record);
        break;
    case 2:
        *RECORD_AT(records, index) = *RECORD_AT(records, other);
        *RECORD_AT(records, other) = record;
        break;
    case 3:
        remove_from(records, index, roll(2));
        break;
    case 4:
    case 5:
        mutate_all_of_kind(records, &record);
        break;
    default:
        mutate_field(RECORD_AT(records, index), any_field(kind), RECORD_AT(records, other));
        break;
    }
}

/* A changed cost breaks the sums, and so never reaches a view. This one keeps them. */
static void inflate_costs(GArray *records)
{
    static const VgtRecordKind kinds[] = {VGT_RECORD_PATH_COST, VGT_RECORD_INSTRUCTION_COST,
                                          VGT_RECORD_SYSCALL};
    VgtCosts more = {0};
    more.of[roll(2) ? VGT_INSTRUCTIONS : roll(VGT_STORED_METRIC_COUNT)] = UINT64_C(1)
                                                                          << roll(MAX_COST_BITS);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        int index = any_record(records, kinds[i]);
        for (const Field *field = record_fields(kinds[i]); index >= 0 && field->name; field++)
            if (field->type == FIELD_COSTS)
                costs_add((VgtCosts *)field_value(RECORD_AT(records, index), field), &more);
    }
    for (guint index = 0; index < records->len; index++)
        if (RECORD_AT(records, index)->kind == VGT_RECORD_CHECKPOINT)
            costs_add(&RECORD_AT(records, index)->checkpoint.totals, &more);
}

/* Changes one byte of a chunk's header or payload, compressed or not, and mends its checksum. */
static GBytes *mutate_chunk(GBytes *trace)
{
    size_t size;
    uint8_t *data = g_bytes_unref_to_data(trace, &size);
    size_t target = roll(size);
    VgtChunkHeader header;
    for (size_t at = sizeof(VgtFileHeader); at <= target;) {
        memcpy(&header, data + at, sizeof header);
        size_t end = at + sizeof header + header.stored_bytes;
        if (target < end) {
            data[target] = roll(256);
            memcpy(&header, data + at, sizeof header);
            if (header.stored_bytes <= size - at - sizeof header)
                header.checksum = vgt_chunk_checksum(&header, data + at + sizeof header);
            memcpy(data + at, &header, sizeof header);
        }
        at = end;
    }
    return g_bytes_new_take(data, size);
}

static GBytes *encode(const GPtrArray *run)
{
    return roll(2) ? run_encode_as_sealed(run) : run_encode(run, 1 + roll(200));
}

/* Picks a kind first, so that rare records are hit as often as common ones. */
static Script *pick_target(const GPtrArray *run, VgtRecordKind *kind)
{
    for (;;) {
        Script *script = run->pdata[roll(2) ? 0 : roll(run->len)];
        *kind = roll(VGT_RECORD_KIND_COUNT);
        if (any_record(script->records, *kind) >= 0)
            return script;
    }
}

static void mutate_records(GArray *records, VgtRecordKind kind)
{
    if (roll(8) == 0)
        inflate_costs(records);
    for (guint left = roll(2) ? 1 : 1 + roll(MAX_MUTATIONS); left > 0; left--) {
        mutate_kind(records, kind);
        VgtRecordKind neighbour = kind + roll(7) - 3;
        if (neighbour < VGT_RECORD_KIND_COUNT &&
            vgt_record_section(neighbour) == vgt_record_section(kind))
            kind = neighbour;
    }
}

Damage damage_run(const GPtrArray *run)
{
    VgtRecordKind kind;
    Script *script = pick_target(run, &kind);
    Damage damage = {NULL, vgt_record_section(kind), script, g_array_copy(script->records)};
    if (roll(20)) {
        if (roll(40))
            mutate_records(script->records, kind);
        else
            g_array_set_size(script->records, 0);
        damage.trace = encode(run);
    } else {
        g_autoptr(GBytes) trace = encode(run);
        GBytes *compressed = roll(2) ? seal_bytes(trace, NULL) : NULL;
        damage.trace = mutate_chunk(compressed ?: g_bytes_ref(trace));
    }
    return damage;
}

Damage damage_field(const GPtrArray *run, VgtRecordKind kind, const Field *field, uint64_t value)
{
    for (guint i = 0; i < run->len; i++) {
        Script *script = run->pdata[i];
        if (any_record(script->records, kind) < 0)
            continue;
        GArray *before = g_array_copy(script->records);
        for (guint index = 0; index < before->len; index++)
            if (RECORD_AT(before, index)->kind == kind)
                *(uint64_t *)field_value(RECORD_AT(script->records, index), field) = value;
        return (Damage){run_encode_as_sealed(run), vgt_record_section(kind), script, before};
    }
    return (Damage){0};
}

void damage_finish(Damage *damage, bool stays)
{
    g_array_unref(stays ? damage->records_before : damage->script->records);
    if (!stays)
        damage->script->records = damage->records_before;
    g_bytes_unref(damage->trace);
}
