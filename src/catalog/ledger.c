#include "catalog/ledger.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/files/path.h"
#include "publish/publish.h"

static gs_status index_files(gs_ledger *ledger, const char *path, gs_error *error)
{
    const gs_json *root = ledger->document.root, *format = gs_json_get(root, "format");
    ledger->entries = gs_json_get(root, "entries");
    if (!gs_json_is(format, GS_JSON_INTEGER) || !gs_text_is(gs_json_text(format), GS_LEDGER_FORMAT) ||
        !gs_json_is(ledger->entries, GS_JSON_ARRAY))
        return gs_fail(error, GS_ERROR_DATA, "%s is damaged, or was written by a later release of gluestick", path);
    GS_JSON_EACH_ITEM (entry, ledger->entries) {
        const gs_json *file = gs_json_get(entry, "file");
        if (gs_json_is(file, GS_JSON_STRING))
            GS_TRY(gs_json_index_add(&ledger->files, gs_json_text(file), entry, error));
    }
    return GS_OK;
}

gs_status gs_ledger_read(gs_ledger *ledger, const char *input, const gs_host *host, gs_error *error)
{
    struct stat found;
    bool is_file = stat(input, &found) == 0 && !S_ISDIR(found.st_mode);
    gs_short_path path = gs_path_format("%s/" GS_LEDGER_NAME, is_file ? gs_path_parent(input).text : input);
    char *current;
    GS_TRY(gs_publish_resolve(&current, path.text, host, error));
    gs_status status = current ? gs_document_read(&ledger->document, current, error) : GS_OK;
    free(current);
    GS_TRY(status);
    return ledger->document.root ? index_files(ledger, path.text, error) : GS_OK;
}

void gs_ledger_free(gs_ledger *ledger)
{
    gs_document_free(&ledger->document);
    gs_json_index_free(&ledger->files);
    *ledger = (gs_ledger){0};
}

const gs_json *gs_ledger_find(const gs_ledger *ledger, const char *path)
{
    return gs_json_index_find(&ledger->files, gs_text_of(gs_path_name(path)));
}

const gs_json *gs_ledger_find_loaded(const gs_ledger *ledger, const char *path)
{
    const gs_json *entry = gs_ledger_find(ledger, path);
    return gs_json_get(entry, "stream") ? entry : NULL;
}

const gs_json *gs_ledger_shared(const gs_ledger *ledger, const gs_json *holder, const char *key)
{
    const gs_json *digest = gs_json_get(holder, key);
    if (!gs_json_is(digest, GS_JSON_STRING))
        return NULL;
    return gs_json_find(gs_json_get(ledger->document.root, "shared"), gs_json_text(digest));
}
