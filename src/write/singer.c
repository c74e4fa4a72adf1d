/* One SCHEMA, the RECORDs and one STATE.
 *
 * The SCHEMA comes first, yet must fit the last row. Rows are encoded only once: the SCHEMA that fits the first of
 * them is written, and in the rare case that later ones widen it, it is replaced and the records are moved. */
#include <inttypes.h>

#include "arrow/json_column.h"
#include "base/host.h"
#include "base/memory.h"
#include "catalog/schema.h"
#include "text/json/write.h"
#include "write/keys.h"
#include "write/singer_writer.h"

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
    gs_schema_write_stream(out, w->format.shape, &w->records, w->options->loose_arrays);
    gs_json_write_key(out, GS_TEXT("key_properties"));
    gs_keys_write(out, w->stream.keys);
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

gs_status gs_singer_note_rows(writer *w, gs_record_state *state, int64_t count, gs_error *error)
{
    w->records.object_count += count;
    for (size_t i = 0; i < w->format.field_count; i++) {
        gs_json_stats *field = gs_json_stats_field_at(&w->records, i);
        int64_t nulls = state->null_counts[i], present = field->count + count - (w->format.keep_nulls ? 0 : nulls);
        if (w->format.fields[i].way == GS_ENCODING_CONFORMED) {
            GS_TRY(gs_json_stats_merge(field, &state->seen[i], error));
            gs_json_stats_free(&state->seen[i]);
        }
        field->count = present;
        field->kinds |= nulls > 0 ? GS_HAS(GS_JSON_NULL) : 0;
        w->null_counts[i] += nulls;
    }
    return GS_OK;
}

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    writer *w = context;
    GS_TRY(gs_singer_note_rows(w, task->state, task->count, error));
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

static gs_status write_state(writer *w, gs_error *error)
{
    gs_buffer *out = &w->held;
    out->size = 0;
    if (!gs_write_state_message(out, w->state.root))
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
    if (!w->options->omit_state)
        GS_TRY(write_state(w, error));
    GS_TRY(gs_host_check(w->options->host, error));
    return gs_append_commit(&w->append, error);
}

static gs_status load_shape(writer *w, bool uses_catalog, gs_error *error)
{
    const gs_export_options *options = w->options;
    if (uses_catalog || options->catalog_stream) {
        GS_TRY(gs_catalog_open(&w->catalog, options->root, error));
        const char *name = gs_catalog_entry(w->catalog, gs_text_of(w->stream.name)) ? w->stream.name : w->stream.source;
        GS_TRY(
            gs_catalog_shape(&w->shape, w->catalog, options->catalog_stream ? options->catalog_stream : name, error));
        w->format.objects_as_text = false;
    } else if (options->schema) {
        GS_TRY(gs_document_parse(&w->schema_text, gs_text_of(options->schema), "the schema", error));
        GS_TRY(gs_shape_compile(&w->shape, w->schema_text.root, error));
    } else {
        return GS_OK;
    }
    w->format.shape = &w->shape;
    return GS_OK;
}

/* Notes what the columns' types say. The rest is learnt from the rows. */
static gs_status describe_columns(writer *w, const gs_type *type, gs_error *error)
{
    w->records = (gs_json_stats){.kinds = GS_HAS(GS_JSON_OBJECT), .lists_all_fields = true};
    for (size_t i = 0, guess = 0; i < type->child_count; i++) {
        const gs_type *column = &type->children[i];
        const gs_record_field *how = &w->format.fields[i];
        gs_json_stats *field;
        GS_TRY(gs_json_stats_field(&field, &w->records, gs_text_of(gs_type_name(column)), &guess, error));
        if (how->way == GS_ENCODING_CONFORMED)
            continue;
        if (how->objects_as_text && gs_kind_is_nested(gs_type_values(column)->kind))
            field->kinds = GS_HAS(GS_JSON_STRING);
        else
            GS_TRY(gs_json_stats_from_type(field, column, error));
    }
    return gs_allocate(w->null_counts, type->child_count, error);
}

gs_singer_settings gs_singer_settings_read(void)
{
    return (gs_singer_settings){gs_setting_is_on("USE_CATALOG_SCHEMA"), gs_setting_is_on("INCLUDE_ALL_UNIFIED_FIELDS")};
}

gs_status gs_singer_prepare(writer *w, const gs_type *type, gs_error *error)
{
    const gs_export_options *options = w->options;
    bool uses_catalog = w->settings.uses_catalog;
    bool keeps_by_habit = options->habits == GS_HABITS_POLARS || uses_catalog ||
                          (options->schema_is_model && w->settings.includes_all_unified_fields);
    bool keep_nulls = options->nulls == GS_NULLS_BY_HABIT ? keeps_by_habit : options->nulls == GS_NULLS_KEEP;

    write_message_start(&w->opening, "RECORD", w->stream.name);
    gs_buffer_append_text(&w->opening, GS_TEXT(",\"record\":{"));
    gs_buffer_append_text(&w->closing, GS_TEXT("}}\n"));
    GS_TRY(gs_buffer_check(&w->opening, error));
    GS_TRY(gs_buffer_check(&w->closing, error));
    w->format = (gs_record_format){
        .opening = gs_buffer_text(&w->opening),
        .closing = gs_buffer_text(&w->closing),
        .keep_nulls = keep_nulls,
        .objects_as_text = options->objects_as_text && options->habits != GS_HABITS_POLARS,
        .trim_nulls = options->trim_nested_nulls &&
                      (!keep_nulls || (options->habits == GS_HABITS_POLARS && options->nulls == GS_NULLS_BY_HABIT)),
        .null_booleans_as_false = options->null_booleans_as_false,
        .notes_values = true,
    };
    if (options->x_hotglue)
        GS_TRY(gs_document_parse(&w->x_hotglue, gs_text_of(options->x_hotglue), "x-hotglue", error));
    GS_TRY(gs_document_parse(&w->state, gs_text_of(options->state ? options->state : "{}"), "the state", error));
    GS_TRY(load_shape(w, uses_catalog, error));
    GS_TRY(gs_record_format_prepare(&w->format, type, error));
    return describe_columns(w, type, error);
}

void gs_singer_warn_of_null_key(const writer *w, const char *key, int64_t null_count)
{
    if (null_count > 0)
        gs_host_warn(w->options->host, "%s: the key %s is null in %" PRId64 " of %" PRId64 " rows",
                     GS_QUOTE_STRING(w->stream.name), GS_QUOTE_STRING(key), null_count, w->records.object_count);
}

static void warn_of_null_keys(const writer *w, const gs_type *type)
{
    for (size_t i = 0; i < w->stream.keys->count; i++) {
        const char *key = w->stream.keys->items[i];
        size_t column = gs_type_find(type, key);
        if (column != SIZE_MAX)
            gs_singer_warn_of_null_key(w, key, w->null_counts[column]);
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

static gs_status write_all(writer *w, const char *path, gs_input *input, gs_error *error)
{
    GS_TRY(gs_singer_prepare(w, &input->type, error));
    GS_TRY(gs_singer_open(w, path, error));
    GS_TRY(gs_encode_records(input, w, consume, w->options->host, error));
    GS_TRY(gs_singer_finish(w, error));
    warn_of_null_keys(w, &input->type);
    return GS_OK;
}

gs_status gs_write_singer(const char *path, gs_singer_stream stream, gs_input *input, const gs_export_options *options,
                          gs_error *error)
{
    writer w = {.stream = stream, .options = options, .settings = gs_singer_settings_read()};
    gs_status status = write_all(&w, path, input, error);
    gs_singer_writer_free(&w);
    return status;
}

void gs_singer_writer_free(writer *w)
{
    gs_append_close(&w->append);
    gs_record_format_free(&w->format);
    gs_json_stats_free(&w->records);
    gs_shape_free(&w->shape);
    gs_document_free(&w->schema_text);
    gs_document_free(&w->x_hotglue);
    gs_document_free(&w->state);
    gs_catalog_close(w->catalog);
    free(w->null_counts);
    gs_buffer *buffers[] = {&w->opening, &w->closing, &w->head, &w->held};
    for (size_t i = 0; i < GS_COUNT(buffers); i++)
        gs_buffer_free(buffers[i]);
}
