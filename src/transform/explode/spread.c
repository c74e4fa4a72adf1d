#include "transform/explode/spread.h"

#include <inttypes.h>

#include "arrow/json_column.h"
#include "base/host.h"
#include "base/memory.h"
#include "transform/explode/path_stats.h"
#include "transform/explode/replay.h"

#define SAMPLE_ROWS 2048
#define TASK_ROWS 2048

typedef struct spreading {
    const gs_spread *spread;
    const gs_dialect_rules *dialect;
    gs_replay *source;
    size_t column;
    int64_t started;
    gs_paths found;
    bool is_guess; /* Only a sample was looked at. */
    gs_table result;
    size_t first_path; /* Its place among the result's columns. */
} spreading;

/* The value that a column has in one row. */
typedef struct held {
    gs_node value;
    bool is_set;
} held;

struct gs_spread_task {
    gs_builder *rows; /* NULL until the columns are chosen. */
    const spreading *whole;
    gs_paths found;
    gs_node_parser parser;
    gs_buffer path;
    int64_t parent;
    /* The current row: what it keeps, what it holds for each path, and the indexes of the paths that are set. */
    held kept;
    gs_buffer held, set;
    size_t guess;
};

static bool is_building(const gs_spread_task *task)
{
    return task->rows != NULL;
}

/* No caller sees this failure. It starts the inference from all rows. */
static gs_status fail_guess(gs_error *error)
{
    return gs_fail(error, GS_ERROR_DATA, "a value is unlike those of the first rows");
}

/* Gaps are filled late, so a row costs only as much as the values it has. */
static void pad(gs_builder *column, int64_t length)
{
    if (gs_builder_length(column) < length)
        gs_builder_append_nulls(column, (size_t)(length - gs_builder_length(column)));
}

GS_ALWAYS_INLINE gs_status append_value(gs_spread_task *task, size_t column, const gs_path_stats *found,
                                        const gs_node *value, gs_error *error)
{
    const spreading *whole = task->whole;
    if (whole->is_guess && !gs_path_stats_cover(found, value, whole->dialect))
        return fail_guess(error);
    if (gs_node_is_null(value))
        return GS_OK;
    gs_builder *rows = task->rows;
    pad(&rows->children[column], gs_builder_length(rows));
    if (value->json)
        return gs_builder_append_json(&rows->children[column], value->json, error);
    gs_builder_append_cell(&rows->children[column], value->cell);
    return GS_OK;
}

static gs_status fail_repeat(gs_text path, gs_error *error)
{
    return gs_fail(error, GS_ERROR_DATA, "two values have the path %s", GS_QUOTE(path));
}

gs_status gs_spread_put(gs_spread_task *task, gs_text path, const gs_node *value, bool replaces, gs_error *error)
{
    const gs_paths *known = is_building(task) ? &task->whole->found : &task->found;
    size_t index = gs_names_find_near(&known->paths, path, task->guess);
    if (GS_UNLIKELY(index == GS_NO_INDEX))
        GS_TRY(is_building(task) ? fail_guess(error) : gs_paths_add(&index, &task->found, path, error));
    task->guess = index + 1;
    if (is_building(task) && !replaces) { /* It can go straight to its column. */
        size_t column = task->whole->first_path + index;
        if (GS_UNLIKELY(gs_builder_length(&task->rows->children[column]) > gs_builder_length(task->rows)))
            return gs_node_is_null(value) ? GS_OK : fail_repeat(path, error);
        return append_value(task, column, gs_paths_at(known, index), value, error);
    }
    size_t room = (index + 1) * sizeof(held);
    if (GS_UNLIKELY(room > task->held.size) && !gs_buffer_append_zeros(&task->held, room - task->held.size))
        return gs_fail_memory(error);

    held *place = (held *)(void *)task->held.data + index;
    if (!place->is_set)
        gs_buffer_append(&task->set, &index, sizeof index);
    else if (gs_node_is_null(value) && !(replaces && value->json)) /* A struct's null may be a field it never had. */
        return GS_OK;
    else if (!replaces && !gs_node_is_null(&place->value))
        return fail_repeat(path, error);
    *place = (held){*value, true};
    return GS_OK;
}

void gs_spread_keep(gs_spread_task *task, const gs_node *value)
{
    task->kept = (held){*value, true};
}

gs_status gs_spread_end_row(gs_spread_task *task, gs_error *error)
{
    const spreading *whole = task->whole;
    const gs_dialect_rules *dialect = whole->dialect;
    gs_builder *rows = task->rows;
    GS_TRY(gs_buffer_check(&task->set, error));
    if (task->kept.is_set)
        GS_TRY(rows ? append_value(task, whole->first_path - 1, &whole->found.kept, &task->kept.value, error)
                    : gs_path_stats_add(&task->found.kept, &task->kept.value, dialect, error));
    for (size_t i = 0; i < task->set.size / sizeof(size_t); i++) {
        size_t index = ((const size_t *)(void *)task->set.data)[i];
        held *place = (held *)(void *)task->held.data + index;
        place->is_set = false;
        GS_TRY(rows ? append_value(task, whole->first_path + index, gs_paths_at(&whole->found, index), &place->value,
                                   error)
                    : gs_path_stats_add(gs_paths_at(&task->found, index), &place->value, dialect, error));
    }
    task->kept.is_set = false;
    task->set.size = task->guess = 0;
    if (rows && whole->spread->adds_rows)
        gs_builder_append_fixed(rows->children, &task->parent);
    if (rows)
        gs_builder_end_nested(rows, 1);
    return GS_OK;
}

static gs_status walk_value(gs_spread_task *task, const gs_node *value, gs_error *error)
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

static gs_status walk_range(void *context, gs_task *range, gs_error *error)
{
    const spreading *whole = context;
    gs_spread_task *task = range->state;
    task->whole = whole;
    task->rows = range->builder.type ? &range->builder : NULL;
    for (int64_t i = 0; i < range->count; i++) {
        gs_node value;
        gs_cell row = gs_task_row(range, i);
        task->parent = range->first_row + i;
        gs_status status = gs_node_read(&value, &task->parser, &row, whole->column, error);
        if (status == GS_OK)
            status = walk_value(task, &value, error);
        if (status != GS_OK)
            return gs_task_locate(error, status, range, whole->column, i);
    }
    for (size_t i = 0; task->rows && i < task->rows->type->child_count; i++)
        pad(&task->rows->children[i], gs_builder_length(task->rows));
    return GS_OK;
}

static gs_status merge_stats(void *context, gs_task *range, gs_error *error)
{
    spreading *whole = context;
    gs_paths *later = &((gs_spread_task *)range->state)->found;
    gs_status status = gs_paths_merge(&whole->found, later, error);
    gs_paths_free(later);
    return gs_error_locate(error, status, "column %s", GS_QUOTE_STRING(whole->spread->column));
}

static void free_task(void *slot)
{
    gs_spread_task *task = slot;
    gs_paths_free(&task->found);
    gs_node_parser_free(&task->parser);
    gs_buffer_free(&task->path);
    gs_buffer_free(&task->held);
    gs_buffer_free(&task->set);
}

/* So that a table with no rows gets the columns that its type implies. */
static gs_status infer_from_type(spreading *whole, gs_error *error)
{
    const gs_type *type = gs_type_values(&whole->source->input.type.children[whole->column]);
    if (!gs_kind_is_nested(type->kind))
        return GS_OK;
    gs_spread_task task = {.whole = whole};
    gs_node null = gs_node_typed_null(type);
    gs_status status = walk_value(&task, &null, error);
    if (status == GS_OK)
        status = merge_stats(whole, &(gs_task){.state = &task}, error);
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
        GS_TRY(gs_paths_add(&(size_t){0}, &whole->found, gs_text_of(keys[i]), error));
    return GS_OK;
}

static gs_status choose_types(spreading *whole, gs_error *error)
{
    const gs_spread *spread = whole->spread;
    const gs_paths *found = &whole->found;
    const gs_dialect_rules *dialect = whole->dialect;
    bool has_kept = spread->options->keep_values || found->kept.parsed.count > 0;
    whole->first_path = (size_t)spread->adds_rows + has_kept;
    GS_TRY(gs_type_nest(&whole->result.type, GS_KIND_STRUCT, whole->first_path + found->paths.count, error));
    gs_type *type = whole->result.type.children;
    if (spread->adds_rows) {
        *type = GS_TYPE_INT64;
        GS_TRY(gs_string_printf(&type++->name, error, "%s:row", spread->column));
    }
    if (has_kept) {
        GS_TRY(gs_path_stats_choose_type(type, &found->kept, dialect, spread->adds_rows, error));
        GS_TRY(gs_string_copy(&type++->name, spread->column, error));
    }
    for (size_t i = 0; i < found->paths.count; i++, type++) {
        const char *path = found->paths.items[i].data;
        GS_TRY(gs_path_stats_choose_type(type, gs_paths_at(found, i), dialect, spread->adds_rows, error));
        GS_TRY(spread->picks ? gs_string_copy(&type->name, path, error)
                             : gs_string_printf(&type->name, error, "%s.%s", spread->column, path));
    }
    return GS_OK;
}

static gs_status add_picks(spreading *whole, gs_error *error)
{
    const gs_spread *spread = whole->spread;
    for (size_t i = 0, index; i < spread->pick_count; i++) {
        GS_TRY(gs_paths_add(&index, &whole->found, gs_text_of(spread->picks[i].value), error));
        if (index != i)
            return gs_fail(error, GS_ERROR_ARGUMENT, "two new columns are named %s",
                           GS_QUOTE_STRING(spread->picks[i].value));
    }
    return GS_OK;
}

static gs_status infer_and_build(spreading *whole, gs_error *error)
{
    const gs_spread *spread = whole->spread;
    GS_TRY(gs_type_find_column(&whole->column, &whole->source->input.type, spread->column, error));
    whole->dialect = gs_dialect_rules_of(spread->options->dialect);
    GS_TRY(add_picks(whole, error));
    gs_driver driver = {.host = spread->options->host,
                        .row_limit = whole->is_guess ? SAMPLE_ROWS : 0,
                        .task_rows = TASK_ROWS,
                        .context = whole,
                        .work = walk_range,
                        .consume = merge_stats,
                        .free_state = free_task,
                        .state_size = sizeof(gs_spread_task)};
    GS_TRY(gs_replay_drive(whole->source, driver, error));
    if (whole->source->row_count == 0)
        GS_TRY(infer_from_type(whole, error));
    if (spread->expects_keys)
        GS_TRY(add_expected_keys(whole, error));
    GS_TRY(choose_types(whole, error));
    driver.row_limit = 0;
    driver.consume = NULL;
    driver.into = &whole->result;
    driver.builds = true;
    whole->source->is_last_pass = !whole->is_guess || spread->options->same_rows;
    return gs_replay_drive(whole->source, driver, error);
}

static gs_status attempt(struct ArrowArrayStream *result, spreading whole, gs_error *error)
{
    gs_status status = infer_and_build(&whole, error);
    if (status == GS_OK)
        status = gs_table_stream(result, &whole.result, error);
    if (status == GS_OK)
        gs_host_info(whole.spread->options->host, whole.started,
                     "%s: %" PRId64 " rows in, %" PRId64 " out, %zu new columns", whole.spread->column,
                     whole.source->row_count, whole.result.row_count, whole.found.paths.count);
    gs_paths_free(&whole.found);
    gs_table_free(&whole.result);
    return status;
}

gs_status gs_spread_run(struct ArrowArrayStream *result, struct ArrowArrayStream *rows, const gs_spread *spread,
                        gs_error *error)
{
    struct ArrowArrayStream *same_rows = spread->options->same_rows;
    gs_replay source = {0};
    spreading whole = {.spread = spread, .source = &source, .started = gs_clock_now(), .is_guess = true};
    gs_status status = gs_input_open_table(&source.input, rows, error);
    if (status == GS_OK && (status = attempt(result, whole, error)) == GS_ERROR_DATA) {
        whole.is_guess = false;
        if (same_rows)
            gs_replay_free(&source);
        status = same_rows ? gs_input_open_table(&source.input, same_rows, error) : GS_OK;
        if (status == GS_OK)
            status = attempt(result, whole, error);
    }
    if (same_rows)
        gs_stream_release(same_rows);
    gs_replay_free(&source);
    return status;
}
