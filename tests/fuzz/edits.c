#include <string.h>

#include "export/fields.h"
#include "trace/costs.h"
#include "trial.h"

enum {
    LONG_NAME_BYTES = 3000
};

typedef struct {
    GArray *records;
    guint index;
} Place;

static VgtRecord *record_at(Place place)
{
    return &g_array_index(place.records, VgtRecord, place.index);
}

static GArray *records_of(const GPtrArray *run, guint script)
{
    return ((Script *)run->pdata[script % run->len])->records;
}

static GArray *places_of_kind(const GPtrArray *run, VgtRecordKind kind)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
    for (guint script = 0; script < run->len; script++)
        for (Place place = {records_of(run, script), 0}; place.index < place.records->len;
             place.index++)
            if (record_at(place)->kind == kind)
                g_array_append_val(places, place);
    return places;
}

static Place nth_place(const GArray *places, guint n)
{
    return g_array_index(places, Place, n % places->len);
}

static VgtBytes keep(GStringChunk *kept, const void *bytes, size_t size)
{
    return (VgtBytes){(const uint8_t *)g_string_chunk_insert_len(kept, bytes, (gssize)size), size};
}

static VgtBytes odd_bytes(VgtBytes old, uint64_t value, guint variant, GStringChunk *kept)
{
    static const char junk[] =
        "_ZN1a<\0>>;\n\033\xff\xe2\x80 operator<<\xe6\xbc\xa2\\\"&_Z1fIiEvv.cold@%s]]></script>";
    static const char *const known[] = {"",
                                        "main",
                                        "malloc",
                                        "free",
                                        "work",
                                        "take",
                                        "libc.so.6",
                                        "ld-linux-x86-64.so.2",
                                        "/",
                                        "(",
                                        "a::",
                                        "_start",
                                        "exit",
                                        "_Znwm",
                                        "_RNvC1a1b",
                                        "pthread_mutex_lock",
                                        "a.c/",
                                        "a.part",
                                        "../a.c",
                                        "[x]",
                                        "a<b>c",
                                        "_ZThn8_",
                                        "_GLOBAL__sub_I_"};
    const char *name = known[value % G_N_ELEMENTS(known)];
    size_t start = value % sizeof junk;
    switch (variant % 6) {
    case 0:
        return keep(kept, junk + start, sizeof junk - start);
    case 1:
        return keep(kept, junk, start);
    case 2:
        return (VgtBytes){old.data, value % (old.size + 1)};
    case 3: {
        g_autofree char *long_name = g_strnfill(LONG_NAME_BYTES, "a<(/\xff"[value % 5]);
        return keep(kept, long_name, LONG_NAME_BYTES);
    }
    default:
        return keep(kept, name, strlen(name));
    }
}

static VgtBytes with_byte_added(VgtBytes old, guint at, uint8_t more, GStringChunk *kept)
{
    if (!old.size)
        return old;
    VgtBytes copy = keep(kept, old.data, old.size);
    ((uint8_t *)copy.data)[at % old.size] += more;
    return copy;
}

static const Field *edited_field(const Edit *edit, VgtRecordKind kind)
{
    const Field *fields = record_fields(kind);
    guint count = 1;
    while (fields[count].name)
        count++;
    return &fields[edit->field % count];
}

/* `action` is EDIT_SET, EDIT_ADD or EDIT_BORROW. */
static void edit_field(VgtRecord *record, const Edit *edit, EditAction action,
                       const VgtRecord *other, GStringChunk *kept)
{
    const Field *field = edited_field(edit, record->kind);
    void *target = (void *)field_value(record, field);
    const void *source = field_value(other, field);
    if (field->type == FIELD_BYTES) {
        VgtBytes *bytes = target;
        *bytes = action == EDIT_BORROW ? *(const VgtBytes *)source
                 : action == EDIT_ADD  ? with_byte_added(*bytes, edit->other, edit->value, kept)
                                       : odd_bytes(*bytes, edit->value, edit->other, kept);
        return;
    }
    guint word = field->type == FIELD_COSTS ? edit->metric % VGT_STORED_METRIC_COUNT : 0;
    uint64_t *number = (uint64_t *)target + word;
    *number = action == EDIT_BORROW ? ((const uint64_t *)source)[word]
              : action == EDIT_ADD  ? *number + edit->value
                                    : edit->value;
}

static void remove_from(Place place, bool whole_section)
{
    VgtRecordKind kind = record_at(place)->kind;
    Place kept = place;
    for (; place.index < place.records->len; place.index++) {
        const VgtRecord *record = record_at(place);
        if (whole_section ? vgt_record_section(record->kind) != vgt_record_section(kind)
                          : record->kind != kind) {
            *record_at(kept) = *record;
            kept.index++;
        }
    }
    g_array_set_size(place.records, kept.index);
}

static void insert_anywhere(const GPtrArray *run, const Edit *edit, VgtRecord record)
{
    GArray *records = records_of(run, edit->value);
    g_array_insert_val(records, records->len - edit->other % (records->len + 1), record);
}

/* A changed cost breaks the sums, and so never reaches a view. This one keeps them. */
static void inflate(const GPtrArray *run, const Edit *edit)
{
    static const VgtRecordKind kinds[] = {VGT_RECORD_PATH_COST, VGT_RECORD_INSTRUCTION_COST,
                                          VGT_RECORD_SYSCALL, VGT_RECORD_CHECKPOINT};
    VgtCosts more = {0};
    more.of[edit->metric % VGT_STORED_METRIC_COUNT] = edit->value;
    g_autoptr(GPtrArray) one_stream = g_ptr_array_new();
    g_ptr_array_add(one_stream, run->pdata[edit->other % 4 ? 0 : edit->field % run->len]);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GArray) places = places_of_kind(one_stream, kinds[i]);
        guint chosen = kinds[i] == VGT_RECORD_CHECKPOINT ? places->len - 1 : edit->record;
        for (const Field *field = record_fields(kinds[i]); places->len && field->name; field++)
            if (field->type == FIELD_COSTS)
                costs_add((VgtCosts *)field_value(record_at(nth_place(places, chosen)), field),
                          &more);
    }
}

static void edit_records(const GPtrArray *run, const Edit *edit, const GArray *places,
                         GStringChunk *kept)
{
    Place place = nth_place(places, edit->record), other_place = nth_place(places, edit->other);
    VgtRecord record = *record_at(place), other = *record_at(other_place);
    EditAction action = edit->action % EDIT_ACTION_COUNT;
    switch (action) {
    case EDIT_SET:
    case EDIT_ADD:
    case EDIT_BORROW:
        edit_field(record_at(place), edit, action, &other, kept);
        break;
    case EDIT_SET_ALL:
    case EDIT_ADD_TO_ALL:
    case EDIT_BORROW_FOR_ALL:
        for (guint i = 0; i < places->len; i++)
            edit_field(record_at(nth_place(places, i)), edit, action - 1, &other, kept);
        break;
    case EDIT_REMOVE:
        g_array_remove_index(place.records, place.index);
        break;
    case EDIT_REMOVE_KIND:
    case EDIT_REMOVE_SECTION:
        remove_from(place, action == EDIT_REMOVE_SECTION);
        break;
    case EDIT_COPY:
        g_array_insert_val(other_place.records, other_place.index, record);
        break;
    case EDIT_COPY_ANYWHERE:
        insert_anywhere(run, edit, record);
        break;
    case EDIT_SWAP:
        *record_at(place) = other;
        *record_at(other_place) = record;
        break;
    case EDIT_INFLATE:
        inflate(run, edit);
        break;
    default:
        break;
    }
}

/* An edit to a kind that the trace lacks brings in an empty record, for later edits to fill. */
static void apply_edit(const GPtrArray *run, const Edit *edit, GStringChunk *kept)
{
    VgtRecordKind kind = edit->kind % VGT_RECORD_KIND_COUNT;
    g_autoptr(GArray) places = places_of_kind(run, kind);
    if (places->len) {
        edit_records(run, edit, places, kept);
    } else if (edit->action % EDIT_ACTION_COUNT != EDIT_SPOIL_CHUNK) {
        VgtRecord empty;
        memset(&empty, 0, sizeof empty);
        empty.kind = kind;
        for (const Field *field = record_fields(kind); field->name; field++)
            if (field->type == FIELD_BYTES)
                *(VgtBytes *)field_value(&empty, field) = BYTES("");
        insert_anywhere(run, edit, empty);
    }
}

/* Changes a byte of one chunk's header or payload, compressed or not, and mends its checksum. */
static GBytes *spoil_chunk(GBytes *trace, const Edit *edit)
{
    size_t size, at = sizeof(VgtFileHeader);
    uint8_t *data = g_bytes_unref_to_data(trace, &size);
    VgtChunkHeader header;
    for (guint left = edit->record % 32; size - at >= sizeof header; left--) {
        memcpy(&header, data + at, sizeof header);
        size_t length = MIN(sizeof header + header.stored_bytes, size - at);
        if (left > 0 && at + length < size) {
            at += length;
            continue;
        }
        data[at + edit->other % (edit->field % 4 ? length : sizeof header)] = edit->value;
        memcpy(&header, data + at, sizeof header);
        if (header.stored_bytes <= size - at - sizeof header)
            header.checksum = vgt_chunk_checksum(&header, data + at + sizeof header);
        memcpy(data + at, &header, sizeof header);
        break;
    }
    return g_bytes_new_take(data, size);
}

static GBytes *encode(const GPtrArray *run, const Trial *trial)
{
    TraceForm form = trial->form % FORM_COUNT;
    if (form == FORM_CLAIMS_SEALED)
        return run_encode_as_sealed(run);
    g_autoptr(GBytes) streams = run_encode(run, 1 + trial->records_per_chunk);
    return form == FORM_SEALED ? seal_bytes(streams, NULL) : g_steal_pointer(&streams);
}

GBytes *edited_trace(const Original *original, const Trial *trial)
{
    g_autoptr(GStringChunk) kept = g_string_chunk_new(1 << 10);
    const Edit *end = trial->edits + trial->edit_count;
    for (const Edit *edit = trial->edits; edit < end; edit++)
        apply_edit(original->run, edit, kept);
    GBytes *trace = encode(original->run, trial);
    for (const Edit *edit = trial->edits; trace && edit < end; edit++)
        if (edit->action % EDIT_ACTION_COUNT == EDIT_SPOIL_CHUNK)
            trace = spoil_chunk(trace, edit);
    return trace;
}
