/* A JSON array of records, or JSON Lines. */
#include "base/files/file.h"
#include "write/formats.h"
#include "write/records/record.h"
#include "write/stream_shape.h"

typedef struct writer {
    gs_record_format format; /* First, since the encoder gets its address. */
    const gs_draft *draft;
    const char *path;
    bool is_array;
    bool has_rows;
} writer;

static gs_status consume(void *context, gs_task *task, gs_error *error)
{
    writer *w = context;
    if (w->is_array && !w->has_rows)
        task->text.data[0] = '['; /* In place of the comma that every record starts with. */
    w->has_rows = true;
    return gs_file_write(w->draft->fd, gs_buffer_text(&task->text), w->path, error);
}

static gs_status write_chunks(writer *w, gs_export_rows *rows, gs_error *error)
{
    for (bool has_ended = false; !has_ended;) {
        GS_TRY(gs_record_format_prepare(&w->format, &rows->input->type, error));
        GS_TRY(gs_encode_records(rows, w, consume, error));
        GS_TRY(gs_export_rows_advance(&has_ended, rows, error));
    }
    return w->is_array ? gs_file_write(w->draft->fd, w->has_rows ? GS_TEXT("]") : GS_TEXT("[]"), w->path, error)
                       : GS_OK;
}

gs_status gs_export_json(const gs_draft *draft, const char *path, gs_export_rows *rows, bool as_lines, gs_error *error)
{
    static const char opening[2 + GS_SLACK] = ",{", closing[2 + GS_SLACK] = "}\n";
    writer w = {.draft = draft, .path = path, .is_array = !as_lines};
    w.format = (gs_record_format){
        .opening = as_lines ? (gs_text){opening + 1, 1} : (gs_text){opening, 2},
        .closing = {closing, as_lines ? 2 : 1},
        .keep_nulls = true,
        .omit_point_zero = rows->options->omit_point_zero,
    };
    gs_stream_shape hint = {0}; /* Which tells where decimals are numbers. */
    gs_output_name name = {rows->name, rows->name};
    gs_status status = gs_stream_shape_find(&hint, name, &rows->input->type, false, rows->options, error);
    w.format.shape = &hint.shape;
    if (status == GS_OK)
        status = write_chunks(&w, rows, error);
    gs_record_format_free(&w.format);
    gs_stream_shape_free(&hint);
    return status;
}
