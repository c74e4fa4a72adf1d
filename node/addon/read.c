/* Readers, scans and casts. */
#include "binding.h"

static void free_reader(napi_env env, void *reader, void *hint)
{
    gs_reader_free(reader);
}

static const gs_js_handle_kind reader_kind = {{0x8d1f5b7c30a94e62, 0xb4c7e09a61d2f358}, free_reader};

static const gs_reader *optional_reader(gs_js_call *call)
{
    return gs_js_handle(call->js, gs_js_value(call, "reader"), &reader_kind);
}

/* Read it last: it reports the call's `status`. */
static gs_status get_reader(const gs_reader **reader, gs_js_call *call)
{
    *reader = optional_reader(call);
    GS_TRY(call->status);
    return *reader ? GS_OK : gs_fail(&call->error, GS_ERROR_ARGUMENT, "expected a reader");
}

static gs_read_options get_options(gs_js_call *call)
{
    gs_read_options options = {
        .dialect = GS_DIALECT_POLARS,
        .catalog_types = gs_js_flag(call, "catalogTypes"),
        .parse_nested = gs_js_flag(call, "parseNested"),
        .date_order = gs_js_date_order(call),
        .schema = gs_js_optional_string(call, "schema"),
        .encoding = gs_js_optional_string(call, "encoding"),
    };
    const char *on_bad_cell = gs_js_optional_string(call, "onBadCell");
    /* Only the cells of a stream are recorded, so the environment's default is only for those. */
    if (call->status == GS_OK && (on_bad_cell || gs_js_value(call, "stream")))
        call->status = gs_bad_cell_parse(&options.on_bad_cell, on_bad_cell, &call->error);
    const char *separator = gs_js_optional_string(call, "sep");
    options.separator = separator ? *separator : '\0';
    options.columns = gs_js_strings(&options.column_count, call, "columns");
    options.has_row_limit = gs_js_integer(&options.row_limit, call, "nRows", 0);
    return options;
}

static gs_status open_reader(gs_js_call *call)
{
    const char *input = gs_js_optional_string(call, "inputDir"), *root = gs_js_optional_string(call, "rootDir");
    gs_reader *reader;
    GS_TRY(call->status);
    GS_TRY(gs_reader_open(&reader, input, root, &call->js->host, &call->error));
    return gs_js_return_handle(call, reader, &reader_kind);
}

static gs_status lend_strings(gs_js_call *call, const gs_strings *strings)
{
    call->result = strings ? gs_js_from_strings(call->js, (const char *const *)strings->items, strings->count)
                           : gs_js_from_strings(call->js, NULL, 0);
    return call->result ? GS_OK : gs_fail_memory(&call->error);
}

static gs_status reader_folders(gs_js_call *call)
{
    const gs_reader *reader;
    GS_TRY(get_reader(&reader, call));
    char *folders[] = {(char *)gs_reader_input(reader), (char *)gs_reader_root(reader)};
    return lend_strings(call, &(gs_strings){folders, GS_COUNT(folders)});
}

static gs_status reader_streams(gs_js_call *call)
{
    const gs_reader *reader;
    GS_TRY(get_reader(&reader, call));
    return lend_strings(call, gs_reader_streams(reader));
}

static gs_status reader_files(gs_js_call *call)
{
    const char *stream = gs_js_string(call, "stream");
    const gs_reader *reader;
    GS_TRY(get_reader(&reader, call));
    return lend_strings(call, gs_reader_files(reader, stream));
}

static gs_status reader_keys(gs_js_call *call)
{
    const char *stream = gs_js_string(call, "stream");
    const gs_reader *reader;
    gs_strings keys;
    GS_TRY(get_reader(&reader, call));
    GS_TRY(gs_reader_keys(&keys, reader, stream, &call->error));
    return gs_js_return_strings(call, &keys);
}

static gs_status reader_metadata(gs_js_call *call)
{
    const char *stream = gs_js_string(call, "stream");
    const gs_reader *reader;
    char *json;
    GS_TRY(get_reader(&reader, call));
    GS_TRY(gs_reader_metadata(&json, reader, stream, &call->error));
    return gs_js_return_string(call, json);
}

/* Gives undefined if the frame would be just what Polars reads from the Parquet files itself. */
static gs_status read_stream(gs_js_call *call)
{
    const char *stream = gs_js_string(call, "stream");
    gs_read_options options = get_options(call);
    const gs_reader *reader;
    struct ArrowArrayStream rows;
    GS_TRY(get_reader(&reader, call));
    GS_TRY(gs_read_unless_verbatim(&rows, reader, stream, &options, &call->error));
    return rows.release ? gs_js_return_frame(call, &rows) : GS_OK;
}

static gs_status open_scan(gs_js_call *call)
{
    const char *stream = gs_js_string(call, "stream");
    gs_read_options options = get_options(call);
    /* These rows need fit no frame, so they can keep values that Polars has no type for. */
    options.dialect = GS_DIALECT_ARROW;
    const gs_reader *reader;
    gs_scan *scan;
    GS_TRY(get_reader(&reader, call));
    GS_TRY(gs_scan_open(&scan, reader, stream, &options, &call->error));
    return gs_js_return_handle(call, scan, &gs_js_scan_kind);
}

static gs_status cast(gs_js_call *call)
{
    const char *stream = gs_js_optional_string(call, "stream");
    const gs_reader *reader = optional_reader(call);
    bool infer_text = gs_js_flag(call, "inferText");
    gs_read_options options = get_options(call);
    struct ArrowArrayStream rows, typed;
    GS_TRY(gs_js_rows(&rows, call));
    GS_TRY(gs_cast(&typed, &rows, reader, stream, &options, infer_text, &call->error));
    return gs_js_return_frame(call, &typed);
}

static gs_status catalog_schema(gs_js_call *call)
{
    const char *stream = gs_js_string(call, "stream");
    char *json;
    GS_TRY(call->status);
    GS_TRY(gs_catalog_schema(&json, NULL, stream, &call->error));
    return gs_js_return_string(call, json);
}

const gs_js_function gs_js_read_functions[] = {
    {"openReader", open_reader},
    {"readerFolders", reader_folders},
    {"readerStreams", reader_streams},
    {"readerFiles", reader_files},
    {"readerKeys", reader_keys},
    {"readerMetadata", reader_metadata},
    {"read", read_stream},
    {"openScan", open_scan},
    {"cast", cast},
    {"catalogSchema", catalog_schema},
    {0},
};
