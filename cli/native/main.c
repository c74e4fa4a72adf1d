/* The native binary. Its Parquet port is loaded when a Parquet file is first met, since Arrow's libraries take
 * more time and memory to load than many CSV jobs take to run. */
#include <dlfcn.h>

#include "gluestick/parquet.h"

#include "arrow/stream.h"
#include "cli.h"

static gs_status load_port(gs_parquet_port *port, gs_error *error)
{
    if (port->read)
        return GS_OK;
    void *library = dlopen(PARQUET_LIBRARY, RTLD_LAZY);
    gs_parquet_port (*get_port)(void) = library ? (gs_parquet_port (*)(void))dlsym(library, "gs_arrow_parquet") : NULL;
    if (!get_port)
        return gs_fail(error, GS_ERROR_HOST,
                       "this gluestick has no Parquet support. Build it again with Arrow's libparquet or pyarrow "
                       "installed, or use the gluestick that comes with the Python package (%s)",
                       dlerror());
    *port = get_port();
    return GS_OK;
}

static gs_status read_rows(struct ArrowArrayStream *rows, void *context, const char *path,
                           const gs_parquet_read_options *options, gs_error *error)
{
    gs_parquet_port *port = context;
    GS_TRY(load_port(port, error));
    return port->read(rows, port->context, path, options, error);
}

static gs_status write_rows(void *context, const char *path, struct ArrowArrayStream *rows,
                            const gs_parquet_write_options *options, gs_error *error)
{
    gs_parquet_port *port = context;
    gs_status status = load_port(port, error);
    if (status != GS_OK) {
        gs_stream_release(rows);
        return status;
    }
    return port->write(port->context, path, rows, options, error);
}

int main(int argc, char **argv)
{
    gs_parquet_port loaded = {0}, none = {0}, lazy = {&loaded, read_rows, write_rows, false};
    /* With no port, snapshots are CSV. */
    return cli_main(argc > 0 ? (size_t)argc - 1 : 0, argv + 1, (gs_host){.parquet = HAS_PARQUET ? lazy : none});
}
