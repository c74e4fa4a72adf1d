/* Opening a reader. Finding its streams can take a plan, which in turn asks a reader for its files. */
#include <unistd.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "read/reader.h"

static gs_status open_reader(gs_reader *reader, const char *input, const char *root, gs_error *error)
{
    char here[PATH_MAX];
    /* A process whose directory was removed can still read by absolute paths. */
    GS_TRY(gs_string_copy(&reader->base, getcwd(here, sizeof here), error));
    GS_TRY(gs_string_copy(&reader->given_root, gs_root(root), error));
    GS_TRY(gs_path_absolute(&reader->root, reader->given_root, reader->base, error));
    GS_TRY(input ? gs_string_copy(&reader->input, input, error)
                 : gs_path_join(&reader->input, reader->given_root, "sync-output", error));
    GS_TRY(gs_discover_streams(reader, error));
    return gs_ledger_read(&reader->ledger, reader->input, &reader->host, error);
}

gs_status gs_reader_open(gs_reader **reader, const char *input, const char *root, const gs_host *host, gs_error *error)
{
    GS_TRY(gs_allocate(*reader, 1, error));
    if (host)
        (*reader)->host = *host;
    gs_status status = open_reader(*reader, input, root, error);
    if (status != GS_OK) {
        gs_reader_free(*reader);
        *reader = NULL;
    }
    return status;
}
