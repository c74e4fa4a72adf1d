/* One SCHEMA, the RECORDs and one STATE.
 *
 * The SCHEMA comes first, yet must fit the last row. Rows are encoded only once: the SCHEMA that fits the first of
 * them is written, and in the rare case that later ones widen it, it is replaced and the records are moved. */
#include <inttypes.h>

#include "base/host.h"
#include "catalog/schema/write.h"
#include "text/json/write.h"
#include "value/dialect.h"
#include "write/date_order.h"
#include "write/singer/writer.h"

/* Records are held back until there are this many bytes of them to judge the SCHEMA by. */
#define HELD_BYTES ((size_t)1 << 20)

typedef gs_singer_writer writer;

static void write_message_start(gs_buffer *out, const char *type, const char *stream)
{
    gs_buffer_printf(out, "{\"type\":\"%s\",\"stream\":", type);
    gs_json_write_string(out, gs_text_of(stream));
}

static gs_status write_schema_message(gs_buffer *out, const writer *w, gs_error *error)
{
    write_message_start(out, "SCHEMA", w->stream.name);
    gs_json_write_key(out, GS_TEXT("schema"));
    gs_stream_schema schema = {.shape = w->format.shape,
                               .is_hint = w->format.use == GS_SCHEMA_IS_HINT,
                               .keys = w->stream.keys,
                               .declares_only_columns = w->options->declare_only_columns,
                               .loose_arrays = w->options->loose_arrays};
    gs_schema_write_stream(out, schema, &w->records);
    gs_json_write_key(out, GS_TEXT("key_properties"));
    gs_json_write_strings(out, w->stream.keys);
    if (w->x_hotglue.root) {
        gs_json_write_key(out, GS_TEXT("x-hotglue"));
        gs_json_write(out, w->x_hotglue.root);
    }
    gs_buffer_append_text(out, GS_TEXT("}\n"));
    return gs_buffer_check(out, error);
}

gs_status gs_singer_write_head(writer *w, gs_error *error)
{
    GS_TRY(gs_buffer_check(&w->held, error));
    GS_TRY(write_schema_message(&w->head, w, error));
    GS_TRY(gs_append_write(&w->append, gs_buffer_text(&w->head), error));
    return gs_append_write(&w->append, gs_buffer_text(&w->held), error);
}

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    writer *w = context;
    GS_TRY(gs_singer_add_rows(w, task->state, error));
    if (w->head.size == 0 && w->held.size + task->text.size < HELD_BYTES) {
        gs_buffer_append_text(&w->held, gs_buffer_text(&task->text));
        return GS_OK;
    }
    if (w->head.size == 0)
        GS_TRY(gs_singer_write_head(w, error));
    return gs_append_write(&w->append, gs_buffer_text(&task->text), error);
}

bool gs_write_state_message(gs_buffer *out, const gs_json *value)
{
    gs_buffer_append_text(out, GS_TEXT("{\"type\":\"STATE\",\"value\":"));
    bool is_finite = gs_json_write(out, value);
    gs_buffer_append_text(out, GS_TEXT("}\n"));
    return is_finite;
}

static gs_status write_last_messages(writer *w, gs_error *error)
{
    gs_buffer *out = &w->held;
    out->size = 0;
    if (w->options->activate_version) {
        write_message_start(out, "ACTIVATE_VERSION", w->stream.name);
        gs_buffer_printf(out, ",\"version\":%s}\n", w->options->activate_version);
    }
    if (!w->options->omit_state && !gs_write_state_message(out, w->state.root))
        return gs_fail(error, GS_ERROR_ARGUMENT, "the state holds an infinity");
    GS_TRY(gs_buffer_check(out, error));
    return gs_append_write(&w->append, gs_buffer_text(out), error);
}

gs_status gs_singer_finish(writer *w, gs_error *error)
{
    if (w->head.size == 0) {
        GS_TRY(gs_singer_write_head(w, error));
    } else {
        gs_buffer *head = &w->held;
        head->size = 0;
        GS_TRY(write_schema_message(head, w, error));
        if (!gs_text_equal(gs_buffer_text(head), gs_buffer_text(&w->head)))
            GS_TRY(gs_append_replace_head(&w->append, w->head.size, gs_buffer_text(head), error));
    }
    GS_TRY(write_last_messages(w, error));
    GS_TRY(gs_host_check(w->options->host, error));
    return gs_append_commit(&w->append, error);
}

static gs_status check_version(const char *version, gs_error *error)
{
    gs_document document = {0};
    gs_status status = version ? gs_document_parse(&document, gs_text_of(version), "the version", error) : GS_OK;
    if (status == GS_OK && version &&
        !(gs_json_is(document.root, GS_JSON_INTEGER) && gs_text_is(gs_json_text(document.root), version)))
        status = gs_fail(error, GS_ERROR_ARGUMENT, "the version %s is no integer", GS_QUOTE_STRING(version));
    gs_document_free(&document);
    return status;
}

gs_singer_settings gs_singer_settings_read(void)
{
    return (gs_singer_settings){gs_setting_is_on("USE_CATALOG_SCHEMA"), gs_setting_is_on("INCLUDE_ALL_UNIFIED_FIELDS")};
}

static gs_status prepare_envelope(writer *w, gs_error *error)
{
    const gs_export_options *options = w->options;
    GS_TRY(check_version(options->version, error));
    GS_TRY(check_version(options->activate_version, error));
    write_message_start(&w->opening, "RECORD", w->stream.name);
    gs_buffer_append_text(&w->opening, GS_TEXT(",\"record\":{"));
    gs_buffer_printf(&w->closing, "}%s%s}\n", options->version ? ",\"version\":" : "",
                     options->version ? options->version : "");
    GS_TRY(gs_buffer_check(&w->opening, error));
    GS_TRY(gs_buffer_check(&w->closing, error));
    if (options->x_hotglue)
        GS_TRY(gs_document_parse(&w->x_hotglue, gs_text_of(options->x_hotglue), "x-hotglue", error));
    return gs_document_parse(&w->state, gs_text_of(options->state ? options->state : "{}"), "the state", error);
}

gs_status gs_singer_prepare(writer *w, gs_type *type, gs_error *error)
{
    const gs_export_options *options = w->options;
    const gs_dialect_rules *dialect = gs_dialect_rules_of(options->dialect);
    bool uses_catalog = w->settings.uses_catalog, by_dialect = options->nulls == GS_NULLS_BY_DIALECT;
    bool keeps_by_dialect =
        dialect->keeps_nulls || uses_catalog || (options->schema_is_model && w->settings.includes_all_unified_fields);
    bool keep_nulls = by_dialect ? keeps_by_dialect : options->nulls == GS_NULLS_KEEP;

    GS_TRY(prepare_envelope(w, error));
    gs_output_name name = {w->stream.name, w->stream.source};
    GS_TRY(gs_stream_shape_find(&w->shape, name, type, uses_catalog, options, error));
    w->format = (gs_record_format){
        .opening = gs_buffer_text(&w->opening),
        .closing = gs_buffer_text(&w->closing),
        .shape = &w->shape.shape,
        .use = !w->shape.is_given      ? GS_SCHEMA_IS_HINT
               : options->widen_schema ? GS_SCHEMA_WIDENS
                                       : GS_SCHEMA_CONVERTS,
        .date_order = options->date_order,
        .keep_nulls = keep_nulls,
        .objects_as_text =
            options->objects_as_text && !dialect->always_allows_objects && !uses_catalog && !options->catalog_stream,
        .trim_nulls = options->trim_nested_nulls && (!keep_nulls || (dialect->keeps_nulls && by_dialect)),
        .null_booleans_as_false = options->null_booleans_as_false,
        .omit_point_zero = options->omit_point_zero,
        .collects_stats = true,
    };
    w->records = (gs_stats){.kinds = GS_HAS(GS_JSON_OBJECT), .lists_all_fields = true};
    return gs_singer_take_type(w, type, error);
}

void gs_singer_warn_of_null_key(const writer *w, const char *key, int64_t null_count)
{
    if (null_count > 0)
        gs_host_warn(w->options->host, "%s: the key %s is %s in %" PRId64 " of %" PRId64 " rows",
                     GS_QUOTE_STRING(w->stream.name), GS_QUOTE_STRING(key),
                     gs_names_find(&w->records.names, gs_text_of(key)) == GS_NO_INDEX ? "not a column, so it is null"
                                                                                      : "null",
                     null_count, w->records.object_count);
}

static void warn_of_null_keys(const writer *w)
{
    for (size_t i = 0; i < w->stream.keys->count; i++) {
        const char *key = w->stream.keys->items[i];
        size_t column = gs_names_find(&w->records.names, gs_text_of(key));
        int64_t value_count = column == GS_NO_INDEX ? 0 : gs_singer_column_at(w, column)->value_count;
        gs_singer_warn_of_null_key(w, key, w->records.object_count - value_count);
    }
}

gs_status gs_singer_open(writer *w, const char *path, gs_error *error)
{
    write_message_start(&w->held, "SCHEMA", w->stream.name);
    GS_TRY(gs_buffer_check(&w->held, error));
    GS_TRY(gs_append_open(&w->append, path, gs_buffer_text(&w->held), w->options->host, error));
    w->held.size = 0;
    return GS_OK;
}

gs_status gs_singer_encode(writer *w, gs_export_rows *rows, gs_task_step take_text, gs_error *error)
{
    for (;;) {
        bool has_ended;
        GS_TRY(gs_find_date_orders(&w->format, rows->input, error));
        GS_TRY(gs_encode_records(rows, w, take_text, error));
        GS_TRY(gs_export_rows_advance(&has_ended, rows, error));
        if (has_ended)
            return GS_OK;
        GS_TRY(gs_singer_take_type(w, &rows->input->type, error));
    }
}

static gs_status write_all(writer *w, const char *path, gs_export_rows *rows, gs_error *error)
{
    GS_TRY(gs_singer_prepare(w, &rows->input->type, error));
    GS_TRY(gs_singer_open(w, path, error));
    GS_TRY(gs_singer_encode(w, rows, consume, error));
    GS_TRY(gs_singer_finish(w, error));
    warn_of_null_keys(w);
    return GS_OK;
}

gs_status gs_export_singer(const char *path, gs_singer_stream stream, gs_export_rows *rows, gs_error *error)
{
    writer w = {.stream = stream, .options = rows->options, .settings = gs_singer_settings_read()};
    gs_status status = write_all(&w, path, rows, error);
    gs_singer_writer_free(&w);
    return status;
}

void gs_singer_writer_free(writer *w)
{
    gs_append_close(&w->append);
    gs_record_format_free(&w->format);
    gs_stats_free(&w->records);
    gs_stream_shape_free(&w->shape);
    gs_document_free(&w->x_hotglue);
    gs_document_free(&w->state);
    gs_buffer *buffers[] = {&w->columns, &w->opening, &w->closing, &w->head, &w->held};
    for (size_t i = 0; i < GS_COUNT(buffers); i++)
        gs_buffer_free(buffers[i]);
}
