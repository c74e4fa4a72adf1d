/* Any text is refused with a message, or maps every row to strict JSON. The input is tried as a mapping itself, and
 * then as the choices that build one, since few runs of bytes are a pick. */
#include <stdlib.h>

#include "arrow/cell_format.h"
#include "arrow/json_column.h"
#include "arrow/table.h"
#include "base/utf8.h"
#include "gluestick.h"
#include "text/json/write.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())
#define ROW_COUNT 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char rows_json[] =
    "[{\"i\":1,\"f\":1.0,\"s\":\"1\",\"b\":true,\"l\":[1,null,2],\"o\":{\"x\":1,\"y\":[\"a\"]},\"j\":[1,\"a\"]},"
    "{\"i\":2,\"f\":2.5,\"s\":\"{'x': {'y': 1.5}, 'y': 2}\",\"l\":[],\"o\":{\"x\":null},\"j\":\"a\"},"
    "{\"i\":1,\"j\":{\"x\":2}}]";

static gs_table make_table(void)
{
    gs_json_parser parser = {0};
    gs_stats seen = {0};
    gs_table table = {0};
    gs_builder builder;
    gs_error error;
    const gs_json *rows;
    struct ArrowArray batch;
    REQUIRE(gs_json_parse(&rows, &parser, gs_text_of(rows_json), GS_JSON_STRICT, &error) == GS_OK);
    GS_JSON_EACH_ITEM (row, rows)
        REQUIRE(gs_stats_add(&seen, row, &error) == GS_OK);
    REQUIRE(gs_type_from_json_stats(&table.type, &seen, &GS_TYPE_JSON, &error) == GS_OK);
    REQUIRE(gs_builder_init(&builder, &table.type, &error) == GS_OK);
    GS_JSON_EACH_ITEM (row, rows)
        REQUIRE(gs_builder_append_json(&builder, row, &error) == GS_OK);
    REQUIRE(gs_builder_finish(&batch, &builder, &error) == GS_OK && gs_table_add(&table, &batch, &error) == GS_OK);
    gs_builder_free(&builder);
    gs_stats_free(&seen);
    gs_json_parser_free(&parser);
    return table;
}

static void check_rows(const gs_table *table)
{
    gs_json_parser parser = {0};
    gs_buffer json = {0};
    gs_error error;
    const gs_json *value;
    REQUIRE(table->row_count == ROW_COUNT);
    for (int64_t row = 0; row < ROW_COUNT; row++) {
        json.size = 0;
        gs_cell cell = gs_cell_at(&table->type, gs_shared_array(gs_table_batch(table, 0)), row);
        REQUIRE(gs_cell_write_json(&json, cell, false, &error) == GS_OK);
        gs_status status = gs_json_parse(&value, &parser, gs_buffer_text(&json), GS_JSON_STRICT, &error);
        REQUIRE(status == GS_ERROR_LIMIT || (status == GS_OK && value->size == table->type.child_count));
    }
    gs_buffer_free(&json);
    gs_json_parser_free(&parser);
}

/* Empties the buffer. */
static void try_mapping(gs_buffer *mapping, unsigned flags)
{
    static gs_table source;
    if (source.row_count == 0)
        source = make_table();
    struct ArrowArrayStream rows, lookup, mapped;
    gs_error error;
    REQUIRE(gs_table_stream(&rows, &source, &error) == GS_OK && gs_table_stream(&lookup, &source, &error) == GS_OK);
    gs_map_options options = {.tables = &(gs_lookup_table){"t", &lookup},
                              .table_count = 1,
                              .keep_columns = flags & 1,
                              .infer_types = flags & 2};
    gs_buffer_append_char(mapping, 0);
    gs_table result = {0};
    gs_status status = gs_map_rows(&mapped, &rows, mapping->data, &options, &error);
    REQUIRE(!rows.release && !lookup.release);
    if (status == GS_OK)
        status = gs_table_collect(&result, &mapped, &error);
    if (status == GS_OK)
        check_rows(&result);
    else
        REQUIRE(status == error.status && error.message[0]);
    gs_table_free(&result);
    gs_buffer_free(mapping);
}

static unsigned choose(gs_text *choices, unsigned count)
{
    if (choices->size == 0)
        return 0;
    unsigned choice = (unsigned char)choices->data[0] % count;
    *choices = gs_text_from(*choices, 1);
    return choice;
}

static char choose_name(gs_text *choices)
{
    return "ifsblojxy"[choose(choices, 9)];
}

/* A name, or a path of up to three. */
static void write_path(gs_buffer *out, gs_text *choices)
{
    gs_buffer_append_char(out, choose_name(choices));
    for (unsigned left = choose(choices, 3); left > 0; left--)
        gs_buffer_printf(out, ".%c", choose_name(choices));
}

static const char *choose_constant(gs_text *choices)
{
    static const char *const values[] = {"null",  "true",      "1",          "2.50", "1e999", "99999999999999999999",
                                         "\"a\"", "[1,\"a\"]", "{\"x\":[]}", "{}",   "[[1]]", "\"\\ud800\""};
    return values[choose(choices, GS_COUNT(values))];
}

static void write_lookup(gs_buffer *out, gs_text *choices)
{
    static const char *const keys[] = {"1", "1.0", "2.5", "True", "true", "a", "", "[1,null,2]"};
    gs_buffer_append_string(out, "{\"lookup\":{\"src\":\"");
    write_path(out, choices);
    gs_buffer_append_string(out, "\",\"map\":{");
    for (unsigned left = choose(choices, 4); left > 0; left--) {
        gs_json_write_key(out, gs_text_of(keys[choose(choices, GS_COUNT(keys))]));
        gs_buffer_append_string(out, choose_constant(choices));
    }
    gs_buffer_append_string(out, "}}}");
}

static void write_pick(gs_buffer *out, gs_text *choices)
{
    gs_buffer_printf(out, "{\"pick\":{\"objects\":\"t\",\"id_field\":\"%c\",", choose_name(choices));
    gs_buffer_printf(out, "\"filter_ids\":\"%s", choose(choices, 2) ? "rec." : "");
    write_path(out, choices);
    gs_buffer_append_string(out, "\",");
    if (choose(choices, 2))
        gs_buffer_printf(out, "\"partition_key\":\"%c\",", choose_name(choices));
    gs_buffer_printf(out, "\"is_list\":%s,\"target_fields\":", choose(choices, 2) ? "true" : "false");
    bool is_list = choose(choices, 2);
    gs_buffer_printf(out, is_list ? "[\"i\",\"%c\"]}}" : "\"%c\"}}", choose_name(choices));
}

static void write_pattern(gs_buffer *out, gs_text *choices)
{
    static const char symbols[] = "ifslojdw.|()[]{}*+?^$\\-,19";
    char pattern[16];
    size_t size = choose(choices, sizeof pattern);
    for (size_t i = 0; i < size; i++)
        pattern[i] = symbols[choose(choices, sizeof symbols - 1)];
    gs_buffer_append_string(out, "{\"pickregex\":{\"regex_field\":");
    gs_json_write_string(out, (gs_text){pattern, size});
    gs_buffer_printf(out, ",\"return_as_cf\":%s}}", choose(choices, 2) ? "true" : "false");
}

static void write_source(gs_buffer *out, gs_text *choices, int depth)
{
    enum { FIELD, CONST, LOOKUP, PICK, PATTERN, LIST, OBJECT };
    unsigned kind = depth == 0 ? OBJECT : choose(choices, depth < 6 ? OBJECT + 1 : LIST);
    if (kind == FIELD) {
        gs_buffer_append_char(out, '"');
        write_path(out, choices);
        gs_buffer_append_char(out, '"');
    } else if (kind == CONST) {
        gs_buffer_printf(out, "{\"const\":%s}", choose_constant(choices));
    } else if (kind < LIST) {
        (kind == LOOKUP ? write_lookup : kind == PICK ? write_pick : write_pattern)(out, choices);
    } else {
        gs_buffer_append_char(out, kind == LIST ? '[' : '{');
        for (unsigned left = choose(choices, 5); left > 0; left--) {
            gs_json_write_comma(out);
            if (kind == OBJECT)
                gs_buffer_printf(out, "\"%c\":", choose_name(choices));
            write_source(out, choices, depth + 1);
        }
        gs_buffer_append_char(out, kind == LIST ? ']' : '}');
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gs_text choices = {(const char *)data, size};
    gs_buffer mapping = {0};
    gs_buffer_append_text(&mapping, choices);
    try_mapping(&mapping, size % 4);

    unsigned flags = choose(&choices, 4);
    write_source(&mapping, &choices, 0);
    try_mapping(&mapping, flags);
    return 0;
}
