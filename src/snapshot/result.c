#include "snapshot/result.h"

#include "arrow/json_column.h"
#include "base/memory.h"
#include "read/reader.h"
#include "text/json_write.h"

static gs_status parse_cell(const gs_json **value, gs_slice *slice, size_t column, int64_t row, gs_error *error)
{
    gs_cell cell = gs_slice_cell(slice, column, row);
    *value = NULL;
    if (gs_cell_is_null(cell))
        return GS_OK;
    gs_status status = gs_json_parse(value, &slice->speller.parser, gs_cell_text(cell), GS_JSON_OR_PYTHON, error);
    return status == GS_OK ? status : gs_slice_locate(error, status, slice, column, row);
}

static gs_status survey_json(void *seen, gs_slice *slice, gs_error *error)
{
    for (size_t column = 0; column < slice->type->child_count; column++) {
        for (int64_t row = 0; slice->type->children[column].kind == GS_KIND_JSON && row < slice->count; row++) {
            const gs_json *value;
            GS_TRY(parse_cell(&value, slice, column, row, error));
            if (value)
                GS_TRY(gs_seen_add((gs_seen *)seen + column, value, error));
        }
    }
    return GS_OK;
}

static gs_status build_typed(void *type, gs_slice *slice, gs_error *error)
{
    if (!slice->other.type)
        GS_TRY(gs_builder_init(&slice->other, type, error));
    for (size_t column = 0; column < slice->type->child_count; column++) {
        gs_builder *builder = &slice->other.children[column];
        for (int64_t row = 0; row < slice->count; row++) {
            const gs_json *value;
            if (slice->type->children[column].kind != GS_KIND_JSON) {
                gs_builder_append_cell(builder, gs_slice_cell(slice, column, row));
                continue;
            }
            GS_TRY(parse_cell(&value, slice, column, row, error));
            GS_TRY(gs_builder_append_json(builder, value, error));
        }
    }
    gs_builder_end_nested(&slice->other, (size_t)slice->count);
    return gs_slice_become_other(slice, error);
}

static gs_status type_json(gs_table *typed, const gs_stored *stored, const gs_type *plain, gs_seen *seen,
                           const gs_host *host, gs_error *error)
{
    gs_walk survey = {.host = host, .type = plain, .source = stored->path, .context = seen, .consume = survey_json};
    GS_TRY(gs_walk_table(survey, &stored->table, error));
    GS_TRY(gs_type_copy(&typed->type, plain, NULL, error));
    for (size_t i = 0; i < plain->child_count; i++) {
        gs_type *column = &typed->type.children[i];
        if (column->kind != GS_KIND_JSON)
            continue;
        gs_type_free(column);
        GS_TRY(gs_type_from_seen(column, &seen[i], &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64), error));
        GS_TRY(gs_string_copy(&column->name, gs_type_name(&plain->children[i]), error));
    }
    gs_walk build = {.host = host,
                     .type = plain,
                     .source = stored->path,
                     .context = &typed->type,
                     .work = build_typed,
                     .into = typed};
    return gs_walk_table(build, &stored->table, error);
}

/* Only pandas has columns that hold any value. */
static gs_status stream_without_json(struct ArrowArrayStream *rows, const gs_stored *stored, const gs_host *host,
                                     gs_error *error)
{
    gs_table typed = {0};
    gs_type plain = {0};
    gs_seen *seen;
    GS_TRY(gs_allocate(seen, stored->table.type.child_count, error));
    gs_status status = gs_type_copy_plain(&plain, &stored->table.type, NULL, error);
    if (status == GS_OK)
        status = type_json(&typed, stored, &plain, seen, host, error);
    if (status == GS_OK)
        status = gs_table_stream(rows, &typed, error);
    for (size_t i = 0; i < stored->table.type.child_count; i++)
        gs_seen_free(&seen[i]);
    free(seen);
    gs_type_free(&plain);
    gs_table_free(&typed);
    return status;
}

/* Gives the CSV columns that a merge passed through as text the types that reading the file would. */
static gs_status infer_untyped(struct ArrowArrayStream *rows, const gs_stored *stored,
                               const gs_snapshot_options *options, gs_error *error)
{
    const gs_type *type = &stored->table.type;
    gs_buffer schema = {0};
    gs_buffer_append_string(&schema, "{\"properties\":{");
    for (const gs_type *column = type->children; column < type->children + type->child_count; column++) {
        gs_text name = gs_text_of(gs_type_name(column));
        if ((column->kind == GS_KIND_TEXT || column->kind == GS_KIND_JSON) &&
            gs_names_find(&stored->untyped, name) == GS_NO_INDEX) {
            gs_json_write_key(&schema, name);
            gs_buffer_append_string(&schema, "{}");
        }
    }
    gs_buffer_append(&schema, "}}", sizeof "}}");
    gs_reader reader = {.host = options->host ? *options->host : (gs_host){0}};
    gs_read_options reading = {.habits = options->habits, .schema = schema.data};
    struct ArrowArrayStream untyped = *rows;
    rows->release = NULL;
    gs_status status = gs_buffer_check(&schema, error);
    if (status == GS_OK)
        status = gs_cast(rows, &untyped, &reader, NULL, &reading, true, error);
    gs_stream_release(&untyped);
    gs_buffer_free(&schema);
    return status;
}

gs_status gs_result_from_stored(gs_snapshot *result, const gs_stored *stored, const gs_snapshot_options *options,
                                gs_error *error)
{
    *result = (gs_snapshot){.is_csv = stored->is_csv};
    gs_status status = options->habits != GS_HABITS_PANDAS && gs_type_holds(&stored->table.type, GS_KIND_JSON)
                           ? stream_without_json(&result->rows, stored, options->host, error)
                           : gs_table_stream(&result->rows, &stored->table, error);
    if (status == GS_OK && stored->untyped.count > 0)
        status = infer_untyped(&result->rows, stored, options, error);
    if (status == GS_OK)
        status = gs_notes_for_pandas(&result->pandas, &stored->notes, &stored->table.type, error);
    if (status != GS_OK)
        gs_snapshot_free(result);
    return status;
}
