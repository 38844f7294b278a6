#include "export/fields.h"

#include "export/common.h"
#include "model/printable.h"

/* Each kind's fields are a member of one union, and so start where the event's do. */
#define FIELD(type, name) \
    {#name, FIELD_##type, offsetof(VgtRecord, event) + offsetof(Fields, name)},

const Field *record_fields(VgtRecordKind kind)
{
    switch (kind) {
#define X(identifier, member, section)                                     \
    case VGT_RECORD_##identifier: {                                        \
        typedef __typeof__(((VgtRecord *)NULL)->member) Fields;            \
        static const Field fields[] = {VGT_FIELDS_##identifier(FIELD){0}}; \
        return fields;                                                     \
    }
        VGT_RECORD_KINDS(X)
#undef X
    default:
        g_assert_not_reached();
    }
}

const void *field_value(const VgtRecord *record, const Field *field)
{
    return (const char *)record + field->offset;
}

void put_field_number(FILE *out, const VgtRecord *record, const Field *field)
{
    uint64_t number = *(const uint64_t *)field_value(record, field);
    bool is_negative = field->type == FIELD_SIGNED && (int64_t)number < 0;
    put_number(out, is_negative ? "-" : "", is_negative ? -number : number);
}

char *field_text(const VgtRecord *record, const Field *field)
{
    const VgtBytes *bytes = field_value(record, field);
    return printable(bytes->data, bytes->size);
}
