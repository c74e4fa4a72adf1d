#include "state/snapshot/result.h"

#include <stdlib.h>

#include "base/host.h"
#include "parquet/pandas.h"
#include "value/dialect.h"
#include "write/parquet/storable.h"

static gs_status stream_without_json(struct ArrowArrayStream *rows, const gs_stored *stored, const gs_host *host,
                                     gs_error *error)
{
    gs_input input = {0};
    gs_table typed = {0};
    struct ArrowArrayStream storable;
    gs_status status = gs_table_open(&input, &stored->table, error);
    if (status == GS_OK)
        status = gs_storable_rows(&storable, &input, false, host, error);
    if (status == GS_OK)
        status = gs_table_collect(&typed, &storable, error);
    if (status == GS_OK)
        status = gs_table_stream(rows, &typed, error);
    gs_input_close(&input);
    gs_table_free(&typed);
    return stored->path ? gs_error_locate(error, status, "%s", stored->path) : status;
}

gs_status gs_result_from_stored(gs_snapshot *result, const gs_stored *stored, const gs_snapshot_options *options,
                                gs_error *error)
{
    const gs_type *type = &stored->table.type;
    *result = (gs_snapshot){.is_csv = stored->is_csv};
    gs_status status = !gs_dialect_rules_of(options->dialect)->has_object_columns && gs_type_holds(type, GS_KIND_JSON)
                           ? stream_without_json(&result->rows, stored, options->host, error)
                           : gs_table_stream(&result->rows, &stored->table, error);
    if (status == GS_OK)
        status = gs_pandas_metadata_write(&result->pandas, &stored->metadata.nullable, type, error);
    if (status != GS_OK)
        gs_snapshot_free(result);
    return status;
}

void gs_snapshot_free(gs_snapshot *snapshot)
{
    if (!snapshot)
        return;
    gs_stream_release(&snapshot->rows);
    free(snapshot->pandas);
    *snapshot = (gs_snapshot){0};
}

void gs_log_missing_snapshot(const char *folder, const char *name, const gs_host *host, int64_t started)
{
    gs_host_info(host, started, "%s: no snapshot in %s", name, *folder ? folder : ".");
}
