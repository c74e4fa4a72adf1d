#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "random.h"
#include "text/json/write.h"

typedef struct example {
    const char *text, *expected;
} example;

/* Shared, so that each test also shows that a parser can be used again. */
static gs_json_parser parser;
static gs_buffer written;
static gs_error error;

static int free_shared(void **state)
{
    (void)state;
    gs_json_parser_free(&parser);
    gs_buffer_free(&written);
    return 0;
}

static const gs_json *parse(const char *text, gs_json_dialect dialect)
{
    const gs_json *root;
    return gs_json_parse(&root, &parser, gs_text_of(text), dialect, &error) == GS_OK ? root : NULL;
}

/* What has been written since the last call. */
static const char *take_written(void)
{
    gs_buffer_append_char(&written, '\0');
    written.size = 0;
    return written.data;
}

/* The text as compact JSON, or the message that refuses it. */
static const char *rewrite(const char *text, gs_json_dialect dialect)
{
    const gs_json *root = parse(text, dialect);
    if (!root)
        return error.message;
    assert_true(gs_json_write(&written, root));
    return take_written();
}

static void json_means_the_same_in_both_dialects(void **state)
{
    (void)state;
    static const example examples[] = {
        {" [ null ,\ttrue\r\n, false , { } , [ ] ] ", "[null,true,false,{},[]]"},
        {"[0,-0,1.50,-2E+3,1e999,123456789012345678901234]", "[0,-0,1.50,-2E+3,1e999,123456789012345678901234]"},
        {"\"it's \\/ \\\" \\\\ \\b\\f\\n\\r\\t \\u00e9\\u0000\"",
         "\"it's / \\\" \\\\ \\b\\f\\n\\r\\t \xc3\xa9\\u0000\""},
        {"\"\\ud83d\\uDE00\"", "\"\xf0\x9f\x98\x80\""},
        {"\"\\ude00\\ud83d\\ud7ff\"", "\"\\ude00\\ud83d\xed\x9f\xbf\""},
        {"{\"a\":[1,2],\"b\":{\"\":1,\"\":2},\"\\u0061\":{\"c\":3}}", "{\"a\":{\"c\":3},\"b\":{\"\":2}}"},
    };
    for (size_t i = 0; i < GS_COUNT(examples); i++) {
        assert_string_equal(rewrite(examples[i].text, GS_JSON_STRICT), examples[i].expected);
        assert_string_equal(rewrite(examples[i].text, GS_JSON_OR_PYTHON), examples[i].expected);
    }
}

static void python_literals_need_their_dialect(void **state)
{
    (void)state;
    static const example examples[] = {
        {"{'a': None, 'b': [True, False, null,],}", "{\"a\":null,\"b\":[true,false,null]}"},
        {"[(), (1), (1,), ((1, 2)), {3, (4,)}, set()]", "[[],1,[1],[1,2],[3,[4]],[]]"},
        {"1, 'a' # note", "[1,\"a\"]"},
        {"{1: 0, -2.5: 0, None: 0, True: 0, nan: 0, -inf: 0}",
         "{\"1\":0,\"-2.5\":0,\"null\":0,\"true\":0,\"NaN\":0,\"-Infinity\":0}"},
        {"[+1, - 2, 1_000, 00, .5, 5., 01.5, 1.e2, 0o17, -0b11]", "[1,-2,1000,0,0.5,5.0,1.5,1.0e2,15,-3]"},
        {"0xFFFF_FFFF_ffff_ffff", "18446744073709551615"},
        {"[Decimal('1.50'), Decimal(\"-1E+2\"), Decimal('NaN'), nan]", "[1.50,-1E+2,null,null]"},
        {"'\\x41\\101\\0\\a\\v\\'\\U0001f600\\q\\\n\"'", "\"AA\\u0000\\u0007\\u000b'\xf0\x9f\x98\x80\\\\q\\\"\""},
        {"u'a' \"b\" R'\\n\\'' '''c'\r\n'''", "\"ab\\\\n\\\\'c'\\n\""},
        {"\"\t\"", "\"\\t\""},
        {"[\"\\/\", \"\\ud83d\\ude00\", None]", "[\"\\\\/\",\"\\ud83d\\ude00\",null]"},
        {"[\"\\/\", NaN]", "[\"/\",null]"},
    };
    for (size_t i = 0; i < GS_COUNT(examples); i++) {
        assert_string_equal(rewrite(examples[i].text, GS_JSON_OR_PYTHON), examples[i].expected);
        assert_null(parse(examples[i].text, GS_JSON_STRICT));
    }
}

static void other_text_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "",
        "[",
        "[,]",
        "{'a'}}",
        "{'a':}",
        "{[1]: 2}",
        "{{'a': 1}}",
        "{1: 2, 3}",
        "b'a'",
        "f'a'",
        "name",
        "Nonesuch",
        "print(1)",
        "1 + 2",
        "--1",
        "-True",
        "1j",
        "01",
        "1__0",
        "1e",
        "0x",
        "0b2",
        ".",
        "0x1ffffffffffffffff",
        "'a",
        "'a\nb'",
        "'\\N{DASH}'",
        "'\\x4'",
        "'\\U00110000'",
        "r'\\'",
        "Decimal(1)",
        "Decimal('1x')",
    };
    for (size_t i = 0; i < GS_COUNT(texts); i++) {
        assert_null(parse(texts[i], GS_JSON_STRICT));
        assert_null(parse(texts[i], GS_JSON_OR_PYTHON));
        assert_int_equal(error.status, GS_ERROR_DATA);
    }
    const gs_json *root;
    assert_int_equal(gs_json_parse(&root, &parser, GS_TEXT("1\0"), GS_JSON_OR_PYTHON, &error), GS_ERROR_DATA);
}

static void messages_give_the_place_in_characters(void **state)
{
    (void)state;
    assert_string_equal(rewrite("[1, 2 3]", GS_JSON_STRICT), "expected \",\" or \"]\" at line 1, column 7");
    assert_string_equal(rewrite("{\n\"\xc3\xa9\" 1}", GS_JSON_STRICT), "expected \":\" at line 2, column 5");
}

static void flags_tell_how_values_were_written(void **state)
{
    (void)state;
    static const uint8_t flags[] = {GS_JSON_TRUE,  GS_JSON_PLAIN,   0, GS_JSON_SURROGATE, GS_JSON_NAN,
                                    GS_JSON_TUPLE, GS_JSON_INFINITE};
    const gs_json *root = parse("{7: [True, 'a', '\"', '\\ud800', NaN, (), -Infinity]}", GS_JSON_OR_PYTHON);
    assert_int_equal(root[1].flags, GS_JSON_PLAIN | GS_JSON_BARE_KEY);
    assert_null(gs_json_get(gs_json_get(root, "8"), "9"));
    const gs_json *array = gs_json_get(root, "7");
    assert_int_equal(array->size, GS_COUNT(flags));
    for (size_t i = 0; i < GS_COUNT(flags); i++)
        assert_int_equal(array[1 + i].flags, flags[i]);
    assert_true(gs_text_is(gs_json_text(array + array->size), "-inf"));
    assert_false(gs_json_write(&written, root));
    take_written();
    assert_null(parse("Infinity", GS_JSON_STRICT));
    assert_null(parse("-Infinity", GS_JSON_STRICT));
}

static void nesting_is_limited(void **state)
{
    (void)state;
    char text[2 * (GS_MAX_DEPTH + 1) + 1] = {0};
    memset(text, '[', GS_MAX_DEPTH + 1);
    memset(text + GS_MAX_DEPTH + 1, ']', GS_MAX_DEPTH);
    assert_non_null(parse(text + 1, GS_JSON_STRICT));
    assert_null(parse(text, GS_JSON_STRICT));
    assert_int_equal(error.status, GS_ERROR_LIMIT);
    assert_non_null(strstr(error.message, "256"));
}

static void the_last_value_of_a_key_takes_the_first_place(void **state)
{
    (void)state;
    static const size_t key_counts[] = {1, 5, 31, 32, 33, 100, 20000};
    uint64_t seed = 1;
    for (size_t round = 0; round < 2 * GS_COUNT(key_counts); round++) {
        size_t count = key_counts[round / 2];
        size_t repeated = round % 2 ? (size_t)(test_random(&seed) % count) : count;
        gs_buffer text = {0}, expected = {0};
        for (size_t i = 0; i < count; i++) {
            gs_buffer_printf(&text, "%c\"field %zu\":0", i ? ',' : '{', i);
            gs_buffer_printf(&expected, "%c\"field %zu\":%s", i ? ',' : '{', i, i == repeated ? "[[]]" : "0");
        }
        if (repeated < count)
            gs_buffer_printf(&text, ",\"field %zu\":[[]]", repeated);
        gs_buffer_append(&text, "}", 2);
        gs_buffer_append(&expected, "}", 2);
        assert_string_equal(rewrite(text.data, GS_JSON_STRICT), expected.data);
        assert_int_equal(parse(text.data, GS_JSON_STRICT)->size, count);
        gs_buffer_free(&text);
        gs_buffer_free(&expected);
    }
}

static void strings_survive_writing_and_parsing(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (size_t round = 0; round <= 500; round++) {
        size_t size = round < 500 ? round % 100 : 200000;
        char *bytes = malloc(size + 1);
        for (size_t i = 0; i < size; i++)
            bytes[i] = (char)(test_random(&seed) % 128);
        gs_json_write_string(&written, (gs_text){bytes, size});
        assert_true(gs_text_equal(gs_json_text(parse(take_written(), GS_JSON_STRICT)), (gs_text){bytes, size}));
        free(bytes);
    }
}

static void base64_is_padded(void **state)
{
    (void)state;
    static const example examples[] = {
        {"", ""}, {"g", "Zw=="}, {"gl", "Z2w="}, {"glue", "Z2x1ZQ=="}, {"\xfb\xff\xfe", "+//+"}};
    for (size_t i = 0; i < GS_COUNT(examples); i++) {
        gs_base64_write(&written, gs_text_of(examples[i].text));
        assert_string_equal(take_written(), examples[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_means_the_same_in_both_dialects),
        cmocka_unit_test(python_literals_need_their_dialect),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(messages_give_the_place_in_characters),
        cmocka_unit_test(flags_tell_how_values_were_written),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(the_last_value_of_a_key_takes_the_first_place),
        cmocka_unit_test(strings_survive_writing_and_parsing),
        cmocka_unit_test(base64_is_padded),
    };
    return cmocka_run_group_tests(tests, NULL, free_shared);
}
