/* Names, numbers and layout. */
#include <jansson.h>
#include <libxml/parser.h>

#include "analysis/report.h"
#include "analysis/top.h"
#include "model/demangle.h"
#include "model/printable.h"
#include "model/system_code.h"
#include "output/fit.h"
#include "output/numbers.h"
#include "viewer_check.h"

#define ODD_NAME "<a>&\"b\";\n\033[2J\xff\xc2\x9b\xef\xbf\xbe"
#define LONG_SYMBOL "_ZNSt6vectorISt4pairIS0_IiiES_IS1_SaIS1_EEESaIS4_EE17_M_realloc_insertEv"

static void assert_text(char *seen, const char *expected)
{
    assert_string_equal(seen, expected);
    g_free(seen);
}

static Model *load_functions(const char *const *names)
{
    GPtrArray *run = run_new();
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    uint64_t root = script_root(script, 1, VGT_PHASE_MAIN);
    for (uint64_t cost = 1000; *names; names++, cost *= 2)
        script_spend(script, script_call(script, root, *names), cost, 1);
    script_exit(script, root);
    return load_run(run);
}

TEST(unsafe_bytes_are_escaped_and_stay_distinct)
{
    const char right_to_left_override[] = {(char)0xe2, (char)0x80, (char)0xae, 0};
    assert_text(printable_string("gr\xc3\xb6\xc3\x9f"
                                 "e"),
                "gr\xc3\xb6\xc3\x9f"
                "e");
    assert_text(printable_string("\n\x7f\xc2\x9b"), "\\x0a\\x7f\\xc2\\x9b");
    assert_text(printable_string(right_to_left_override), "\\xe2\\x80\\xae");
    assert_text(printable_string("\xff\xed\xa0\x80\xc3"), "\\xff\\xed\\xa0\\x80\\xc3");
    assert_text(printable_string("\\xff"), "\\\\xff");
    assert_text(printable("a\0b", 3), "a\\x00b");
    assert_text(printable_command("sh\0-c\0a b\0\0", 11), "sh -c 'a b' ''");
}

TEST(runtimes_are_known_anywhere_and_other_libraries_by_their_folder)
{
    assert_true(is_runtime_library("/opt/llvm/lib/libc++.so.1.0"));
    assert_true(is_system_library("/opt/sysroot/libc-2.31.so"));
    assert_false(is_runtime_library("/usr/lib/libcrypto.so.3"));
    assert_true(is_system_library("/usr/lib/libcrypto.so.3"));
    assert_false(is_system_library("/opt/libc.so.d/libmine.so"));
    assert_false(is_system_library("/usr/lib/git-core/git"));
}

TEST(a_symbol_that_would_spell_gigabytes_stays_mangled)
{
    /* Each parameter is a pair of the one before. */
    g_autoptr(GString) symbol = g_string_new("_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++) {
        g_string_append_printf(symbol, "S_IS%c_S%c_E", *digit, *digit);
        if (*digit == '0')
            assert_text(demangle_signature(symbol->str),
                        "f(A<int, int>, A<A<int, int>, A<int, int> >)");
    }
    assert_text(demangle_signature(symbol->str), symbol->str);
    assert_text(demangle_name(symbol->str), "f");
}

TEST(symbols_are_demangled_with_and_without_parameters)
{
    assert_text(demangle_name("_ZN2ns3addEii"), "ns::add");
    assert_text(demangle_signature("_ZN2ns3addEii"), "ns::add(int, int)");
    assert_text(demangle_name("_Z3maxIiET_S0_S0_"), "max<int>");
    assert_text(demangle_name("_Z5labelB5cxx11i"), "label");
    assert_text(demangle_signature("_Z5labelB5cxx11i"), "label[abi:cxx11](int)");
    assert_text(demangle_name("_Z1fv.cold"), "f.cold");
    assert_text(demangle_name("_Znwm@@GLIBCXX_3.4"), "operator new");
    assert_text(demangle_name("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
    assert_text(demangle_name("_RNvCs1234_7mycrate3foo"), "mycrate::foo");
    assert_text(demangle_name("main.part.0"), "main.part.0");
}

TEST(names_lose_inner_templates_first)
{
    const char *name = "map<string<char>, vector<int>>::operator<<";
    assert_text(fit_name(name, 42), name);
    assert_text(fit_name(name, 41), "map<string<...>, vector<...>>::operator<<");
    assert_text(fit_name(name, 40), "map<...>::operator<<");
    assert_text(fit_name("std::inner::list<int>::sort", 26), "...inner::list<...>::sort");
    assert_text(fit_name("std::inner::list<int>::sort", 24), "...list<...>::sort");
    assert_text(fit_name("std::inner::list<int>::sort", 16), "list<...>::sort");
    assert_text(fit_name("load > parse > read > open", 20), "load > ... > open");
    assert_text(fit_name("abcdefghijklmnopqrstuvwxyz", 13), "abcd...uvwxyz");
    assert_text(fit_command("/usr/bin/cc -c /tmp/a.c", 12), "cc -c /tm...");
    assert_int_equal(text_width("a\xe6\xbc\xa2"
                                "e\xcc\x81"),
                     4);
}

TEST(shares_never_round_to_nothing_or_everything)
{
    assert_string_equal(spell_count(0).text, "0");
    assert_string_equal(spell_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(spell_share(1, 8).text, "12.5%");
    assert_string_equal(spell_share(1, 1000000).text, "<0.1%");
    assert_string_equal(spell_share(999999, 1000000).text, "99.9%");
    assert_string_equal(spell_share(0, 0).text, "0%");
}

TEST(odd_names_break_no_format)
{
    const char *escaped = "<a>&\"b\";\\x0a\\x1b[2J\\xff\\xc2\\x9b\\xef\\xbf\\xbe";
    g_autoptr(Model) model = load_functions((const char *[]){ODD_NAME, NULL});
    Selection selection = selection_of_everything();
    TopQuery query = {&selection, false, 0};

    g_autofree char *json_text = render_to_string(analyse_report(model, NULL), render_json, 0);
    json_t *json = json_loads(json_text, 0, NULL);
    const json_t *row = json_array_get(json_object_get(json, "functions"), 0);
    assert_string_equal(json_string_value(json_object_get(row, "function")), escaped);
    json_decref(json);

    g_autofree char *xml_text = render_to_string(analyse_report(model, NULL), render_xml, 0);
    xmlDoc *xml = xmlParseMemory(xml_text, (int)strlen(xml_text));
    assert_non_null(xml);
    xmlChar *content = xmlNodeGetContent(xmlDocGetRootElement(xml));
    assert_contains((const char *)content, escaped);
    xmlFree(content);
    xmlFreeDoc(xml);

    g_autofree char *text =
        render_to_string(analyse_top_functions(model, &query), render_text, 200);
    assert_contains(text, escaped);
    assert_text(folded_string(model, &selection),
                "<a>&\"b\"\\x3b\\x0a\\x1b[2J\\xff\\xc2\\x9b\\xef\\xbf\\xbe 1000\n");
}

TEST(text_fits_the_width)
{
    g_autoptr(Model) model = load_functions((const char *[]){LONG_SYMBOL, "main", NULL});
    for (unsigned width = 50; width <= 130; width += 10) {
        g_autofree char *text = render_to_string(analyse_report(model, NULL), render_text, width);
        assert_contains(text, "insert");
        g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
        for (char **line = lines; *line; line++)
            assert_in_range(strlen(*line), 0, width);
    }
}

TEST(a_remainder_row_keeps_the_sum)
{
    g_autoptr(Model) model = load_functions((const char *[]){"a", "b", "c", "d", "e", NULL});
    Selection selection = selection_of_everything();
    TopQuery query = {&selection, false, 2};
    g_autofree char *text = render_to_string(analyse_top_functions(model, &query), render_text, 80);
    assert_true(g_regex_match_simple("^ 7,000 22.6% +\\(3 more\\)$", text, G_REGEX_MULTILINE, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsafe_bytes_are_escaped_and_stay_distinct),
        cmocka_unit_test(a_symbol_that_would_spell_gigabytes_stays_mangled),
        cmocka_unit_test(runtimes_are_known_anywhere_and_other_libraries_by_their_folder),
        cmocka_unit_test(symbols_are_demangled_with_and_without_parameters),
        cmocka_unit_test(names_lose_inner_templates_first),
        cmocka_unit_test(shares_never_round_to_nothing_or_everything),
        cmocka_unit_test(odd_names_break_no_format),
        cmocka_unit_test(text_fits_the_width),
        cmocka_unit_test(a_remainder_row_keeps_the_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
