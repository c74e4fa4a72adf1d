/* Parquet, through the host's port. */
#include "base/host.h"
#include "write/formats.h"
#include "write/storable.h"

gs_status gs_write_parquet(const gs_draft *draft, const char *path, gs_input *input, const gs_pair *metadata,
                           size_t metadata_count, const gs_export_options *options, gs_error *error)
{
    const gs_parquet_port *port;
    struct ArrowArrayStream rows;
    gs_error failure = {0};
    GS_TRY(gs_host_parquet(&port, options->host, path, error));
    GS_TRY(gs_storable_rows(&rows, &failure, input, options->stringify_objects, options->host, error));
    gs_status status = port->write(port->context, draft->path, &rows, metadata, metadata_count, error);
    if (failure.status == GS_OK)
        return gs_error_locate(error, status, "cannot write %s", path);
    *error = failure;
    return failure.status;
}
