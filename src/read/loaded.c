/* Files that `load` wrote. The ledger says which of their cells are text, so each value can have its own type back. */
#include "read/task.h"
#include "text/json/write.h"

gs_status gs_part_find_loaded(gs_part *part, const gs_ledger *ledger, gs_error *error)
{
    const gs_json *entry = gs_ledger_find_loaded(ledger, part->path),
                  *columns = gs_ledger_shared(ledger, entry, "columns");
    part->csv.is_loaded = entry != NULL;
    GS_TRY(gs_json_add_names(&part->text_columns, gs_json_get(columns, "text"), error));
    return gs_json_add_names(&part->json_columns, gs_json_get(columns, "json"), error);
}

/* A cell that is no JSON string stays as it is. */
static gs_status write_unquoted(gs_buffer *out, gs_text cell, gs_json_parser *parser, gs_error *error)
{
    const gs_json *string;
    gs_status status = gs_text_starts_with(cell, GS_TEXT("\""))
                           ? gs_json_parse(&string, parser, cell, GS_JSON_STRICT, error)
                           : GS_ERROR_DATA;
    gs_buffer_append_text(out, status == GS_OK && !(string->flags & GS_JSON_SURROGATE) ? gs_json_text(string) : cell);
    return status == GS_ERROR_MEMORY ? status : GS_OK;
}

gs_status gs_task_recode(gs_text_cells *cells, gs_text_cell *items, gs_read_task *task, size_t place,
                         const gs_column *column, gs_error *error)
{
    const gs_part *part = task->part;
    gs_text name =
        gs_text_of(task->batch ? gs_type_name(&task->batch_type.children[place]) : part->csv.names.items[place]);
    bool wants_json = gs_declared_kind(&column->declared) == GS_VALUE_MIXED;
    if (wants_json ? part->csv.is_loaded && gs_names_find(&part->text_columns, name) == GS_NO_INDEX
                   : gs_names_find(&part->json_columns, name) == GS_NO_INDEX)
        return GS_OK;

    gs_buffer *out = &task->recoded;
    out->size = 0;
    for (gs_text_cell *cell = items; cell < items + cells->count; cell++) {
        size_t start = out->size;
        if (wants_json)
            gs_json_write_string(out, gs_text_of_cell(*cell));
        else
            GS_TRY(write_unquoted(out, gs_text_of_cell(*cell), &task->caster.parser, error));
        cell->size = (uint32_t)(out->size - start);
    }
    gs_buffer_reserve(out, 0);
    GS_TRY(gs_buffer_check(out, error));
    cells->byte_count = 0;
    for (size_t i = 0; i < cells->count; i++) { /* Only now has the buffer stopped moving. */
        items[i].data = out->data + cells->byte_count;
        cells->byte_count += items[i].size;
    }
    return GS_OK;
}
