/* Passes over the rows of an open snapshot. */
#include "parquet/port.h"
#include "state/snapshot/stored.h"

static gs_status read_parquet(gs_input *input, const gs_stored *stored, gs_parquet_read_options options, gs_key columns,
                              gs_error *error)
{
    options.columns = columns.count > 0 ? columns.names : NULL;
    options.column_count = columns.count;
    options.batch_bytes = GS_PARQUET_PASSING_BYTES;
    GS_TRY(gs_parquet_read(input, stored->path, &stored->footer, options, stored->host, error));
    return gs_snapshot_metadata_apply(&stored->metadata, &input->type, error);
}

gs_status gs_stored_groups(gs_input *input, const gs_stored *stored, gs_span groups, gs_key columns, gs_error *error)
{
    gs_parquet_read_options options = {.groups = stored->footer.groups + groups.start,
                                       .group_count = (size_t)(groups.end - groups.start)};
    return read_parquet(input, stored, options, columns, error);
}

gs_status gs_stored_rows(gs_input *input, const gs_stored *stored, gs_key columns, gs_error *error)
{
    struct ArrowArrayStream rows;
    *input = (gs_input){0};
    if (stored->is_loaded || !stored->path)
        return gs_table_open(input, &stored->table, error);
    if (!stored->is_csv)
        return read_parquet(input, stored, (gs_parquet_read_options){0}, columns, error);
    GS_TRY(gs_scan_rows(&rows, stored->scan, columns.count > 0 ? columns.names : NULL, columns.count, error));
    GS_TRY(gs_input_open_table(input, &rows, error));
    return gs_snapshot_metadata_apply(&stored->metadata, &input->type, error);
}

gs_status gs_stored_take_type(gs_stored *stored, gs_error *error)
{
    gs_input input;
    gs_type_free(&stored->table.type);
    gs_status status = gs_stored_rows(&input, stored, (gs_key){0}, error);
    stored->table.type = input.type;
    input.type = (gs_type){0};
    gs_input_close(&input);
    return status;
}

gs_status gs_stored_fail_unless_empty(const gs_stored *stored, gs_error *error)
{
    gs_error failure = *error;
    gs_input input;
    int64_t ready = 0;
    gs_status status = gs_stored_rows(&input, stored, (gs_key){0}, error);
    if (status == GS_OK)
        status = gs_input_peek(&ready, &input, error);
    gs_input_close(&input);
    return ready > 0 ? (*error = failure).status : status;
}
