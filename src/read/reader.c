#include "read/reader.h"

#include "base/files/path.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "catalog/catalog.h"
#include "catalog/document.h"
#include "parquet/footer.h"
#include "text/json/write.h"

void gs_reader_free(gs_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->streams.count; i++)
        gs_strings_free(&reader->files[i]);
    free(reader->files);
    gs_strings_free(&reader->streams);
    gs_ledger_free(&reader->ledger);
    free(reader->base);
    free(reader->root);
    free(reader->given_root);
    free(reader->input);
    free(reader);
}

const char *gs_reader_root(const gs_reader *reader)
{
    return reader->given_root;
}

const char *gs_reader_input(const gs_reader *reader)
{
    return reader->input;
}

const gs_strings *gs_reader_streams(const gs_reader *reader)
{
    return &reader->streams;
}

static int compare_names(const void *stream, const void *listed)
{
    return gs_path_compare_names(gs_text_of(stream), gs_text_of(*(const char *const *)listed));
}

const gs_strings *gs_reader_files(const gs_reader *reader, const char *stream)
{
    const gs_strings *streams = &reader->streams;
    char **found =
        streams->count ? bsearch(stream, streams->items, streams->count, sizeof(char *), compare_names) : NULL;
    return found ? &reader->files[found - streams->items] : NULL;
}

/* A file that is CSV, or has no bytes, gets a footer that says nothing. */
static gs_status read_footer(gs_footer *footer, const char *path, gs_error *error)
{
    *footer = (gs_footer){0};
    bool is_parquet = gs_path_has_extension(path, ".parquet") && !gs_path_is_empty_file(path);
    return is_parquet ? gs_footer_read(footer, path, error) : GS_OK;
}

gs_status gs_file_metadata(char **json, const char *path, gs_error *error)
{
    gs_footer footer;
    gs_text key, value;
    gs_buffer text = {0};
    gs_status status = read_footer(&footer, path, error);
    gs_buffer_append_char(&text, '{');
    for (gs_thrift_cursor pairs = gs_footer_pairs(&footer); gs_footer_next_pair(&key, &value, &pairs);) {
        if (gs_utf8_valid_size(key) == key.size && gs_utf8_valid_size(value) == value.size) {
            gs_json_write_key(&text, key);
            gs_json_write_string(&text, value);
        }
    }
    gs_buffer_append_char(&text, '}');
    gs_footer_free(&footer);
    if (status == GS_OK)
        status = gs_buffer_take_string(json, &text, error);
    gs_buffer_free(&text);
    return status;
}

static gs_short_path first_file(const gs_reader *reader, const gs_strings *files)
{
    const char *path = files->items[0];
    return *path == '/' || !reader->base ? gs_path_format("%s", path) : gs_path_format("%s/%s", reader->base, path);
}

gs_status gs_reader_metadata(char **json, const gs_reader *reader, const char *stream, gs_error *error)
{
    const gs_strings *files = gs_reader_files(reader, stream);
    if (!files)
        return gs_fail(error, GS_ERROR_NOT_FOUND, "%s has no file of the stream %s", reader->input,
                       GS_QUOTE_STRING(stream));
    return gs_file_metadata(json, first_file(reader, files).text, error);
}

gs_status gs_reader_has_schema(bool *has_schema, const gs_reader *reader, const char *stream, gs_error *error)
{
    gs_catalog *catalog;
    GS_TRY(gs_catalog_open(&catalog, reader->root, error));
    *has_schema = gs_json_is(gs_json_get(gs_catalog_entry(catalog, gs_text_of(stream)), "schema"), GS_JSON_OBJECT);
    gs_catalog_close(catalog);
    return GS_OK;
}

static gs_status read_parquet_keys(gs_strings *keys, const char *path, gs_error *error)
{
    gs_footer footer;
    gs_document names = {0};
    gs_status status = read_footer(&footer, path, error);
    gs_text listed = gs_footer_value(&footer, "key_properties");
    if (status == GS_OK && listed.size > 0) {
        status = gs_document_parse(&names, listed, "key_properties", error);
        if (status == GS_OK)
            status = gs_keys_from_json(keys, names.root, error);
        gs_error_locate(error, status, "%s", path);
    }
    gs_document_free(&names);
    gs_footer_free(&footer);
    return status;
}

static gs_status read_catalog_keys(gs_strings *keys, const char *root, const char *stream, gs_error *error)
{
    gs_catalog *catalog;
    GS_TRY(gs_catalog_open(&catalog, root, error));
    gs_status status = gs_catalog_keys(keys, gs_catalog_entry(catalog, gs_text_of(stream)), error);
    gs_catalog_close(catalog);
    return gs_error_locate(error, status, "%s/catalog.json: stream %s", root, GS_QUOTE_STRING(stream));
}

gs_status gs_reader_keys(gs_strings *keys, const gs_reader *reader, const char *stream, gs_error *error)
{
    *keys = (gs_strings){0};
    const gs_strings *files = gs_reader_files(reader, stream);
    gs_status status = files ? read_parquet_keys(keys, first_file(reader, files).text, error) : GS_OK;
    if (status == GS_OK && keys->count == 0)
        status = read_catalog_keys(keys, reader->root, stream, error);
    if (status != GS_OK)
        gs_strings_free(keys);
    return status;
}
