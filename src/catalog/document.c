#include "catalog/document.h"

#include "base/files/file.h"
#include "base/simd/simd.h"
#include "base/utf8.h"

static gs_status parse(gs_document *document, const char *what, gs_error *error)
{
    GS_TRY(gs_buffer_check(&document->text, error));
    gs_text text = gs_utf8_without_bom(gs_buffer_text(&document->text));
    if (!gs_simd_best()->utf8_is_valid(text.data, text.size)) {
        size_t valid = gs_utf8_valid_size(text), line = 1;
        for (size_t i = 0; i < valid; i++)
            line += text.data[i] == '\n';
        return gs_fail(error, GS_ERROR_DATA, "%s: line %zu is not UTF-8; save it in that encoding", what, line);
    }
    gs_status status = gs_json_parse(&document->root, &document->parser, text, GS_JSON_OR_PYTHON, error);
    return gs_error_locate(error, status, "%s", what);
}

gs_status gs_document_parse(gs_document *document, gs_text text, const char *what, gs_error *error)
{
    gs_buffer_append_text(&document->text, text);
    return parse(document, what, error);
}

gs_status gs_document_read(gs_document *document, const char *path, gs_error *error)
{
    gs_status status = gs_file_read_whole(&document->text, path, error);
    if (status == GS_ERROR_NOT_FOUND)
        return GS_OK;
    GS_TRY(status);
    return parse(document, path, error);
}

void gs_document_free(gs_document *document)
{
    gs_buffer_free(&document->text);
    gs_json_parser_free(&document->parser);
    document->root = NULL;
}
