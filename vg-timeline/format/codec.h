/* Turns records into bytes and back. Freestanding: the recorder has no C library. */
#ifndef VGT_FORMAT_CODEC_H
#define VGT_FORMAT_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/chunk.h"
#include "format/metrics.h"
#include "format/records.h"

typedef struct {
    const uint8_t *data;
    size_t size;
} VgtBytes;

typedef enum {
#define X(identifier, member, section) VGT_RECORD_##identifier,
    VGT_RECORD_KINDS(X)
#undef X
    VGT_RECORD_KIND_COUNT
} VgtRecordKind;

#define VGT_MEMBER_NUMBER(name) uint64_t name;
#define VGT_MEMBER_SIGNED(name) int64_t name;
#define VGT_MEMBER_DELTA(name) uint64_t name;
#define VGT_MEMBER_BYTES(name) VgtBytes name;
#define VGT_MEMBER_COSTS(name) VgtCosts name;
#define VGT_MEMBER(type, name) VGT_MEMBER_##type(name)

typedef struct {
    VgtRecordKind kind;
    union {
        /* The fields that all timeline records start with. */
        struct {
            VGT_EVENT_FIELDS(VGT_MEMBER)
        } event;
#define X(identifier, member, section)      \
    struct {                                \
        VGT_FIELDS_##identifier(VGT_MEMBER) \
    }(member);
        VGT_RECORD_KINDS(X)
#undef X
    };
} VgtRecord;

enum {
    VGT_MAX_DELTA_FIELDS = 4
};

/* The bases of DELTA fields. Zero it at the start of each chunk. */
typedef struct {
    uint64_t previous[VGT_RECORD_KIND_COUNT][VGT_MAX_DELTA_FIELDS];
} VgtCodec;

VgtSection vgt_record_section(VgtRecordKind kind);

/* At least as many bytes as vgt_record_encode will write. */
size_t vgt_record_bound(const VgtRecord *record);

/* Returns the end of what it wrote. */
uint8_t *vgt_record_encode(VgtCodec *codec, const VgtRecord *record, uint8_t *out);

/* Returns the start of the next record, or NULL if the bytes before `end` are not a record.
 * BYTES fields point into the input. Whether ids and enumerations make sense is not checked. */
const uint8_t *vgt_record_decode(VgtCodec *codec, const uint8_t *in, const uint8_t *end,
                                 VgtRecord *record);

#endif
