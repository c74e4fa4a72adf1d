/* Parquet, through the host's port. */
#include <stdlib.h>

#include "base/host.h"
#include "parquet/pandas.h"
#include "parquet/port.h"
#include "text/json/write.h"
#include "write/formats.h"
#include "write/parquet/chunks.h"
#include "write/parquet/storable.h"

static gs_status write_rows(const gs_draft *draft, const char *path, struct ArrowArrayStream *stream,
                            const gs_export_rows *rows, gs_error *error)
{
    const gs_export_options *options = rows->options;
    gs_buffer list = {0};
    gs_names nullable = {0};
    char *names = NULL, *pandas = NULL;
    gs_json_write_strings(&list, rows->keys);
    gs_status status = gs_buffer_take_string(&names, &list, error);
    if (status == GS_OK)
        status = gs_names_add_all(&nullable, options->nullable_columns, options->nullable_count, error);
    if (status == GS_OK)
        status = gs_pandas_metadata_write(&pandas, &nullable, &rows->input->type, error);
    gs_pair pairs[] = {{"key_properties", names}, {GS_PANDAS_KEY, pandas}};
    gs_parquet_write_options file = {pairs, pandas ? 2 : 1, .group_rows = options->row_group_size};
    if (status == GS_OK)
        status = gs_parquet_write(draft->path, path, stream, &file, options->host, error);
    gs_stream_release(stream);
    gs_names_free(&nullable);
    free(names);
    free(pandas);
    return status;
}

static gs_status write_chunks(const gs_draft *draft, const char *path, gs_export_rows *rows, gs_error *error)
{
    gs_parquet_chunks chunks = {0};
    gs_input united = {0};
    struct ArrowArrayStream stream;
    gs_status status = gs_parquet_chunks_unite(&united, &chunks, rows, path, error);
    if (status == GS_OK) {
        gs_type_free(&rows->input->type);
        status = gs_type_copy(&rows->input->type, &united.type, NULL, error);
    }
    if (status == GS_OK)
        status = gs_input_to_stream(&stream, &united, error);
    if (status == GS_OK)
        status = write_rows(draft, path, &stream, rows, error);
    gs_input_close(&united);
    gs_parquet_chunks_free(&chunks);
    return status;
}

gs_status gs_export_parquet(const gs_draft *draft, const char *path, gs_export_rows *rows, gs_error *error)
{
    if (rows->options->chunks.next) {
        GS_TRY(write_chunks(draft, path, rows, error));
    } else {
        struct ArrowArrayStream stream;
        GS_TRY(gs_storable_export_rows(&stream, rows, error));
        GS_TRY(write_rows(draft, path, &stream, rows, error));
    }
    for (size_t i = 0; i < rows->keys->count && rows->count > 0; i++)
        if (gs_type_find(&rows->input->type, rows->keys->items[i]) == SIZE_MAX)
            gs_host_warn(rows->options->host, "%s: the key %s is not a column", GS_QUOTE_STRING(rows->name),
                         GS_QUOTE_STRING(rows->keys->items[i]));
    return gs_rejects_flush(&rows->rejects, error);
}
