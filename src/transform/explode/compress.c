/* Exploded rows back into a list for each parent. */
#include "gluestick/transform.h"

#include <inttypes.h>

#include "arrow/cell_format.h"
#include "arrow/driver.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/names.h"

#define NO_ROW (-1)
#define TASK_GROUPS 2048
/* Dots past this depth stay in a field's name. Arrow's libraries refuse much deeper types. */
#define MOST_LEVELS 32

/* A place in an item: a column's value, or an object of further places. Zeroed is an empty object. */
typedef struct field {
    bool is_column;
    size_t column;
    gs_names names;
    gs_buffer members; /* A field for each name. */
} field;

typedef struct group {
    int64_t first, last;
} group;

typedef struct compression {
    const char *prefix;
    const gs_host *host;
    gs_table source, result;
    gs_cell *rows;
    field item;
    size_t own_column; /* The one named just by the prefix, or SIZE_MAX. */
    gs_buffer groups;
    int64_t *next_in_group;
} compression;

static field *member_at(const field *object, size_t index)
{
    return (field *)(void *)object->members.data + index;
}

static void free_field(field *f)
{
    for (size_t i = 0; i < f->names.count; i++)
        free_field(member_at(f, i));
    gs_names_free(&f->names);
    gs_buffer_free(&f->members);
}

/* The next dot from `start` on that leads into an object: one whose path is not itself a column with values. */
static const char *next_level(gs_text path, const char *start, const gs_names *filled)
{
    for (const char *at = start; at < path.data + path.size; at++)
        if (*at == '.' && gs_names_find(filled, gs_text_between(path.data, at)) == GS_NO_INDEX)
            return at;
    return NULL;
}

static gs_status place_column(field *place, gs_text path, size_t column, const gs_names *filled, gs_error *error)
{
    const char *start = path.data, *dot;
    for (int level = 0; level < MOST_LEVELS && (dot = next_level(path, start, filled)); level++, start = dot + 1) {
        if (!(place = gs_names_item(&place->names, &place->members, sizeof *place, gs_text_between(start, dot))))
            return gs_fail_memory(error);
        place->is_column = false; /* It was one of nothing but nulls, left by objects that were null. */
    }
    if (!(place = gs_names_item(&place->names, &place->members, sizeof *place,
                                gs_text_between(start, path.data + path.size))))
        return gs_fail_memory(error);
    place->is_column = place->names.count == 0;
    place->column = column;
    return GS_OK;
}

static bool find_path(gs_text *path, const compression *c, size_t column)
{
    gs_text name = gs_text_of(gs_type_name(&c->source.type.children[column])), prefix = gs_text_of(c->prefix);
    if (!gs_text_starts_with(name, prefix) || name.data[prefix.size] != '.')
        return false;
    *path = gs_text_from(name, prefix.size + 1);
    return true;
}

static gs_status plan_item(compression *c, gs_error *error)
{
    gs_names filled = {0};
    gs_status status = GS_OK;
    gs_text path;
    for (size_t i = 0; i < c->source.type.child_count && status == GS_OK; i++)
        if (find_path(&path, c, i) && gs_table_has_values(&c->source, i))
            status = gs_names_add(NULL, &filled, path, error);
    for (size_t i = 0; i < c->source.type.child_count && status == GS_OK; i++)
        if (find_path(&path, c, i))
            status = place_column(&c->item, path, i, &filled, error);
    gs_names_free(&filled);
    GS_TRY(status);

    c->own_column = gs_type_find(&c->source.type, c->prefix);
    if (c->item.names.count > 0)
        return GS_OK;
    if (c->own_column == SIZE_MAX)
        return gs_fail(error, GS_ERROR_ARGUMENT, "no column's name is %s or starts with that and a dot",
                       GS_QUOTE_STRING(c->prefix));
    c->item = (field){.is_column = true, .column = c->own_column};
    return GS_OK;
}

static gs_status make_type(gs_type *type, const field *f, const char *name, const gs_type *source, gs_error *error)
{
    if (f->is_column)
        return gs_type_copy_plain(type, &source->children[f->column], name, error);
    GS_TRY(gs_type_nest(type, GS_KIND_STRUCT, f->names.count, error));
    for (size_t i = 0; i < f->names.count; i++) {
        GS_TRY(make_type(&type->children[i], member_at(f, i), f->names.items[i].data, source, error));
        type->children[i].is_optional = true; /* Exploding gave a null for each key that an item lacked. */
    }
    return gs_string_copy(&type->name, name, error);
}

static gs_status make_result_type(compression *c, gs_error *error)
{
    GS_TRY(gs_type_nest(&c->result.type, GS_KIND_STRUCT, 2, error));
    gs_type *first_row = c->result.type.children, *list = first_row + 1;
    *first_row = GS_TYPE_INT64;
    GS_TRY(gs_string_printf(&first_row->name, error, "%s:row", c->prefix));
    list->layout = GS_LAYOUT_OFFSETS_64;
    GS_TRY(gs_string_copy(&list->name, c->prefix, error));
    GS_TRY(gs_type_nest(list, GS_KIND_LIST, 1, error));
    return make_type(list->children, &c->item, "item", &c->source.type, error);
}

/* Writes a row's key. One with a null gets the row's own number, which no other can equal. */
static gs_status write_key(gs_buffer *key, const compression *c, int64_t row, const size_t *columns, size_t count,
                           gs_error *error)
{
    key->size = 0;
    for (size_t i = 0; i < count; i++) {
        gs_cell cell = gs_cell_field(c->rows[row], columns[i]);
        gs_status status = gs_cell_write_json(key, cell, false, error);
        if (status != GS_OK)
            return gs_error_locate_cell(error, status, row, gs_type_name(&c->source.type.children[columns[i]]));
        if (gs_cell_is_missing(cell))
            gs_buffer_printf(key, "%" PRId64, row);
        else if (cell.type->ticks_per_second == GS_NANOS_PER_SECOND) /* JSON's form stops at microseconds. */
            gs_buffer_printf(key, "%" PRId64, gs_cell_int(cell));
        gs_buffer_append_char(key, ',');
    }
    return gs_buffer_check(key, error);
}

static gs_status join_group(compression *c, int64_t row, gs_names *known, gs_text key, gs_error *error)
{
    size_t count = known->count, index = gs_names_find_near(known, key, count - 1);
    c->next_in_group[row] = NO_ROW;
    if (index == GS_NO_INDEX) {
        gs_buffer_append(&c->groups, &(group){row, row}, sizeof(group));
        GS_TRY(gs_buffer_check(&c->groups, error));
        return gs_names_add(NULL, known, key, error);
    }
    group *joined = (group *)(void *)c->groups.data + index;
    c->next_in_group[joined->last] = row;
    joined->last = row;
    return GS_OK;
}

static gs_status group_rows(compression *c, const char *const *keys, size_t key_count, gs_error *error)
{
    if (key_count == 0)
        return gs_fail(error, GS_ERROR_ARGUMENT, "compressing rows needs a key column");
    GS_TRY(gs_allocate(c->next_in_group, c->source.row_count, error));
    size_t *columns;
    GS_TRY(gs_allocate(columns, key_count, error));
    gs_names known = {0};
    gs_buffer key = {0};
    gs_status status = GS_OK;
    for (size_t i = 0; i < key_count && status == GS_OK; i++)
        status = gs_type_find_column(&columns[i], &c->source.type, keys[i], error);
    for (int64_t row = 0; row < c->source.row_count && status == GS_OK; row++) {
        status = write_key(&key, c, row, columns, key_count, error);
        if (status == GS_OK)
            status = join_group(c, row, &known, gs_buffer_text(&key), error);
        if (status == GS_OK && row % GS_ROWS_BETWEEN_CHECKS == 0)
            status = gs_host_check(c->host, error);
    }
    gs_buffer_free(&key);
    gs_names_free(&known);
    free(columns);
    return status;
}

static bool is_empty(const field *f, gs_cell row)
{
    if (f->is_column)
        return gs_cell_is_missing(gs_cell_field(row, f->column));
    for (size_t i = 0; i < f->names.count; i++)
        if (!is_empty(member_at(f, i), row))
            return false;
    return true;
}

static void append_field(gs_builder *builder, const field *f, gs_cell row)
{
    if (is_empty(f, row)) {
        gs_builder_append_nulls(builder, 1);
    } else if (f->is_column) {
        gs_builder_append_cell(builder, gs_cell_field(row, f->column));
    } else {
        for (size_t i = 0; i < f->names.count; i++)
            append_field(&builder->children[i], member_at(f, i), row);
        gs_builder_end_nested(builder, 1);
    }
}

/* Whether the prefix's own column has a value that the other columns cannot have come from. */
static bool has_loose_value(const compression *c, gs_cell row)
{
    if (c->own_column == SIZE_MAX)
        return false;
    gs_cell cell = gs_cell_field(row, c->own_column);
    if (gs_cell_is_missing(cell) || cell.type->kind == GS_KIND_STRUCT || cell.type->kind == GS_KIND_MAP)
        return false;
    bool is_text = cell.type->kind == GS_KIND_TEXT || cell.type->kind == GS_KIND_JSON;
    return !is_text || !gs_text_starts_with(gs_cell_text(cell), GS_TEXT("{"));
}

static gs_status build_lists(void *context, gs_task *task, gs_error *error)
{
    const compression *c = context;
    gs_builder *first_rows = task->builder.children, *lists = first_rows + 1;
    for (int64_t i = task->first_row; i < task->first_row + task->count; i++) {
        int64_t first = ((const group *)(void *)c->groups.data)[i].first;
        for (int64_t row = first; row != NO_ROW; row = c->next_in_group[row]) {
            if (!is_empty(&c->item, c->rows[row]))
                append_field(lists->children, &c->item, c->rows[row]);
            else if (has_loose_value(c, c->rows[row]))
                return gs_fail(error, GS_ERROR_DATA,
                               "row %" PRId64 ", column %s: one list cannot hold both objects and other values", row,
                               GS_QUOTE_STRING(c->prefix));
        }
        gs_builder_append_fixed(first_rows, &first);
        gs_builder_end_nested(lists, 1);
        gs_builder_end_nested(&task->builder, 1);
    }
    return GS_OK;
}

static gs_status compress(compression *c, const char *const *keys, size_t key_count, gs_error *error)
{
    GS_TRY(gs_table_list_rows(&c->rows, &c->source, error));
    GS_TRY(plan_item(c, error));
    GS_TRY(make_result_type(c, error));
    GS_TRY(group_rows(c, keys, key_count, error));
    gs_driver driver = {.host = c->host,
                        .row_limit = (int64_t)(c->groups.size / sizeof(group)),
                        .task_rows = TASK_GROUPS,
                        .context = c,
                        .work = build_lists,
                        .into = &c->result,
                        .builds = true};
    return gs_drive(driver, error);
}

gs_status gs_compress_rows(struct ArrowArrayStream *compressed, struct ArrowArrayStream *rows, const char *prefix,
                           const char *const *keys, size_t key_count, const gs_transform_options *options,
                           gs_error *error)
{
    compression c = {.prefix = prefix, .host = options ? options->host : NULL};
    int64_t started = gs_clock_now();
    gs_status status = gs_table_collect(&c.source, rows, error);
    if (status == GS_OK)
        status = compress(&c, keys, key_count, error);
    if (status == GS_OK)
        status = gs_table_stream(compressed, &c.result, error);
    if (status == GS_OK)
        gs_host_info(c.host, started, "%s: %" PRId64 " rows compressed to %" PRId64, prefix, c.source.row_count,
                     c.result.row_count);
    free(c.rows);
    free(c.next_in_group);
    free_field(&c.item);
    gs_buffer_free(&c.groups);
    gs_table_free(&c.result);
    gs_table_free(&c.source);
    return status;
}
