/* The parts of `vgt diff` that need no trace: alignment, limits, names and numbers. */
#include "viewer_check.h"

#include "analysis/diff/align.h"
#include "analysis/diff/limits.h"
#include "model/stable_names.h"
#include "output/fit.h"
#include "output/numbers.h"

enum {
    FOREIGN = 1000 /* no sequence has such items of its own */
};

static GArray *new_sequence(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Token));
}

static void append(GArray *sequence, uint64_t item, uint64_t site)
{
    Token token = {.loose = hash_more(0, item)};
    token.strict = hash_more(token.loose, site);
    g_array_append_val(sequence, token);
}

/* Also checks that all outside the gaps is alike. */
static GArray *checked_gaps(GArray *old, GArray *new)
{
    GArray *gaps = align((GArray *[]){old, new});
    size_t at[SIDE_COUNT] = {0};
    for (guint i = 0; i <= gaps->len; i++) {
        Gap gap = i < gaps->len ? g_array_index(gaps, Gap, i)
                                : (Gap){{old->len, new->len}, {old->len, new->len}};
        assert_true(gap.start[OLD] >= at[OLD] && gap.end[OLD] >= gap.start[OLD]);
        assert_int_equal(gap.start[OLD] - at[OLD], gap.start[NEW] - at[NEW]);
        while (at[OLD] < gap.start[OLD])
            assert_true(g_array_index(old, Token, at[OLD]++).loose ==
                        g_array_index(new, Token, at[NEW]++).loose);
        at[OLD] = gap.end[OLD];
        at[NEW] = gap.end[NEW];
    }
    return gaps;
}

TEST(any_two_sequences_line_up)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GArray) old = new_sequence();
        g_autoptr(GArray) new = new_sequence();
        int kinds = g_rand_int_range(random, 1, 6), rarity = g_rand_int_range(random, 2, 60);
        for (int left = g_rand_int_range(random, 0, 300); left > 0; left--) {
            int item = g_rand_int_range(random, 0, kinds),
                edit = g_rand_int_range(random, 0, rarity);
            if (edit != 0)
                append(old, item, 0);
            if (edit != 1)
                append(new, item, edit == 2);
        }
        g_array_unref(checked_gaps(old, new));
    }
}

/* Insertions of every size, into a loop of three items. */
TEST(each_insertion_in_a_million_is_one_gap)
{
    static const guint sizes[] = {1, 2, 50000, 7, 300, 1};
    g_autoptr(GArray) old = new_sequence();
    g_autoptr(GArray) new = new_sequence();
    for (guint i = 0; i < 1000000; i++) {
        for (guint n = 0; i % 150001 == 150000 && n < sizes[i / 150001]; n++)
            append(new, FOREIGN + n % 2, 0);
        append(old, i % 3, 0);
        append(new, i % 3, 0);
    }
    g_autoptr(GArray) gaps = checked_gaps(old, new);
    assert_int_equal(gaps->len, G_N_ELEMENTS(sizes));
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        assert_int_equal(gap->end[OLD], gap->start[OLD]);
        assert_int_equal(gap->end[NEW] - gap->start[NEW], sizes[i]);
    }
}

TEST(a_repeated_part_of_a_loop_is_an_insertion)
{
    g_autoptr(GArray) old = new_sequence();
    g_autoptr(GArray) new = new_sequence();
    for (guint i = 0; i < 900; i++) {
        for (guint n = 0; i % 300 == 150 && n < 2; n++)
            append(new, n, 0);
        append(old, i % 3, 0);
        append(new, i % 3, 0);
    }
    g_autoptr(GArray) gaps = checked_gaps(old, new);
    assert_int_equal(gaps->len, 3);
    for (guint i = 0; i < gaps->len; i++)
        assert_int_equal(g_array_index(gaps, Gap, i).start[OLD],
                         g_array_index(gaps, Gap, i).end[OLD]);
}

TEST(the_site_tells_which_of_like_items_is_new)
{
    g_autoptr(GArray) old = new_sequence();
    g_autoptr(GArray) new = new_sequence();
    for (guint i = 0; i < 10; i++) {
        if (i == 4)
            append(new, 1, FOREIGN);
        append(old, 1, 0);
        append(new, 1, 0);
    }
    g_autoptr(GArray) gaps = checked_gaps(old, new);
    assert_int_equal(gaps->len, 1);
    assert_int_equal(g_array_index(gaps, Gap, 0).start[NEW], 4);
}

static bool parse(GArray *limits, const char *text)
{
    g_autoptr(GError) error = NULL;
    bool good =
        limits_add_option(limits, text, &(Focus){.selection = selection_of_everything()}, &error);
    assert_true(good ? !error : g_utf8_validate(error->message, -1, NULL));
    return good;
}

static uint64_t allowance(const char *text, uint64_t old)
{
    g_autoptr(GArray) limits = limits_new();
    assert_true(parse(limits, text));
    return limit_allowance(&g_array_index(limits, Limit, 0), old);
}

TEST(limits_are_exact)
{
    assert_int_equal(allowance("instructions=0.1%", 1000), 1);
    assert_int_equal(allowance("instructions=0.1%", 999), 0);
    assert_int_equal(allowance("instructions=.07%", 10000), 7);
    assert_int_equal(allowance("Instructions = +5 %", 100), 5);
    assert_int_equal(allowance("allocs=50%", 0), 0);
    assert_int_equal(allowance("reads=1,234,567,function=f<a, b>,phase=main", 0), 1234567);
    assert_int_equal(allowance("reads=1%", UINT64_C(100) << 48), UINT64_C(1) << 48);
}

TEST(no_text_upsets_the_parser_of_limits)
{
    static const char *const pieces[] = {
        "reads=", "=",    ",",     "1",          "0",       "%",         ".",    " ",
        "\n",     "\xff", "\xe9=", ",function=", ",phase=", ",exclude=", "main", "+"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint accepted = 0;
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(round % 2 ? "reads=1" : "");
        for (int left = g_rand_int_range(random, 0, 6); left > 0; left--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(GArray) limits = limits_new();
        if (parse(limits, text->str)) {
            assert_true(g_utf8_validate(g_array_index(limits, Limit, 0).name, -1, NULL));
            accepted++;
        }
    }
    assert_in_range(accepted, 100, 4000);
}

static void assert_text(char *seen, const char *expected)
{
    assert_string_equal(seen, expected);
    g_free(seen);
}

TEST(names_lose_only_what_builds_change)
{
    assert_text(without_clone_suffixes("f.constprop.0.isra.1.cold"), "f");
    assert_text(without_clone_suffixes("f.__uniq.123.llvm.456"), "f");
    assert_text(without_clone_suffixes("main.parse"), "main.parse");
    assert_text(without_clone_suffixes(".cold"), ".cold");
    assert_text(library_stem("libc-2.31.so"), "libc");
    assert_text(library_stem("libstd-0123456789abcdef.so"), "libstd");
    assert_text(library_stem("libpcre2-8.so.0"), "libpcre2-8");
}

TEST(changes_and_paths_are_spelled_for_people)
{
    assert_string_equal(spell_change(-1234).text, "-1,234");
    assert_string_equal(spell_change(INT64_MIN).text, "-9,223,372,036,854,775,808");
    assert_string_equal(spell_growth(0.123).text, "+12.3%");
    assert_string_equal(spell_growth(-0.00045).text, "-0.045%");
    assert_text(fit_call_path("main > load > parse > next", 20), "... > parse > next");
    assert_text(fit_call_path("main > map<a, b<c> >::at > operator> > f", 39),
                "main > map<...>::at > operator> > f");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_two_sequences_line_up),
        cmocka_unit_test(each_insertion_in_a_million_is_one_gap),
        cmocka_unit_test(a_repeated_part_of_a_loop_is_an_insertion),
        cmocka_unit_test(the_site_tells_which_of_like_items_is_new),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(no_text_upsets_the_parser_of_limits),
        cmocka_unit_test(names_lose_only_what_builds_change),
        cmocka_unit_test(changes_and_paths_are_spelled_for_people),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
