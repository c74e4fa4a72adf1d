#include "transform/spread.h"

#include <inttypes.h>

#include "arrow/json_column.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "transform/ranges.h"

/* What a column's values have been. */
typedef struct findings {
    gs_seen parsed;
    const gs_type *stored;
} findings;

/* Zeroed is empty. */
typedef struct survey {
    findings kept;
    gs_names paths;
    gs_buffer columns; /* The findings of each path. */
} survey;

typedef struct spreading {
    const gs_spread *spread;
    gs_table source, result;
    gs_cell *rows;
    size_t column;
    survey found;
    size_t first_path; /* Its place among the result's columns. */
} spreading;

/* The value that a column has in one row. */
typedef struct held {
    gs_node value;
    bool is_set;
} held;

struct gs_spread_task {
    gs_range range;
    const spreading *whole;
    survey found;
    gs_node_parser parser;
    gs_buffer path;
    int64_t parent;
    /* The current row: what it keeps, what it holds for each path, and the indexes of the paths that are set. */
    held kept;
    gs_buffer held, set;
    size_t guess;
};

static findings *findings_at(const survey *s, size_t index)
{
    return (findings *)(void *)s->columns.data + index;
}

static void free_survey(survey *s)
{
    for (size_t i = 0; i < s->paths.count; i++)
        gs_seen_free(&findings_at(s, i)->parsed);
    gs_seen_free(&s->kept.parsed);
    gs_names_free(&s->paths);
    gs_buffer_free(&s->columns);
    *s = (survey){0};
}

static gs_status add_path(size_t *index, survey *s, gs_text path, gs_error *error)
{
    if ((*index = gs_names_find(&s->paths, path)) != GS_NO_INDEX)
        return GS_OK;
    if (s->paths.count == GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "the keys give more than the limit of %d columns", GS_MAX_COLUMNS);
    if (memchr(path.data, '\0', path.size) || gs_utf8_valid_size(path) != path.size)
        return gs_fail(error, GS_ERROR_DATA, "the key %s cannot name a column", GS_QUOTE(path));
    if (!gs_buffer_append_zeros(&s->columns, sizeof(findings)))
        return gs_fail_memory(error);
    return gs_names_add(index, &s->paths, path, error);
}

static bool is_building(const gs_spread_task *task)
{
    return task->range.builder.type != NULL;
}

gs_status gs_spread_put(gs_spread_task *task, gs_text path, gs_node value, bool replaces, gs_error *error)
{
    const survey *known = is_building(task) ? &task->whole->found : &task->found;
    size_t index = gs_names_find_near(&known->paths, path, task->guess);
    if (GS_UNLIKELY(index == GS_NO_INDEX))
        GS_TRY(add_path(&index, &task->found, path, error));
    task->guess = index + 1;
    size_t room = (index + 1) * sizeof(held);
    if (GS_UNLIKELY(room > task->held.size) && !gs_buffer_append_zeros(&task->held, room - task->held.size))
        return gs_fail_memory(error);

    held *place = (held *)(void *)task->held.data + index;
    if (!place->is_set)
        gs_buffer_append(&task->set, &index, sizeof index);
    else if (gs_node_is_null(value) && !(replaces && value.json)) /* A struct's null may be a field it never had. */
        return GS_OK;
    else if (!replaces && !gs_node_is_null(place->value))
        return gs_fail(error, GS_ERROR_DATA, "two values have the path %s", GS_QUOTE(path));
    *place = (held){value, true};
    return GS_OK;
}

void gs_spread_keep(gs_spread_task *task, gs_node value)
{
    task->kept = (held){value, true};
}

static gs_status note_stored(findings *found, const gs_type *type, gs_error *error)
{
    if (!type || type == found->stored)
        return GS_OK;
    if (found->stored && !gs_type_equal(found->stored, type))
        return gs_fail(error, GS_ERROR_DATA, "two fields of different types have the same path");
    found->stored = type;
    return GS_OK;
}

static gs_status note_value(findings *found, gs_node value, gs_habits habits, gs_error *error)
{
    gs_json_kind kind = value.json ? value.json->kind : GS_JSON_NULL;
    /* Only Polars needs the types inside a nested value. */
    if (kind == GS_JSON_INTEGER || (habits == GS_HABITS_POLARS && GS_HAS(kind) & GS_HAS_CONTAINERS))
        return gs_seen_add(&found->parsed, value.json, error);
    gs_seen_note(&found->parsed, kind);
    return note_stored(found, value.cell.type, error);
}

/* Gaps are filled late, so a row costs only as much as the values it has. */
static void pad(gs_builder *column, int64_t length)
{
    if (gs_builder_length(column) < length)
        gs_builder_append_nulls(column, (size_t)(length - gs_builder_length(column)));
}

static gs_status append_value(gs_builder *rows, size_t column, gs_node value, gs_error *error)
{
    if (gs_node_is_null(value))
        return GS_OK;
    pad(&rows->children[column], gs_builder_length(rows));
    if (value.json)
        return gs_builder_append_json(&rows->children[column], value.json, error);
    gs_builder_append_cell(&rows->children[column], value.cell);
    return GS_OK;
}

gs_status gs_spread_end_row(gs_spread_task *task, gs_error *error)
{
    const spreading *whole = task->whole;
    gs_habits habits = whole->spread->options->habits;
    gs_builder *rows = is_building(task) ? &task->range.builder : NULL;
    GS_TRY(gs_buffer_check(&task->set, error));
    if (task->kept.is_set)
        GS_TRY(rows ? append_value(rows, whole->first_path - 1, task->kept.value, error)
                    : note_value(&task->found.kept, task->kept.value, habits, error));
    for (size_t i = 0; i < task->set.size / sizeof(size_t); i++) {
        size_t index = ((const size_t *)(void *)task->set.data)[i];
        held *place = (held *)(void *)task->held.data + index;
        place->is_set = false;
        GS_TRY(rows ? append_value(rows, whole->first_path + index, place->value, error)
                    : note_value(findings_at(&task->found, index), place->value, habits, error));
    }
    task->kept.is_set = false;
    task->set.size = task->guess = 0;
    if (rows && whole->spread->adds_rows)
        gs_builder_append_fixed(rows->children, &task->parent);
    if (rows)
        gs_builder_end_nested(rows, 1);
    return GS_OK;
}

static gs_status walk_value(gs_spread_task *task, gs_node value, gs_error *error)
{
    const gs_spread *spread = task->whole->spread;
    task->path.size = 0;
    GS_TRY(spread->walk(task, value, &task->path, spread, error));
    if (spread->adds_rows)
        return GS_OK;
    if (spread->options->keep_values)
        gs_spread_keep(task, value);
    return gs_spread_end_row(task, error);
}

static gs_status walk_range(void *context, void *slot, gs_error *error)
{
    const spreading *whole = context;
    gs_spread_task *task = slot;
    task->whole = whole;
    for (task->parent = task->range.start; task->parent < task->range.end; task->parent++) {
        gs_node value;
        gs_cell cell = gs_cell_field(whole->rows[task->parent], whole->column);
        gs_status status = gs_node_read(&value, &task->parser, cell, error);
        if (status == GS_OK)
            status = walk_value(task, value, error);
        if (status != GS_OK)
            return gs_error_locate(error, status, "row %" PRId64 ", column %s", task->parent,
                                   GS_QUOTE_STRING(whole->spread->column));
    }
    gs_builder *rows = &task->range.builder;
    for (size_t i = 0; is_building(task) && i < rows->type->child_count; i++)
        pad(&rows->children[i], gs_builder_length(rows));
    return GS_OK;
}

static gs_status merge_findings(findings *found, const findings *later, gs_error *error)
{
    GS_TRY(gs_seen_merge(&found->parsed, &later->parsed, error));
    return note_stored(found, later->stored, error);
}

static gs_status merge_survey(void *context, void *slot, gs_error *error)
{
    spreading *whole = context;
    survey *later = &((gs_spread_task *)slot)->found;
    gs_status status = merge_findings(&whole->found.kept, &later->kept, error);
    for (size_t i = 0, index; i < later->paths.count && status == GS_OK; i++) {
        status = add_path(&index, &whole->found, later->paths.items[i], error);
        if (status == GS_OK)
            status = merge_findings(findings_at(&whole->found, index), findings_at(later, i), error);
    }
    free_survey(later);
    return gs_error_locate(error, status, "column %s", GS_QUOTE_STRING(whole->spread->column));
}

static void free_task(void *slot)
{
    gs_spread_task *task = slot;
    free_survey(&task->found);
    gs_node_parser_free(&task->parser);
    gs_buffer_free(&task->path);
    gs_buffer_free(&task->held);
    gs_buffer_free(&task->set);
}

/* So that a table with no rows gets the columns that its type implies. */
static gs_status survey_type(spreading *whole, gs_error *error)
{
    const gs_type *type = gs_type_values(&whole->source.type.children[whole->column]);
    if (!gs_kind_is_nested(type->kind))
        return GS_OK;
    gs_spread_task task = {.whole = whole};
    gs_status status = walk_value(&task, gs_node_typed_null(type), error);
    if (status == GS_OK)
        status = merge_survey(whole, &task, error);
    free_task(&task);
    return status;
}

static gs_status add_expected_keys(spreading *whole, gs_error *error)
{
    /* Those of a reference to another record, which is what such a column most often holds. */
    static const char *const usual[] = {"value", "name"};
    const gs_transform_options *options = whole->spread->options;
    const char *const *keys = options->expected_keys ? options->expected_keys : usual;
    size_t count = options->expected_keys          ? options->expected_key_count
                   : whole->found.paths.count == 0 ? GS_COUNT(usual)
                                                   : 0;
    for (size_t i = 0; i < count; i++)
        GS_TRY(add_path(&(size_t){0}, &whole->found, gs_text_of(keys[i]), error));
    return GS_OK;
}

/* Leaves the type without a name. */
static gs_status choose_type(gs_type *type, const findings *found, const gs_spread *spread, gs_error *error)
{
    gs_habits habits = spread->options->habits;
    unsigned kinds = found->parsed.kinds & ~GS_HAS(GS_JSON_NULL);
    if (found->stored) {
        GS_TRY(gs_type_copy_plain(type, found->stored, NULL, error));
        free(type->name);
        type->name = NULL;
    } else if (habits == GS_HABITS_POLARS) {
        return gs_type_from_seen(type, &found->parsed, &GS_TYPE_TEXT(GS_LAYOUT_VIEWS), error);
    } else if (habits == GS_HABITS_PANDAS && kinds == 0) { /* A column of NaN, or of None. */
        *type = spread->adds_rows || found->parsed.count == 0 ? GS_TYPE_DOUBLE : GS_TYPE_JSON;
    } else if (kinds & GS_HAS_CONTAINERS) {
        *type = GS_TYPE_JSON;
    } else {
        return gs_type_from_seen(type, &found->parsed, &GS_TYPE_JSON, error);
    }
    return GS_OK;
}

static gs_status choose_types(spreading *whole, gs_error *error)
{
    const gs_spread *spread = whole->spread;
    const survey *found = &whole->found;
    bool has_kept = spread->options->keep_values || found->kept.parsed.count > 0;
    whole->first_path = (size_t)spread->adds_rows + has_kept;
    GS_TRY(gs_type_nest(&whole->result.type, GS_KIND_STRUCT, whole->first_path + found->paths.count, error));
    gs_type *type = whole->result.type.children;
    if (spread->adds_rows) {
        *type = GS_TYPE_INT64;
        GS_TRY(gs_string_printf(&type++->name, error, "%s:row", spread->column));
    }
    if (has_kept) {
        GS_TRY(choose_type(type, &found->kept, spread, error));
        GS_TRY(gs_string_copy(&type++->name, spread->column, error));
    }
    for (size_t i = 0; i < found->paths.count; i++, type++) {
        const char *path = found->paths.items[i].data;
        GS_TRY(choose_type(type, findings_at(found, i), spread, error));
        GS_TRY(spread->picks ? gs_string_copy(&type->name, path, error)
                             : gs_string_printf(&type->name, error, "%s.%s", spread->column, path));
    }
    return GS_OK;
}

static gs_status spread_source(spreading *whole, gs_error *error)
{
    const gs_spread *spread = whole->spread;
    GS_TRY(gs_table_find_column(&whole->column, &whole->source, spread->column, error));
    GS_TRY(gs_table_list_rows(&whole->rows, &whole->source, error));
    for (size_t i = 0, index; i < spread->pick_count; i++) {
        GS_TRY(add_path(&index, &whole->found, gs_text_of(spread->picks[i].value), error));
        if (index != i)
            return gs_fail(error, GS_ERROR_ARGUMENT, "two new columns are named %s",
                           GS_QUOTE_STRING(spread->picks[i].value));
    }
    gs_range_pass pass = {.host = spread->options->host,
                          .count = whole->source.row_count,
                          .context = whole,
                          .task_size = sizeof(gs_spread_task),
                          .work = walk_range,
                          .consume = merge_survey,
                          .free_task = free_task};
    GS_TRY(pass.count == 0 ? survey_type(whole, error) : gs_range_pass_run(&pass, error));
    if (spread->expects_keys)
        GS_TRY(add_expected_keys(whole, error));
    GS_TRY(choose_types(whole, error));
    pass.result = &whole->result;
    return gs_range_pass_run(&pass, error);
}

gs_status gs_spread_run(struct ArrowArrayStream *result, struct ArrowArrayStream *rows, const gs_spread *spread,
                        gs_error *error)
{
    spreading whole = {.spread = spread};
    gs_status status = gs_table_collect(&whole.source, rows, error);
    if (status == GS_OK)
        status = spread_source(&whole, error);
    if (status == GS_OK)
        status = gs_table_stream(result, &whole.result, error);
    free(whole.rows);
    free_survey(&whole.found);
    gs_table_free(&whole.result);
    gs_table_free(&whole.source);
    return status;
}
