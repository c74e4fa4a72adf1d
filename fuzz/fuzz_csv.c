/* Any bytes as a CSV file: reading whole and streaming in tiny chunks agree, and the output is strict JSON. */
#include "gluestick.h"

#include "base/files/file.h"
#include "base/utf8.h"
#include "scratch.h"
#include "text/json/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char schema[] =
    "{'properties': {'i': {'type': 'integer'}, 'x': {'type': 'number'}, 'b': {'type': 'boolean'},"
    "'at': {'format': 'date-time'}, 'o': {'type': ['object', 'array']}, 's': {}}}";

static gs_status convert(gs_buffer *json, uint8_t choices, bool streams)
{
    const char *path = scratch_path("t.csv");
    gs_read_options options = {.paths = &path,
                               .path_count = 1,
                               .schema = schema,
                               .parse_nested = choices & 1,
                               .on_bad_cell = (gs_bad_cell)(choices >> 1 & 1),
                               .dialect = (gs_dialect)((choices >> 2) % 3)};
    struct ArrowArrayStream rows;
    gs_scan *scan = NULL;
    gs_error error;
    setenv("GLUESTICK_THREADS", "1", 1);
    setenv("GLUESTICK_CHUNK_BYTES", streams ? "5" : choices & 64 ? "9" : "0", 1);
    gs_status status =
        streams ? gs_scan_open(&scan, NULL, NULL, &options, &error) : gs_read(&rows, NULL, NULL, &options, &error);
    if (status == GS_OK && streams)
        status = gs_scan_rows(&rows, scan, NULL, 0, &error);
    gs_scan_free(scan);
    if (status == GS_OK)
        status = gs_export(scratch_path(""), "t", &rows, &(gs_export_options){.format = "json"}, &error);
    return status == GS_OK ? gs_file_read_whole(json, scratch_path("t.json"), &error) : status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    scratch_put("t.csv", data + 1, size - 1);
    gs_buffer whole = {0}, streamed = {0};
    gs_status status = convert(&whole, data[0], false);
    REQUIRE((status == GS_OK) == (convert(&streamed, data[0], true) == GS_OK));
    if (status == GS_OK) {
        gs_json_parser parser = {0};
        const gs_json *records;
        gs_text json = gs_buffer_text(&whole);
        REQUIRE(gs_text_equal(json, gs_buffer_text(&streamed)) && gs_utf8_valid_size(json) == json.size);
        REQUIRE(gs_json_parse(&records, &parser, json, GS_JSON_STRICT, &(gs_error){0}) != GS_ERROR_DATA);
        gs_json_parser_free(&parser);
    }
    gs_buffer_free(&whole);
    gs_buffer_free(&streamed);
    return 0;
}
