/* Parsed values keep the promises of json.h, strict JSON reads the same in both dialects, and what is written is
 * strict JSON that reads back as the same values. */
#include <stdlib.h>

#include "base/utf8.h"
#include "text/json/write.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_value(const gs_json *value)
{
    uint32_t size = 0, span = 1;
    GS_JSON_EACH_ITEM (item, value) {
        size++;
        span += item->span;
    }
    GS_JSON_EACH_MEMBER (key, value) {
        REQUIRE(key->kind == GS_JSON_STRING && gs_json_find(value, gs_json_text(key)) == key + 1);
        size++;
        span += 1 + key[1].span;
    }
    REQUIRE(value->span == span);
    if (value->kind == GS_JSON_ARRAY || value->kind == GS_JSON_OBJECT)
        REQUIRE(value->size == size);
    if (value->kind == GS_JSON_STRING)
        REQUIRE((gs_utf8_valid_size(gs_json_text(value)) < value->size) == !!(value->flags & GS_JSON_SURROGATE));
}

static void require_same(const gs_json *a, const gs_json *b)
{
    for (size_t i = 0; i < a->span; i++) {
        REQUIRE(a[i].kind == b[i].kind && a[i].size == b[i].size && a[i].span == b[i].span);
        REQUIRE((a[i].flags & GS_JSON_TRUE) == (b[i].flags & GS_JSON_TRUE));
        if (a[i].kind == GS_JSON_STRING || a[i].kind == GS_JSON_INTEGER || a[i].kind == GS_JSON_NUMBER)
            REQUIRE(gs_text_equal(gs_json_text(a + i), gs_json_text(b + i)));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gs_text text = {(const char *)data, size};
    if (gs_utf8_valid_size(text) < size)
        return 0;

    gs_json_parser parser = {0}, strict_parser = {0};
    gs_buffer written = {0};
    gs_error error;
    const gs_json *root, *strict_root;
    bool parsed = gs_json_parse(&root, &parser, text, GS_JSON_OR_PYTHON, &error) == GS_OK;
    bool is_json = gs_json_parse(&strict_root, &strict_parser, text, GS_JSON_STRICT, &error) == GS_OK;
    if (is_json) {
        REQUIRE(parsed);
        require_same(root, strict_root);
    }

    unsigned flags = 0;
    for (size_t i = 0; parsed && i < root->span; i++) {
        check_value(root + i);
        flags |= root[i].flags;
    }
    if (parsed && gs_json_write(&written, root)) {
        gs_status status =
            gs_json_parse(&strict_root, &strict_parser, gs_buffer_text(&written), GS_JSON_STRICT, &error);
        REQUIRE(status == GS_OK);
        /* Python keeps the two halves of a surrogate pair apart, and JSON joins them. */
        if (is_json || !(flags & GS_JSON_SURROGATE))
            require_same(root, strict_root);
    }

    gs_buffer_free(&written);
    gs_json_parser_free(&strict_parser);
    gs_json_parser_free(&parser);
    return 0;
}
