/* Any bytes as a catalog: its schema is strict JSON, and reading and exporting by it end well or with an error. */
#include "gluestick.h"

#include "scratch.h"
#include "text/json/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_json(const char *text)
{
    gs_json_parser parser = {0};
    const gs_json *value;
    REQUIRE(gs_json_parse(&value, &parser, gs_text_of(text), GS_JSON_STRICT, &(gs_error){0}) != GS_ERROR_DATA);
    gs_json_parser_free(&parser);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char csv[] = "id,name,address,lines\n1,2024-03-01,{'city': None},\"[{'sku': 1.5}, 2]\"\n,x,,[]\n";
    scratch_put("catalog.json", data, size);
    scratch_put("invoices.csv", csv, sizeof csv - 1);
    remove(scratch_path("data.singer"));
    gs_host host = {.threads = 1};
    gs_reader *reader;
    gs_error error;
    REQUIRE(gs_reader_open(&reader, scratch_path(""), scratch_path(""), &host, &error) == GS_OK);
    const char *root = gs_reader_root(reader);

    char *schema;
    if (gs_catalog_schema(&schema, root, "invoices", &error) == GS_OK) {
        require_json(schema);
        gs_free(schema);
    }
    struct ArrowArrayStream rows;
    gs_read_options options = {.catalog_types = size & 1, .parse_nested = size & 2, .on_bad_cell = GS_BAD_CELL_ERROR};
    if (gs_read(&rows, reader, "invoices", &options, &error) == GS_OK)
        gs_export(root, "invoices", &rows,
                  &(gs_export_options){.host = &host, .root = root, .catalog_stream = "invoices"}, &error);
    gs_reader_free(reader);
    return 0;
}
