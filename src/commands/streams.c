/* What commands ask about a stream before they read it. */
#include <sys/stat.h>
#include <unistd.h>

#include "gluestick/commands.h"

#include "base/files/path.h"
#include "base/host.h"
#include "base/suggest.h"

gs_status gs_sync_open(gs_reader **reader, const char *root, const gs_host *host, gs_error *error)
{
    GS_TRY(gs_reader_open(reader, NULL, root, host, error));
    /* A sync without records may have left only the catalog or the state. */
    static const char *const signs[] = {"sync-output", "catalog.json", "state.json"};
    for (size_t i = 0; i < GS_COUNT(signs); i++)
        if (access(gs_path_format("%s/%s", *gs_root(root) ? gs_root(root) : ".", signs[i]).text, F_OK) == 0)
            return GS_OK;
    gs_error_set(error, GS_ERROR_NOT_FOUND, "%s is no job folder: it has no sync-output",
                 GS_QUOTE_STRING(gs_reader_root(*reader)));
    gs_reader_free(*reader);
    *reader = NULL;
    return GS_ERROR_NOT_FOUND;
}

gs_status gs_reader_require(const gs_reader *reader, const char *stream, gs_error *error)
{
    if (gs_reader_files(reader, stream))
        return GS_OK;
    const gs_strings *streams = gs_reader_streams(reader);
    gs_suggestion suggestion = {.typed = gs_text_of(stream)};
    for (size_t i = 0; i < streams->count; i++)
        gs_suggestion_offer(&suggestion, streams->items[i]);
    gs_error_set(error, GS_ERROR_NOT_FOUND, "%s has no stream %s", gs_reader_input(reader), GS_QUOTE_STRING(stream));
    gs_suggestion_add_to(error, &suggestion, "");
    return GS_ERROR_NOT_FOUND;
}

gs_status gs_reader_size(int64_t *bytes, const gs_reader *reader, const char *stream, gs_error *error)
{
    GS_TRY(gs_reader_require(reader, stream, error));
    const gs_strings *files = gs_reader_files(reader, stream);
    *bytes = 0;
    for (size_t i = 0; i < files->count; i++) {
        struct stat file;
        if (stat(files->items[i], &file) != 0)
            return gs_fail_errno(error, "cannot read %s", files->items[i]);
        *bytes += file.st_size;
    }
    return GS_OK;
}
