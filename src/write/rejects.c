#include "write/rejects.h"

#include <inttypes.h>

#include "arrow/cell_format.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "publish/publish.h"
#include "text/json/write.h"

#define OPENING "{\"row\":"

gs_status gs_bad_row_parse(gs_bad_row *on_bad_row, const char *name, gs_error *error)
{
    const char *setting = "GLUESTICK_ON_BAD_ROW";
    gs_text choice = gs_text_of(name ? name : gs_setting(setting, "error"));
    *on_bad_row = gs_text_equal_any_case(choice, GS_TEXT("skip")) ? GS_BAD_ROW_SKIP : GS_BAD_ROW_ERROR;
    if (*on_bad_row == GS_BAD_ROW_SKIP || gs_text_equal_any_case(choice, GS_TEXT("error")))
        return GS_OK;
    return gs_fail(error, GS_ERROR_ARGUMENT, "%s is \"error\" or \"skip\", not %s", name ? "on_bad_row" : setting,
                   GS_QUOTE(choice));
}

static void write_cell(gs_rejects *r, gs_cell cell);

static void write_parts(gs_rejects *r, gs_cell cell)
{
    bool is_struct = cell.type->kind == GS_KIND_STRUCT;
    gs_buffer_append_char(&r->lines, is_struct ? '{' : '[');
    gs_span parts = is_struct ? (gs_span){0, (int64_t)cell.type->child_count} : gs_cell_span(cell);
    for (int64_t i = parts.start; i < parts.end; i++) {
        if (is_struct)
            gs_json_write_key(&r->lines, gs_text_of(gs_type_name(&cell.type->children[i])));
        else
            gs_json_write_comma(&r->lines);
        write_cell(r, is_struct ? gs_cell_field(cell, (size_t)i) : gs_cell_item(cell, i));
    }
    gs_buffer_append_char(&r->lines, is_struct ? '}' : ']');
}

/* A rejected row is one with a value that JSON may not hold. An infinity becomes text, and so does the nested value
 * around one; what has no text at all is written as it is stored. */
static void write_cell(gs_rejects *r, gs_cell cell)
{
    gs_buffer *out = &r->lines;
    size_t start = out->size;
    gs_error ignored;
    const gs_json *value;
    bool is_json = cell.type->kind == GS_KIND_JSON && !gs_cell_is_null(cell);
    if (is_json ? gs_json_parse(&value, &r->parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, &ignored) == GS_OK &&
                      gs_json_write(out, value)
                : (gs_cell_is_null(cell) || !gs_type_holds(cell.type, GS_KIND_JSON)) &&
                      gs_cell_write_json(out, cell, false, &ignored) == GS_OK)
        return;
    out->size = start;
    gs_type stored = *cell.type;
    stored.kind = gs_type_storage(cell.type);
    if (cell.type->kind == GS_KIND_EXTENSION)
        write_cell(r, (gs_cell){&stored, cell.array, cell.at});
    else if (gs_kind_is_nested(stored.kind))
        write_parts(r, cell);
    else if (stored.kind == GS_KIND_TEXT)
        gs_json_write_string(out, gs_cell_text(cell));
    else if (stored.kind == GS_KIND_FLOAT)
        gs_buffer_append_string(out, gs_cell_double(cell) < 0 ? "\"-inf\"" : "\"inf\"");
    else
        gs_buffer_printf(out, "%" PRId64, gs_cell_int(cell));
}

gs_status gs_rejects_add(gs_rejects *rejects, gs_cell row, int64_t number, const char *problem, gs_error *error)
{
    if (!rejects->rows.type) {
        GS_TRY(gs_type_copy_plain(&rejects->type, row.type, NULL, error));
        GS_TRY(gs_builder_init(&rejects->rows, &rejects->type, error));
    }
    gs_builder_append_cell(&rejects->rows, row);
    gs_buffer_printf(&rejects->lines, OPENING "%" PRId64 ",\"problem\":", number);
    gs_json_write_string(&rejects->lines, (gs_text){problem, gs_utf8_valid_size(gs_text_of(problem))});
    gs_json_write_key(&rejects->lines, GS_TEXT("record"));
    write_parts(rejects, row);
    gs_buffer_append_text(&rejects->lines, GS_TEXT("}\n"));
    rejects->count++;
    return gs_buffer_check(&rejects->lines, error);
}

/* Outside any job: the lines tell of what was tried, whether or not it is published. */
static gs_status append_lines(const gs_rejects *r, gs_error *error)
{
    char *path;
    GS_TRY(gs_path_inside(&path, gs_path_format("%s/etl-rejects", gs_root(r->options->root)).text, r->name, ".jsonl",
                          error));
    gs_append append;
    gs_status status = gs_append_open_directly(&append, path, GS_TEXT(OPENING), r->options->host, error);
    if (status == GS_OK)
        status = gs_append_write(&append, gs_buffer_text(&r->lines), error);
    if (status == GS_OK)
        status = gs_append_commit(&append, error);
    gs_append_close(&append);
    free(path);
    return status;
}

gs_status gs_rejects_flush(gs_rejects *rejects, gs_error *error)
{
    if (rejects->lines.size == 0)
        return GS_OK;
    GS_TRY(append_lines(rejects, error));
    gs_table table = {0};
    struct ArrowArray batch;
    gs_status status = gs_builder_finish(&batch, &rejects->rows, error);
    if (status == GS_OK)
        status = gs_table_add(&table, &batch, error);
    gs_builder_free(&rejects->rows);
    table.type = rejects->type;
    rejects->type = (gs_type){0};
    rejects->lines.size = 0;
    if (status == GS_OK)
        gs_publish_note_skipped(rejects->name, &table, rejects->options->host);
    gs_table_free(&table);
    return status;
}

void gs_rejects_free(gs_rejects *rejects)
{
    gs_buffer_free(&rejects->lines);
    gs_builder_free(&rejects->rows);
    gs_type_free(&rejects->type);
    gs_json_parser_free(&rejects->parser);
}
