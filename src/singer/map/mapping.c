/* Records through the mapping engine, which works on tables: each field is a column of JSON, so no value changes. */
#include "gluestick/mapping.h"

#include "arrow/cell_format.h"
#include "arrow/json_column.h"
#include "base/memory.h"
#include "catalog/schema/of_type.h"
#include "singer/map/map.h"
#include "text/json/write.h"

void gs_waiting_records_free(gs_waiting_records *waiting)
{
    gs_input_close(&waiting->mapped);
    gs_builder_free(&waiting->rows);
    gs_type_free(&waiting->type);
    gs_names_free(&waiting->names);
    gs_buffer_free(&waiting->envelopes);
    *waiting = (gs_waiting_records){0};
}

static gs_status take_waiting(struct ArrowArray *batch, void *state, gs_error *error)
{
    gs_waiting_records *waiting = state;
    return waiting->envelopes.size > 0 ? gs_builder_finish(batch, &waiting->rows, error) : GS_OK;
}

static void keep_waiting(void *state)
{
    (void)state;
}

/* This may be a worker, which must leave the real host to the calling thread. */
static void warn_later(void *context, const char *message)
{
    gs_mapped_stream *stream = context;
    gs_problem(stream->waiting.reader, GS_PROBLEM_WARNING, &stream->stream, NULL, "%s", message);
}

/* Starts the table afresh with the columns that `names` has, and binds the last steps to what is made of it. */
static gs_status bind_columns(gs_mapper *mapper, gs_mapped_stream *stream, bool warns, gs_error *error)
{
    gs_waiting_records *waiting = &stream->waiting;
    gs_input_close(&waiting->mapped);
    gs_builder_free(&waiting->rows);
    gs_type_free(&waiting->type);
    GS_TRY(gs_type_nest(&waiting->type, GS_KIND_STRUCT, waiting->names.count, error));
    for (size_t i = 0; i < waiting->names.count; i++) {
        gs_type *column = &waiting->type.children[i];
        GS_TRY(gs_type_copy(column, &GS_TYPE_JSON, waiting->names.items[i].data, error));
        if (i < stream->steps.before_mapping.outputs.count)
            GS_TRY(gs_step_plan_declare(column, &stream->steps.before_mapping, i, error));
    }
    GS_TRY(gs_builder_init(&waiting->rows, &waiting->type, error));

    struct ArrowArrayStream rows, mapped;
    waiting->reader = &mapper->reader;
    waiting->host = (gs_host){.context = stream, .warn = warns ? warn_later : NULL, .threads = 1};
    GS_TRY(gs_stream_new(&rows, &waiting->type, (gs_source){waiting, take_waiting, keep_waiting}, error));
    GS_TRY(gs_map_rows(&mapped, &rows, stream->steps.mapping, &(gs_map_options){.host = &waiting->host}, error));
    GS_TRY(gs_input_open_table(&waiting->mapped, &mapped, error));
    mapper->text.size = 0;
    GS_TRY(gs_table_write_schema(&mapper->text, &waiting->mapped.type, error));
    return gs_stream_steps_bind_last(&stream->steps, gs_buffer_text(&mapper->text), error);
}

gs_status gs_mapper_bind_mapping(gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error)
{
    const gs_names *declared = &stream->steps.before_mapping.outputs;
    gs_waiting_records_free(&stream->waiting);
    for (size_t i = 0; i < declared->count; i++)
        GS_TRY(gs_names_add(NULL, &stream->waiting.names, declared->items[i], error));
    return bind_columns(mapper, stream, true, error);
}

/* A field that the mapping leaves out is null in the table. */
static gs_status write_record(gs_buffer *out, gs_cell row, gs_error *error)
{
    out->size = 0;
    gs_buffer_append_char(out, '{');
    for (size_t i = 0; i < row.type->child_count; i++) {
        gs_cell cell = gs_cell_field(row, i);
        if (gs_cell_is_missing(cell))
            continue;
        gs_json_write_key(out, gs_text_of(gs_type_name(&row.type->children[i])));
        GS_TRY(gs_cell_write_json(out, cell, false, error));
    }
    gs_buffer_append_char(out, '}');
    return GS_OK;
}

static gs_status send_waiting(gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error)
{
    gs_input *mapped = &stream->waiting.mapped;
    GS_TRY(gs_buffer_check(&stream->waiting.envelopes, error));
    for (gs_text envelopes = gs_buffer_text(&stream->waiting.envelopes); envelopes.size > 0; mapped->taken++) {
        int64_t ready;
        GS_TRY(gs_input_peek(&ready, mapped, error));
        gs_text envelope = gs_take_line(&envelopes);
        gs_cell row = gs_cell_at(&mapped->type, gs_shared_array(mapped->batch), mapped->taken);
        GS_TRY(write_record(&mapper->text, row, error));
        GS_TRY(gs_mapper_send_record(mapper, stream, (gs_text){envelope.data, envelope.size - 1}, error));
    }
    stream->waiting.envelopes.size = 0;
    return GS_OK;
}

gs_status gs_mapper_end_mapping(gs_mapped_stream *stream, gs_error *error)
{
    return stream->waiting.reader ? gs_input_peek(&(int64_t){0}, &stream->waiting.mapped, error) : GS_OK;
}

/* A field that the SCHEMA lacks may be a source too, and then the SCHEMA that goes out gains its target. */
static gs_status add_undeclared(gs_mapper *mapper, gs_mapped_stream *stream, const gs_json *record, gs_error *error)
{
    gs_names *names = &stream->waiting.names;
    size_t count = names->count, index = GS_NO_INDEX;
    GS_JSON_EACH_MEMBER (key, record)
        if ((index = gs_names_find_near(names, gs_json_text(key), index + 1)) == GS_NO_INDEX)
            GS_TRY(gs_names_add(&index, names, gs_json_text(key), error));
    if (names->count == count)
        return GS_OK;
    GS_TRY(send_waiting(mapper, stream, error));
    GS_TRY(bind_columns(mapper, stream, false, error));
    return gs_mapper_send_schema(mapper, stream, error);
}

static gs_status add_record(gs_waiting_records *waiting, const gs_json *record, gs_error *error)
{
    int64_t length = gs_builder_length(&waiting->rows);
    size_t index = GS_NO_INDEX;
    GS_JSON_EACH_MEMBER (key, record) {
        index = gs_names_find_near(&waiting->names, gs_json_text(key), index + 1);
        GS_TRY(gs_builder_append_json(&waiting->rows.children[index], key + 1, error));
    }
    for (size_t i = 0; i < waiting->names.count; i++)
        if (gs_builder_length(&waiting->rows.children[i]) == length)
            gs_builder_append_nulls(&waiting->rows.children[i], 1);
    gs_builder_end_nested(&waiting->rows, 1);
    return GS_OK;
}

gs_status gs_mapper_map_lines(gs_mapper *mapper, gs_mapped_stream *stream, gs_text lines, gs_error *error)
{
    gs_buffer *envelopes = &stream->waiting.envelopes;
    while (lines.size > 0) {
        const gs_json *message;
        GS_TRY(gs_json_parse(&message, &mapper->parser, gs_take_line(&lines), GS_JSON_STRICT, error));
        const gs_json *record = gs_json_get(message, "record");
        GS_TRY(add_undeclared(mapper, stream, record, error));
        GS_TRY(add_record(&stream->waiting, record, error));
        gs_mapper_write_envelope(envelopes, stream, message, (const char *[]){"record", NULL});
        gs_buffer_append_text(envelopes, GS_TEXT(",\"record\":\n"));
    }
    return send_waiting(mapper, stream, error);
}
