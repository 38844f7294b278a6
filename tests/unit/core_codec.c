/* Records of every kind come back from the codec and from the writer's chunks as they went in. */
#include <string.h>

#include "core_host.h"

enum {
    RECORDS = 20000,
    MAX_TEXT_BYTES = 300
};

static uint8_t text[1 << 20];

static VgtCosts random_costs(void)
{
    VgtCosts costs = {0};
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        costs.of[metric] = random_below(2) ? random_magnitude() : 0;
    return costs;
}

static VgtBytes random_text(void)
{
    size_t start = random_below(MAX_TEXT_BYTES);
    return (VgtBytes){text + start, random_below(MAX_TEXT_BYTES)};
}

static VgtRecord random_record(void)
{
    VgtRecord record = {.kind = random_below(VGT_RECORD_KIND_COUNT)};
#define RANDOM_NUMBER random_magnitude()
#define RANDOM_DELTA random_magnitude()
#define RANDOM_SIGNED (int64_t)(random_below(2) ? random_magnitude() : ~random_magnitude())
#define RANDOM_BYTES random_text()
#define RANDOM_COSTS random_costs()
#define FIELD(type, name) fields->name = RANDOM_##type;
#define X(identifier, member, section)                      \
    if (record.kind == VGT_RECORD_##identifier) {           \
        __typeof__(record.member) *fields = &record.member; \
        VGT_FIELDS_##identifier(FIELD)                      \
    }
    VGT_RECORD_KINDS(X)
#undef X
#undef FIELD
    return record;
}

static void assert_same_bytes(VgtBytes left, VgtBytes right)
{
    assert_int_equal(left.size, right.size);
    assert_true(!left.size || !memcmp(left.data, right.data, left.size));
}

static void assert_same_record(const VgtRecord *seen, const VgtRecord *expected)
{
    assert_int_equal(seen->kind, expected->kind);
#define SAME_NUMBER assert_int_equal
#define SAME_DELTA assert_int_equal
#define SAME_SIGNED assert_int_equal
#define SAME_BYTES assert_same_bytes
#define SAME_COSTS(left, right) assert_memory_equal(&(left), &(right), sizeof(VgtCosts))
#define FIELD(type, name) SAME_##type(left->name, right->name);
#define X(identifier, member, section)                                              \
    if (seen->kind == VGT_RECORD_##identifier) {                                    \
        __typeof__(seen->member) *left = &seen->member, *right = &expected->member; \
        VGT_FIELDS_##identifier(FIELD)                                              \
    }
    VGT_RECORD_KINDS(X)
#undef X
#undef FIELD
}

static void records_round_trip_and_no_prefix_decodes(void **state)
{
    (void)state;
    VgtCodec encoder = {0}, decoder = {0};
    for (int i = 0; i < RECORDS; i++) {
        VgtRecord record = random_record(), decoded;
        size_t bound = vgt_record_bound(&record);
        uint8_t *bytes = host_alloc(bound), *end = vgt_record_encode(&encoder, &record, bytes);
        assert_in_range(end - bytes, 1, bound);

        VgtCodec scratch = decoder;
        assert_null(
            vgt_record_decode(&scratch, bytes, bytes + random_below(end - bytes), &decoded));
        assert_ptr_equal(vgt_record_decode(&decoder, bytes, end, &decoded), end);
        assert_same_record(&decoded, &record);
        host_free(bytes, bound);
    }
}

/* A round trip cannot notice a change of format. These bytes follow from records.h. */
static void encoding_is_as_documented(void **state)
{
    (void)state;
    VgtRecord first = {.kind = VGT_RECORD_PATH_COST, .path_cost = {.path = 64, .calls = 300}};
    VgtRecord second = {.kind = VGT_RECORD_PATH_COST, .path_cost.path = 61};
    second.path_cost.costs.of[VGT_READS] = 5;
    second.path_cost.costs.of[VGT_PAGES] = 1;
    static const uint8_t expected[] = {8, 0x80, 1, 0xac, 2, 0, 8, 5, 0, 0x82, 1, 5, 1};

    uint8_t bytes[sizeof expected];
    VgtCodec codec = {0};
    uint8_t *end = vgt_record_encode(&codec, &second, vgt_record_encode(&codec, &first, bytes));
    assert_int_equal(end - bytes, sizeof expected);
    assert_memory_equal(bytes, expected, sizeof expected);
}

static void numbers_beyond_64_bits_are_malformed(void **state)
{
    (void)state;
    uint8_t bytes[] = {
        VGT_RECORD_RUN_COUNT, 0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1};
    VgtRecord record;
    assert_non_null(vgt_record_decode(&(VgtCodec){0}, bytes, bytes + sizeof bytes, &record));
    assert_int_equal(record.run_count.count, UINT64_MAX);
    bytes[sizeof bytes - 1] = 2;
    assert_null(vgt_record_decode(&(VgtCodec){0}, bytes, bytes + sizeof bytes, &record));
}

static VgtRecord written[RECORDS];
static size_t next_to_read[VGT_SECTION_END], read_count;

/* Each section keeps its order. No record comes before a definition that preceded it, and no event
 * before anything that did. */
static void expect_next_written(const VgtRecord *record)
{
    VgtSection section = vgt_record_section(record->kind);
    size_t *next = &next_to_read[section];
    for (VgtSection passed; (passed = vgt_record_section(written[*next].kind)) != section; ++*next)
        if (passed == VGT_SECTION_PROFILE || section == VGT_SECTION_TIMELINE)
            assert_true(*next < next_to_read[passed]);
    assert_same_record(record, &written[(*next)++]);
    read_count++;
}

static void writer_keeps_records_in_order_across_chunks(void **state)
{
    (void)state;
    test_start_stream();
    writer_put(&(VgtRecord){.kind = VGT_RECORD_CHECKPOINT});
    test_start_stream(); /* drops the parent's record */
    for (int i = 0; i < RECORDS; i++) {
        written[i] = random_record();
        if (i == RECORDS / 2)
            written[i] = (VgtRecord){.kind = VGT_RECORD_EXEC, .exec.program = {text, sizeof text}};
        writer_put(&written[i]);
    }
    test_read_records(expect_next_written);
    assert_int_equal(read_count, RECORDS);
}

int main(void)
{
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (uint8_t)random_word();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_round_trip_and_no_prefix_decodes),
        cmocka_unit_test(encoding_is_as_documented),
        cmocka_unit_test(numbers_beyond_64_bits_are_malformed),
        cmocka_unit_test(writer_keeps_records_in_order_across_chunks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
