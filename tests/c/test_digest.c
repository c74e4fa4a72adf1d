#include "support.h"

#include "base/sha256.h"
#include "base/simd/siphash.h"
#include "state/digest.h"

static void assert_digest(gs_digest digest, bool upper_case, const char *expected)
{
    char hex[GS_DIGEST_HEX_SIZE + 1] = {0};
    gs_digest_to_hex(hex, digest, upper_case);
    assert_string_equal(hex, expected);
}

/* The published inputs: the first bytes of 00 01 02 ... `openssl mac SIPHASH` gives the same. */
static void siphash_matches_its_test_vectors(void **state)
{
    (void)state;
    char bytes[64];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)i;
    assert_digest(gs_siphash((gs_text){bytes, 0}), true, "A3817F04BA25A8E66DF67214C7550293");
    assert_digest(gs_siphash((gs_text){bytes, 1}), true, "DA87C1D86B99AF44347659119B22FC45");
    assert_digest(gs_siphash((gs_text){bytes, 8}), true, "3B62A9BA6258F5610F83E264F31497B4");
    assert_digest(gs_siphash((gs_text){bytes, 15}), true, "5493E99933B0A8117E08EC0F97CFC3D9");
    assert_digest(gs_siphash((gs_text){bytes, 63}), true, "5150D1772F50834A503E069A973FBD7C");
}

static void a_pair_of_any_lengths_has_the_digests_of_each(void **state)
{
    (void)state;
    const char *bytes = "The quick brown fox jumps over the lazy dog";
    for (size_t i = 0; i < 30; i++) {
        for (size_t j = 0; j < 30; j++) {
            gs_digest digests[2];
            gs_siphash_pair(digests, (gs_text){bytes, i}, (gs_text){bytes + 1, j});
            assert_true(gs_digest_equal(digests[0], gs_siphash((gs_text){bytes, i})));
            assert_true(gs_digest_equal(digests[1], gs_siphash((gs_text){bytes + 1, j})));
        }
    }
}

static void each_vector_version_gives_the_same_digests(void **state)
{
    (void)state;
    char bytes[400];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i * 167 + 13);
    for (gs_siphash_kernel *const *kernel = gs_siphash_kernels(); *kernel; kernel++) {
        for (size_t round = 0; round < 3000; round++) {
            gs_text texts[GS_SIPHASH_TEXTS];
            uint64_t digests[GS_SIPHASH_TEXTS][2];
            for (size_t i = 0; i < GS_SIPHASH_TEXTS; i++)
                texts[i] = (gs_text){bytes + i, round % 100 + (i * round / 7) % (round % 200 + 1)};
            (*kernel)(digests, texts);
            for (size_t i = 0; i < GS_SIPHASH_TEXTS; i++)
                assert_true(gs_digest_equal((gs_digest){{digests[i][0], digests[i][1]}}, gs_siphash(texts[i])));
        }
    }
}

/* From RFC 1321. The last two need a second block for their padding and their bytes. */
static void md5_matches_its_test_vectors(void **state)
{
    (void)state;
    assert_digest(gs_md5(GS_TEXT("")), false, "d41d8cd98f00b204e9800998ecf8427e");
    assert_digest(gs_md5(GS_TEXT("abc")), false, "900150983cd24fb0d6963f7d28e17f72");
    assert_digest(gs_md5(GS_TEXT("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789")), false,
                  "d174ab98d277d9f5a5611c2c9f419d9f");
    assert_digest(gs_md5(GS_TEXT("1234567890123456789012345678901234567890"
                                 "1234567890123456789012345678901234567890")),
                  false, "57edf4a22be3c955ac49da2e2107b67a");
}

static void a_map_keeps_digests_that_share_a_slot(void **state)
{
    (void)state;
    gs_digest_map map = {0};
    gs_error error;
    int64_t replaced;
    for (uint64_t i = 0; i < 1000; i++) {
        assert_ok(gs_digest_map_put(&replaced, &map, (gs_digest){{i % 7, i}}, (int64_t)i, &error));
        assert_int_equal(replaced, -1);
    }
    assert_ok(gs_digest_map_put(&replaced, &map, (gs_digest){{0, 0}}, 5000, &error));
    assert_int_equal(replaced, 0);
    for (uint64_t i = 1; i < 1000; i++)
        assert_int_equal(gs_digest_map_get(&map, (gs_digest){{i % 7, i}}), i);
    assert_int_equal(gs_digest_map_get(&map, (gs_digest){{1, 0}}), -1);
    gs_digest_map_free(&map);
}

/* As FIPS 180-4 and RFC 4231 give them. The emulated aarch64 run covers the portable code. */
static void sha256_matches_its_test_vectors(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {NULL, "abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {NULL, "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
        {"Jefe", "what do ya want for nothing?", "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"},
    };
    for (size_t i = 0; i < GS_COUNT(cases); i++) {
        char hex[2 * GS_SHA256_BYTES + 1] = "";
        gs_hasher hasher = gs_hasher_new(cases[i][0]);
        gs_hasher_write_hex(hex, &hasher, gs_text_of(cases[i][1]));
        assert_string_equal(hex, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sha256_matches_its_test_vectors),
        cmocka_unit_test(siphash_matches_its_test_vectors),
        cmocka_unit_test(a_pair_of_any_lengths_has_the_digests_of_each),
        cmocka_unit_test(each_vector_version_gives_the_same_digests),
        cmocka_unit_test(md5_matches_its_test_vectors),
        cmocka_unit_test(a_map_keeps_digests_that_share_a_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
