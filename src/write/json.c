/* A JSON array of records, or JSON Lines. */
#include "base/file.h"
#include "write/formats.h"
#include "write/record.h"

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

gs_status gs_write_json(const gs_draft *draft, const char *path, gs_input *input, bool as_lines,
                        const gs_export_options *options, gs_error *error)
{
    static const char opening[2 + GS_SLACK] = ",{", closing[2 + GS_SLACK] = "}\n";
    writer w = {.draft = draft, .path = path, .is_array = !as_lines};
    w.format = (gs_record_format){
        .opening = as_lines ? (gs_text){opening + 1, 1} : (gs_text){opening, 2},
        .closing = {closing, as_lines ? 2 : 1},
        .keep_nulls = true,
    };
    gs_status status = gs_record_format_prepare(&w.format, &input->type, error);
    if (status == GS_OK)
        status = gs_encode_records(input, &w, consume, options->host, error);
    if (status == GS_OK && w.is_array)
        status = gs_file_write(draft->fd, w.has_rows ? GS_TEXT("]") : GS_TEXT("[]"), path, error);
    gs_record_format_free(&w.format);
    return status;
}
