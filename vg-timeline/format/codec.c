#include "format/codec.h"

#include "format/numbers.h"

VgtSection vgt_record_section(VgtRecordKind kind)
{
    static const uint8_t sections[] = {
#define X(identifier, member, section) VGT_SECTION_##section,
        VGT_RECORD_KINDS(X)
#undef X
    };
    return sections[kind];
}

/* Expands to a switch that applies FIELD to each field of `record`, reached through `fields`. */
#define FOR_KIND(identifier, member, section)                 \
    case VGT_RECORD_##identifier: {                           \
        __typeof__(&record->member) fields = &record->member; \
        (void)fields;                                         \
        VGT_FIELDS_##identifier(FIELD) break;                 \
    }
#define FOR_EACH_FIELD()           \
    switch (record->kind) {        \
        VGT_RECORD_KINDS(FOR_KIND) \
    default:                       \
        break;                     \
    }

size_t vgt_record_bound(const VgtRecord *record)
{
    size_t bytes = 1;
#define BOUND_NUMBER(value) VGT_MAX_NUMBER_BYTES
#define BOUND_SIGNED(value) VGT_MAX_NUMBER_BYTES
#define BOUND_DELTA(value) VGT_MAX_NUMBER_BYTES
#define BOUND_BYTES(value) (VGT_MAX_NUMBER_BYTES + (value).size)
#define BOUND_COSTS(value) ((size_t)VGT_MAX_NUMBER_BYTES * (VGT_STORED_METRIC_COUNT + 1))
#define FIELD(type, name) bytes += BOUND_##type(fields->name);
    FOR_EACH_FIELD()
#undef FIELD
    return bytes;
}

typedef struct {
    uint8_t *at;
    uint64_t *previous;
} Output;

static inline void put_NUMBER(Output *out, const uint64_t *field)
{
    out->at = vgt_put_number(out->at, *field);
}

static inline void put_SIGNED(Output *out, const int64_t *field)
{
    out->at = vgt_put_number(out->at, vgt_zigzag(*field));
}

static inline void put_DELTA(Output *out, const uint64_t *field)
{
    int64_t difference = (int64_t)(*field - *out->previous);
    *out->previous++ = *field;
    put_SIGNED(out, &difference);
}

static inline void put_BYTES(Output *out, const VgtBytes *field)
{
    uint64_t size = field->size;
    put_NUMBER(out, &size);
    if (size)
        __builtin_memcpy(out->at, field->data, size);
    out->at += size;
}

static inline void put_COSTS(Output *out, const VgtCosts *field)
{
    uint64_t present = 0;
#pragma GCC unroll 32
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        present |= (uint64_t)(field->of[metric] != 0) << metric;
    put_NUMBER(out, &present);
    for (; present; present &= present - 1)
        put_NUMBER(out, &field->of[__builtin_ctzll(present)]);
}

__attribute__((flatten)) uint8_t *vgt_record_encode(VgtCodec *codec, const VgtRecord *record,
                                                    uint8_t *out)
{
    *out = (uint8_t)record->kind;
    Output output = {out + 1, codec->previous[record->kind]};
#define FIELD(type, name) put_##type(&output, &fields->name);
    FOR_EACH_FIELD()
#undef FIELD
    return output.at;
}

typedef struct {
    const uint8_t *at, *end;
    uint64_t *previous;
    bool malformed;
} Input;

static inline void get_NUMBER(Input *in, uint64_t *field)
{
    const uint8_t *next = vgt_get_number(in->at, in->end, field);
    in->malformed |= !next;
    in->at = next ? next : in->end;
}

static inline void get_SIGNED(Input *in, int64_t *field)
{
    uint64_t zigzag;
    get_NUMBER(in, &zigzag);
    *field = vgt_unzigzag(zigzag);
}

static inline void get_DELTA(Input *in, uint64_t *field)
{
    int64_t difference;
    get_SIGNED(in, &difference);
    *field = *in->previous++ += (uint64_t)difference;
}

static inline void get_BYTES(Input *in, VgtBytes *field)
{
    uint64_t size;
    get_NUMBER(in, &size);
    if (size > (uint64_t)(in->end - in->at)) {
        in->malformed = true;
        size = 0;
    }
    *field = (VgtBytes){in->at, size};
    in->at += size;
}

static inline void get_COSTS(Input *in, VgtCosts *field)
{
    uint64_t present;
    get_NUMBER(in, &present);
    in->malformed |= present >> VGT_STORED_METRIC_COUNT != 0;
    /* Clearing all at once would be a string instruction, which takes longer than the rest. */
#pragma GCC unroll 32
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        ((volatile uint64_t *)field->of)[metric] = 0;
    for (; present && !in->malformed; present &= present - 1)
        get_NUMBER(in, &field->of[__builtin_ctzll(present)]);
}

__attribute__((flatten)) const uint8_t *vgt_record_decode(VgtCodec *codec, const uint8_t *in,
                                                          const uint8_t *end, VgtRecord *record)
{
    if (in == end || *in >= VGT_RECORD_KIND_COUNT)
        return NULL;
    record->kind = *in;
    Input input = {in + 1, end, codec->previous[record->kind], false};
#define FIELD(type, name) get_##type(&input, &fields->name);
    FOR_EACH_FIELD()
#undef FIELD
    return input.malformed ? NULL : input.at;
}
