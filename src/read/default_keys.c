/* The keys of a job's input stream, for a caller that has no reader. */
#include <stdatomic.h>

#include "base/files/path.h"
#include "base/files/stamp.h"
#include "base/host.h"
#include "base/memory.h"
#include "publish/publish.h"
#include "read/reader.h"

typedef struct listing {
    gs_reader *reader;
    gs_stamp folder, catalog; /* The catalog decides which stream some files belong to. */
} listing;

/* A job exports each of its streams in turn, and listing the folder for each would take quadratic time, so the last
 * listing is kept. Whoever uses it takes it out, which needs no lock. */
static _Atomic(listing *) kept;

static void free_listing(listing *files)
{
    if (files)
        gs_reader_free(files->reader);
    free(files);
}

static gs_status list_files(listing **files, const char *root, const gs_host *host, gs_error *error)
{
    gs_short_path input = gs_path_format("%s/sync-output", root);
    listing now = {NULL, gs_stamp_of(input.text), gs_stamp_of(gs_path_format("%s/catalog.json", root).text)};
    now.folder.is_settled &= !gs_publish_holds_back(input.text);

    const listing *last = *files;
    if (last && now.folder.is_settled && gs_stamp_is_current(last->folder, now.folder) &&
        gs_stamp_is_current(last->catalog, now.catalog) && strcmp(last->reader->given_root, root) == 0) {
        last->reader->host = host ? *host : (gs_host){0};
        return GS_OK;
    }
    free_listing(*files);
    GS_TRY(gs_allocate(*files, 1, error));
    **files = now;
    gs_host quiet = host ? *host : (gs_host){0}; /* What the folder holds is news for whoever reads it. */
    quiet.warn = NULL;
    return gs_reader_open(&(*files)->reader, NULL, root, &quiet, error);
}

gs_status gs_default_keys(gs_strings *keys, const char *root, const char *stream, const gs_host *host, gs_error *error)
{
    listing *files = atomic_exchange(&kept, NULL);
    gs_status status = list_files(&files, gs_root(root), host, error);
    if (status == GS_OK) {
        status = gs_reader_keys(keys, files->reader, stream, error);
        files = atomic_exchange(&kept, files);
    }
    free_listing(files);
    return status;
}
