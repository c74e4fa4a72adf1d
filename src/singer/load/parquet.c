/* From a spool to Parquet. The storage of each column was chosen so that every cell converts exactly. */
#include "arrow/json_column.h"
#include "arrow/stream.h"
#include "base/memory.h"
#include "base/simd/simd.h"
#include "parquet/port.h"
#include "singer/load/load.h"
#include "text/json/write.h"
#include "text/number/number.h"

typedef struct conversion {
    const gs_loaded_stream *stream;
    const gs_host *host;
    gs_spool_pass pass;
    gs_type type;
    gs_builder rows;
} conversion;

static void append_text(gs_builder *builder, gs_text raw)
{
    gs_text text = gs_csv_unquote(raw);
    size_t start = builder->bytes.size;
    char *room = text.size < raw.size ? gs_buffer_reserve(&builder->bytes, text.size) : NULL;
    if (room)
        gs_buffer_commit(&builder->bytes, gs_simd_best()->halve_quotes(room, text.data, text.size, '"'));
    else
        gs_buffer_append_text(&builder->bytes, text);
    gs_builder_end_text(builder, start);
}

static void append_cell(gs_builder *builder, gs_value_kind storage, gs_text raw)
{
    union {
        int64_t integer;
        double number;
        char truth;
    } value = {0};
    gs_instant time = {0};
    switch (storage) {
    case GS_VALUE_INTEGER:
        gs_int64_parse_padded(&value.integer, raw);
        break;
    case GS_VALUE_DOUBLE:
        gs_double_parse_padded(&value.number, raw);
        break;
    case GS_VALUE_BOOLEAN:
        value.truth = raw.data[0] == 't';
        break;
    case GS_VALUE_DATETIME:
        gs_text_to_instant(&time, gs_csv_unquote(raw), (gs_notation){0});
        gs_instant_to_ticks(&value.integer, time, GS_MICROS_PER_SECOND);
        break;
    default:
        append_text(builder, raw);
        return;
    }
    gs_builder_append_fixed(builder, &value);
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    conversion *c = state;
    GS_TRY(gs_spool_pass_next(&c->pass, c->host, error));
    const gs_csv_chunk *chunk = &c->pass.chunk;
    size_t count = gs_csv_row_count(chunk);
    if (count == 0)
        return GS_OK;
    for (size_t column = 0; column < c->type.child_count; column++) {
        gs_builder *builder = &c->rows.children[column];
        gs_value_kind storage = gs_loaded_column_at(c->stream, column)->storage;
        for (const gs_csv_row *row = gs_csv_rows(chunk), *end = row + count; row < end; row++) {
            gs_text raw = column < row->width ? gs_csv_raw_cell(chunk, *row, column) : GS_TEXT("");
            if (raw.size > 0)
                append_cell(builder, storage, raw);
            else
                gs_builder_append_nulls(builder, 1);
        }
    }
    gs_builder_end_nested(&c->rows, count);
    return gs_builder_finish(batch, &c->rows, error);
}

static void free_conversion(void *state)
{
    conversion *c = state;
    gs_spool_pass_close(&c->pass);
    gs_builder_free(&c->rows);
    gs_type_free(&c->type);
    free(c);
}

static gs_status prepare(conversion *c, gs_loaded_stream *stream, gs_error *error)
{
    GS_TRY(gs_type_nest(&c->type, GS_KIND_STRUCT, stream->names.count, error));
    for (size_t i = 0; i < stream->names.count; i++) {
        gs_value_type values = {.kind = gs_loaded_column_at(stream, i)->storage};
        gs_type type = gs_type_of_values(values, &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_32));
        GS_TRY(gs_type_copy(&c->type.children[i], &type, stream->names.items[i].data, error));
    }
    GS_TRY(gs_builder_init(&c->rows, &c->type, error));
    return gs_spool_pass_open(&c->pass, &stream->spool, error);
}

static gs_status write_draft(const gs_draft *draft, gs_load *load, gs_loaded_stream *stream, gs_error *error)
{
    gs_buffer *keys = &load->scratch;
    keys->size = 0;
    gs_json_write_strings(keys, &stream->keys);
    gs_buffer_append_char(keys, '\0');
    GS_TRY(gs_buffer_check(keys, error));

    conversion *c;
    GS_TRY(gs_allocate(c, 1, error));
    *c = (conversion){.stream = stream, .host = load->reader.options.host};
    gs_status status = prepare(c, stream, error);
    if (status != GS_OK) {
        free_conversion(c);
        return status;
    }
    struct ArrowArrayStream rows;
    GS_TRY(gs_stream_new(&rows, &c->type, (gs_source){c, next_batch, free_conversion}, error));
    gs_pair metadata = {"key_properties", keys->data};
    gs_parquet_write_options options = {.metadata = &metadata, .metadata_count = stream->has_keys};
    return gs_parquet_write(draft->path, stream->spool.path, &rows, &options, load->reader.options.host, error);
}

gs_status gs_load_write_parquet(gs_load *load, gs_loaded_stream *stream, gs_error *error)
{
    gs_draft draft;
    GS_TRY(gs_draft_open(&draft, stream->spool.path, error));
    gs_status status = write_draft(&draft, load, stream, error);
    gs_draft_pause(&draft);
    gs_draft_close(&stream->spool.draft);
    stream->spool.draft = draft;
    return status;
}
