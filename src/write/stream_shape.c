#include "write/stream_shape.h"

#include "base/host.h"
#include "text/json/write.h"

static gs_status read_catalog(gs_stream_shape *found, gs_output_name name, const gs_export_options *options,
                              gs_error *error)
{
    GS_TRY(gs_catalog_open(&found->catalog, options->root, error));
    const char *stream = options->catalog_stream                                   ? options->catalog_stream
                         : gs_catalog_entry(found->catalog, gs_text_of(name.full)) ? name.full
                                                                                   : name.given;
    return gs_catalog_shape(&found->shape, found->catalog, stream, error);
}

static gs_status read_declarations(gs_stream_shape *found, const gs_type *type, gs_error *error)
{
    gs_buffer text = {0};
    gs_buffer_append_char(&text, '{');
    for (const gs_type *column = type->children; column < type->children + type->child_count; column++) {
        if (gs_type_declaration(column).size == 0)
            continue;
        gs_json_write_key(&text, gs_text_of(gs_type_name(column)));
        gs_buffer_append_text(&text, gs_type_declaration(column));
    }
    gs_buffer_append_char(&text, '}');
    gs_status status = gs_buffer_check(&text, error);
    if (status == GS_OK)
        status = gs_document_parse(&found->document, gs_buffer_text(&text), "the columns' declarations", error);
    gs_buffer_free(&text);
    GS_TRY(status);
    GS_JSON_EACH_MEMBER (key, found->document.root)
        GS_TRY(gs_shape_set_property(&found->shape, gs_json_text(key), key + 1, error));
    return GS_OK;
}

gs_status gs_stream_shape_find(gs_stream_shape *found, gs_output_name name, const gs_type *type, bool uses_catalog,
                               const gs_export_options *options, gs_error *error)
{
    found->is_given = uses_catalog || options->catalog_stream || options->schema;
    if (uses_catalog || options->catalog_stream)
        return read_catalog(found, name, options, error);
    if (options->schema) {
        GS_TRY(gs_document_parse(&found->document, gs_text_of(options->schema), "the schema", error));
        return gs_shape_compile(&found->shape, found->document.root, error);
    }
    gs_status status = read_catalog(found, name, options, error);
    if (status == GS_ERROR_MEMORY)
        return status;
    if (status != GS_OK && status != GS_ERROR_NOT_FOUND) { /* The export did not ask for the catalog. */
        gs_host_warn(options->host, "%s; the types of %s are inferred", error->message, GS_QUOTE_STRING(name.full));
        gs_shape_free(&found->shape);
    }
    return type->child_count > 0 ? read_declarations(found, type, error) : GS_OK;
}

void gs_stream_shape_free(gs_stream_shape *found)
{
    gs_shape_free(&found->shape);
    gs_document_free(&found->document);
    gs_catalog_close(found->catalog);
}
