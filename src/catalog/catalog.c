#include "catalog/catalog.h"

#include <stdatomic.h>

#include "gluestick/read.h"

#include "base/files/path.h"
#include "base/files/stamp.h"
#include "base/host.h"
#include "base/memory.h"
#include "catalog/document.h"
#include "catalog/schema/write.h"
#include "publish/publish.h"

struct gs_catalog {
    char *path;
    gs_stamp stamp;
    gs_document document;
    gs_json_index entries;
};

/* A job asks about each of its streams in turn, and catalogs run to megabytes, so the last one closed is kept.
 * Whoever opens it takes it out, which needs no lock. */
static _Atomic(gs_catalog *) kept;

static void free_catalog(gs_catalog *catalog)
{
    if (!catalog)
        return;
    free(catalog->path);
    gs_document_free(&catalog->document);
    gs_json_index_free(&catalog->entries);
    free(catalog);
}

/* The first entry to claim a name keeps it. */
static gs_status claim(gs_catalog *catalog, const gs_json *name, bool as_file_name, const gs_json *entry,
                       gs_error *error)
{
    if (!gs_json_is(name, GS_JSON_STRING))
        return GS_OK;
    char *copy;
    GS_TRY(gs_text_copy(&copy, gs_json_text(name), error));
    if (as_file_name)
        gs_path_to_file_name(copy);
    gs_status status = gs_json_index_add(&catalog->entries, gs_text_of(copy), entry, error);
    free(copy);
    return status;
}

static gs_status index_entries(gs_catalog *catalog, gs_error *error)
{
    const gs_json *streams = gs_json_get(catalog->document.root, "streams");
    const gs_json *root = catalog->document.root;
    if (root && !gs_json_is(streams, GS_JSON_ARRAY) && !(root->kind == GS_JSON_OBJECT && root->size == 0))
        return gs_fail(error, GS_ERROR_DATA, "%s: a catalog is an object with a list of \"streams\"", catalog->path);

    GS_JSON_EACH_ITEM (entry, streams) {
        const gs_json *name = gs_json_get(entry, "stream"), *id = gs_json_get(entry, "tap_stream_id");
        if (gs_json_is(name, GS_JSON_STRING) && gs_json_is(id, GS_JSON_STRING) &&
            gs_text_equal(gs_json_text(name), gs_json_text(id)))
            GS_TRY(claim(catalog, name, false, entry, error));
    }
    for (int round = 0; round < 4; round++)
        GS_JSON_EACH_ITEM (entry, streams)
            GS_TRY(
                claim(catalog, gs_json_get(entry, round % 2 ? "tap_stream_id" : "stream"), round >= 2, entry, error));
    return GS_OK;
}

static gs_status load(gs_catalog *catalog, const char *path, gs_stamp stamp, gs_error *error)
{
    catalog->stamp = stamp;
    GS_TRY(gs_string_copy(&catalog->path, path, error));
    GS_TRY(gs_document_read(&catalog->document, path, error));
    return index_entries(catalog, error);
}

/* A job may be holding back a catalog that it has loaded. */
static gs_status find_catalog(char **path, const char *root, gs_error *error)
{
    char *own;
    GS_TRY(gs_path_join(&own, gs_root(root), "catalog.json", error));
    gs_status status = gs_publish_resolve(path, own, NULL, error);
    if (status == GS_OK && !*path)
        *path = own;
    else
        free(own);
    return status;
}

gs_status gs_catalog_open(gs_catalog **catalog, const char *root, gs_error *error)
{
    char *path;
    GS_TRY(find_catalog(&path, root, error));
    gs_stamp stamp = gs_stamp_of(path);

    gs_status status = GS_OK;
    *catalog = atomic_exchange(&kept, NULL);
    if (!*catalog || strcmp((*catalog)->path, path) != 0 || !gs_stamp_is_current((*catalog)->stamp, stamp)) {
        free_catalog(*catalog);
        status = gs_allocate(*catalog, 1, error);
        if (status == GS_OK)
            status = load(*catalog, path, stamp, error);
    }
    if (status != GS_OK) {
        free_catalog(*catalog);
        *catalog = NULL;
    }
    free(path);
    return status;
}

void gs_catalog_close(gs_catalog *catalog)
{
    if (catalog)
        free_catalog(atomic_exchange(&kept, catalog));
}

bool gs_catalog_exists(const gs_catalog *catalog)
{
    return catalog->document.root != NULL;
}

const gs_json *gs_catalog_entry(const gs_catalog *catalog, gs_text stream)
{
    return gs_json_index_find(&catalog->entries, stream);
}

gs_status gs_catalog_shape(gs_shape *shape, const gs_catalog *catalog, const char *stream, gs_error *error)
{
    const gs_json *schema = gs_json_get(gs_catalog_entry(catalog, gs_text_of(stream)), "schema");
    if (!gs_json_is(schema, GS_JSON_OBJECT))
        return gs_fail(error, GS_ERROR_NOT_FOUND, "%s %s the stream %s", catalog->path,
                       gs_catalog_exists(catalog) ? "has no schema for" : "does not exist, so there is no schema for",
                       GS_QUOTE_STRING(stream));
    gs_status status = gs_shape_compile(shape, schema, error);
    gs_shape_keep_only_properties(shape);
    return gs_error_locate(error, status, "%s: stream %s", catalog->path, GS_QUOTE_STRING(stream));
}

gs_status gs_keys_from_json(gs_strings *keys, const gs_json *names, gs_error *error)
{
    if (gs_json_is(names, GS_JSON_STRING) && names->size > 0)
        return gs_strings_add(keys, gs_json_text(names), error);
    GS_JSON_EACH_ITEM (name, names) {
        if (name->kind != GS_JSON_STRING)
            return gs_fail(error, GS_ERROR_DATA, "the keys are not a list of names");
        GS_TRY(gs_strings_add(keys, gs_json_text(name), error));
    }
    return GS_OK;
}

gs_status gs_catalog_keys(gs_strings *keys, const gs_json *entry, gs_error *error)
{
    const gs_json *metadata = gs_json_get(entry, "metadata"), *of_stream = NULL;
    GS_JSON_EACH_ITEM (item, metadata) {
        const gs_json *breadcrumb = gs_json_get(item, "breadcrumb");
        if (!of_stream && (!gs_json_is(breadcrumb, GS_JSON_ARRAY) || breadcrumb->size == 0))
            of_stream = gs_json_get(item, "metadata");
    }
    const gs_json *places[] = {gs_json_get(of_stream, "table-key-properties"),
                               gs_json_get(of_stream, "view-key-properties"), gs_json_get(entry, "key_properties")};
    for (size_t i = 0; i < GS_COUNT(places) && keys->count == 0; i++)
        GS_TRY(gs_keys_from_json(keys, places[i], error));
    return GS_OK;
}

gs_status gs_catalog_schema(char **json, const char *root, const char *stream, gs_error *error)
{
    gs_catalog *catalog;
    GS_TRY(gs_catalog_open(&catalog, root, error));
    gs_shape shape = {0};
    gs_buffer text = {0};
    gs_status status = gs_catalog_shape(&shape, catalog, stream, error);
    if (status == GS_OK) {
        gs_schema_write_plain(&text, &shape);
        status = gs_buffer_take_string(json, &text, error);
    }
    gs_shape_free(&shape);
    gs_catalog_close(catalog);
    return status;
}
