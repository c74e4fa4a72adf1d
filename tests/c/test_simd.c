/* Every version of every kernel against the scalar one. Buffers are exactly as large as the contracts promise, so a
 * sanitizer sees any access beyond them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/simd/simd.h"
#include "base/utf8.h"
#include "random.h"

#define LONGEST 300

static const gs_simd *reference(void)
{
    return gs_simd_available()[0];
}

static char *allocate(size_t size)
{
    char *bytes = malloc(size ? size : 1);
    assert_non_null(bytes);
    return bytes;
}

/* Letters, with about one byte in `rarity` taken from `specials`. */
static char *random_text(uint64_t *seed, size_t size, gs_text specials, uint64_t rarity)
{
    char *text = allocate(size);
    for (size_t i = 0; i < size; i++) {
        uint64_t bits = test_random(seed);
        text[i] = (char)(bits % rarity == 0 ? specials.data[(bits >> 32) % specials.size] : 'a' + (char)(i % 26));
    }
    return text;
}

static void the_best_version_is_the_last(void **state)
{
    (void)state;
    const gs_simd *last = NULL;
    for (const gs_simd *const *version = gs_simd_available(); *version; version++)
        last = *version;
    assert_string_equal(reference()->name, "scalar");
    assert_ptr_equal(gs_simd_best(), last);
    print_message("The kernels in use are %s\n", gs_simd_best()->name);
#if defined(__aarch64__) && defined(__AARCH64EL__)
    assert_string_equal(gs_simd_best()->name, "neon");
#elif defined(__x86_64__)
    assert_string_equal(gs_simd_best()->name, __builtin_cpu_supports("avx2") ? "avx2" : "sse2");
#endif
}

static void blocks_match_alike(void **state)
{
    (void)state;
    uint64_t seed = 1;
    const char wanted[4] = {',', '"', '\0', '\xff'};
    for (size_t round = 0; round < 200; round++) {
        size_t count = round % 5;
        char *text = random_text(&seed, count * GS_BLOCK_BYTES, GS_TEXT(",\"\0\xff\x7f\n"), 1 + round % 7);
        gs_block_matches expected[4] = {0};
        reference()->match_blocks(expected, text, count, wanted);
        for (const gs_simd *const *version = gs_simd_available(); *version; version++) {
            gs_block_matches actual[4] = {0};
            (*version)->match_blocks(actual, text, count, wanted);
            assert_memory_equal(actual, expected, sizeof expected);
        }
        free(text);
    }
}

static void utf8_holds_every_code_point_but_surrogates(void **state)
{
    (void)state;
    for (uint32_t code_point = 0; code_point <= 0x110000; code_point += code_point < 0x11000 ? 1 : 0x100) {
        char bytes[4];
        gs_text text = gs_text_between(bytes, gs_utf8_encode(bytes, code_point));
        bool is_valid = code_point < 0xd800 || (code_point > 0xdfff && code_point <= 0x10ffff);
        assert_int_equal(gs_utf8_character_size(text), is_valid ? text.size : 0);
        assert_int_equal(gs_utf8_character_size((gs_text){bytes, text.size - 1}), 0);
        assert_int_equal(gs_utf8_length(text), 1);
    }
    assert_int_equal(gs_utf8_valid_size(GS_TEXT("eight or more\xc3\xa9\xc0\x80")), 15);
}

static void assert_validated_alike(const char *text, size_t size)
{
    bool expected = reference()->utf8_is_valid(text, size);
    for (const gs_simd *const *version = gs_simd_available(); *version; version++)
        assert_int_equal((*version)->utf8_is_valid(text, size), expected);
}

static void utf8_is_judged_alike_at_the_edges_of_its_ranges(void **state)
{
    (void)state;
    static const unsigned char edges[] = {0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2, 0xe0, 0xf0};
    static const unsigned char tails[] = {'a', 0x80, 0xbf, 0xc2};
    uint64_t seed = 2;
    for (unsigned lead = 0x7f; lead <= 0xff; lead++) {
        for (size_t i = 0; i < GS_COUNT(edges) * 16; i++) {
            unsigned char sequence[] = {(unsigned char)lead, edges[i / 16], tails[i % 4], tails[i / 4 % 4]};
            /* Straddle the end of a lane, a vector or a block, and at times the end of the text. */
            size_t at = 16 * (1 + test_random(&seed) % 8) - test_random(&seed) % 5;
            size_t size = at + (test_random(&seed) % 2 ? 1 + test_random(&seed) % 4 : 140);
            char *text = memset(allocate(size), 'a', size);
            memcpy(text + at, sequence, size - at < sizeof sequence ? size - at : sizeof sequence);
            assert_validated_alike(text, size);
            free(text);
        }
    }
}

static void utf8_is_judged_alike_in_mixed_text(void **state)
{
    (void)state;
    static const uint32_t characters[] = {'a', 0x80, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff};
    uint64_t seed = 3;
    for (size_t round = 0; round < 10 * LONGEST; round++) {
        size_t size = round % LONGEST;
        char whole[LONGEST + 4];
        for (char *end = whole; end < whole + size;)
            end = gs_utf8_encode(end, characters[test_random(&seed) % GS_COUNT(characters)]);
        char *text = memcpy(allocate(size), whole, size);
        if (size > 0 && test_random(&seed) % 2)
            text[test_random(&seed) % size] = (char)test_random(&seed);
        assert_validated_alike(text, size);
        free(text);
    }
}

static void assert_escaped_as(gs_text text, gs_text expected)
{
    for (const gs_simd *const *version = gs_simd_available(); *version; version++) {
        char *out = allocate(6 * text.size + GS_BLOCK_BYTES);
        assert_true(gs_text_equal(gs_text_between(out, (*version)->escape_json(out, text.data, text.size)), expected));
        free(out);
    }
}

static void escapes_are_the_shortest(void **state)
{
    (void)state;
    assert_escaped_as(GS_TEXT("\"\\\n\r\t\b\f\0\v\x1f/\x7f\xc3\xa9"),
                      GS_TEXT("\\\"\\\\\\n\\r\\t\\b\\f\\u0000\\u000b\\u001f/\x7f\xc3\xa9"));
}

static void text_is_escaped_alike(void **state)
{
    (void)state;
    const gs_text specials[] = {GS_TEXT("\"\\\n\r\t\b\f \x8a\xa2"), GS_TEXT("\"\"\n\\\0\v\x1a\x1f"), GS_TEXT("\x01")};
    uint64_t seed = 4;
    for (size_t size = 0; size < LONGEST; size++) {
        for (size_t round = 0; round < 24; round++) {
            char *text = random_text(&seed, size, specials[round % 3], UINT64_C(1) << round / 3);
            char expected[6 * LONGEST + GS_BLOCK_BYTES];
            char *end = reference()->escape_json(expected, text, size);
            assert_escaped_as((gs_text){text, size}, gs_text_between(expected, end));
            free(text);
        }
    }
}

static void text_is_quoted_alike(void **state)
{
    (void)state;
    const gs_text specials[] = {GS_TEXT("\",\n\r\xa2"), GS_TEXT("\""), GS_TEXT(",")};
    char expected[2 * LONGEST + GS_BLOCK_BYTES];
    assert_true(gs_text_is(gs_text_between(expected, reference()->quote_csv(expected, "a\"b", 3)), "\"a\"\"b\""));
    uint64_t seed = 6;
    for (size_t round = 0; round < 30 * LONGEST; round++) {
        size_t size = round / 30;
        char *text = random_text(&seed, size, specials[round % 3], UINT64_C(1) << round % 30 / 3);
        gs_text quoted = gs_text_between(expected, reference()->quote_csv(expected, text, size));
        for (const gs_simd *const *version = gs_simd_available(); *version; version++) {
            char *out = allocate(2 * size + GS_BLOCK_BYTES);
            assert_true(gs_text_equal(gs_text_between(out, (*version)->quote_csv(out, text, size)), quoted));
            free(out);
        }
        free(text);
    }
}

static void halving_undoes_doubling(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (size_t round = 0; round < 12 * LONGEST; round++) {
        size_t size = round % LONGEST;
        char quote = round % 7 ? '"' : '\xfe';
        char *expected = random_text(&seed, size, (gs_text){&quote, 1}, UINT64_C(1) << round / LONGEST / 2);
        char doubled[2 * LONGEST + GS_BLOCK_BYTES];
        memset(doubled, quote, sizeof doubled);
        size_t doubled_size = 0;
        for (size_t i = 0; i < size; i++) {
            doubled[doubled_size] = expected[i];
            doubled_size += expected[i] == quote ? 2 : 1;
        }
        char *text = memcpy(allocate(doubled_size + GS_BLOCK_BYTES), doubled, doubled_size + GS_BLOCK_BYTES);
        for (const gs_simd *const *version = gs_simd_available(); *version; version++) {
            char *out = allocate(size + GS_BLOCK_BYTES);
            char *end = (*version)->halve_quotes(out, text, doubled_size, quote);
            assert_true(gs_text_equal(gs_text_between(out, end), (gs_text){expected, size}));
            free(out);
        }
        free(text);
        free(expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_version_is_the_last),
        cmocka_unit_test(blocks_match_alike),
        cmocka_unit_test(utf8_holds_every_code_point_but_surrogates),
        cmocka_unit_test(utf8_is_judged_alike_at_the_edges_of_its_ranges),
        cmocka_unit_test(utf8_is_judged_alike_in_mixed_text),
        cmocka_unit_test(escapes_are_the_shortest),
        cmocka_unit_test(text_is_escaped_alike),
        cmocka_unit_test(text_is_quoted_alike),
        cmocka_unit_test(halving_undoes_doubling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
