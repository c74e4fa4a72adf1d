/* Which value of a nested cell goes to which row and column. */
#include "transform/explode/spread.h"

static const gs_transform_options defaults;

/* `problem` follows the value in a sentence. */
static gs_status refuse(const gs_node *value, gs_buffer *scratch, const char *problem, gs_error *error)
{
    scratch->size = 0;
    GS_TRY(gs_node_write_text(scratch, value, error));
    return gs_fail(error, GS_ERROR_DATA, "%s %s", GS_QUOTE(gs_buffer_text(scratch)), problem);
}

/* Puts the object's members under `path`, `key` and their own keys, and goes into them while levels are left. */
static gs_status flatten(gs_spread_task *task, gs_text key, const gs_node *object, gs_buffer *path, int levels,
                         gs_error *error)
{
    size_t start = path->size;
    gs_buffer_append_text(path, key);
    gs_buffer_append_char(path, '.');
    size_t stem = path->size;
    gs_node member;
    for (gs_cursor members = gs_node_enter(object); gs_cursor_next_member(&key, &member, &members);) {
        if (levels > 1 && gs_node_is_object(&member)) {
            GS_TRY(flatten(task, key, &member, path, levels - 1, error));
            continue;
        }
        gs_buffer_append_text(path, key);
        GS_TRY(gs_buffer_check(path, error));
        GS_TRY(gs_spread_put(task, gs_buffer_text(path), &member, false, error));
        path->size = stem;
    }
    path->size = start;
    return GS_OK;
}

/* An item's own values come before those of the objects in it, as in pandas.json_normalize. */
static gs_status flatten_item(gs_spread_task *task, const gs_node *item, gs_buffer *path, int levels, gs_error *error)
{
    gs_text key;
    gs_node value;
    gs_cursor members = gs_node_enter(item), first_object = members;
    bool has_objects = false;
    while (gs_cursor_next_member(&key, &value, &members)) {
        if (levels > 0 && gs_node_is_object(&value))
            has_objects = true;
        else
            GS_TRY(gs_spread_put(task, key, &value, false, error));
        if (!has_objects)
            first_object.left.start = members.left.start;
    }
    while (gs_cursor_next_member(&key, &value, &first_object))
        if (gs_node_is_object(&value))
            GS_TRY(flatten(task, key, &value, path, levels, error));
    return GS_OK;
}

static gs_status add_item(gs_spread_task *task, const gs_node *item, gs_buffer *path,
                          const gs_transform_options *options, gs_error *error)
{
    bool is_object = gs_node_is_object(item);
    bool has_type = item->cell.type ? item->cell.type->kind != GS_KIND_NULL : !gs_node_is_null(item);
    if (options->keep_values || (has_type && !is_object))
        gs_spread_keep(task, item);
    if (is_object)
        GS_TRY(flatten_item(task, item, path, options->has_max_level ? options->max_level : 1, error));
    return gs_spread_end_row(task, error);
}

static gs_status walk_to_rows(gs_spread_task *task, const gs_node *value, gs_buffer *path, const gs_spread *spread,
                              gs_error *error)
{
    if (!gs_node_is_array(value))
        return add_item(task, value, path, spread->options, error);
    gs_cursor items = gs_node_enter(value);
    gs_node item = gs_node_absent_item(value);
    gs_cursor_next_item(&item, &items);
    do
        GS_TRY(add_item(task, &item, path, spread->options, error));
    while (gs_cursor_next_item(&item, &items));
    return GS_OK;
}

static gs_status put_members(gs_spread_task *task, const gs_node *object, bool replaces, gs_error *error)
{
    gs_text key;
    gs_node value;
    for (gs_cursor members = gs_node_enter(object); gs_cursor_next_member(&key, &value, &members);)
        GS_TRY(gs_spread_put(task, key, &value, replaces, error));
    return GS_OK;
}

static gs_status reduce_item(gs_spread_task *task, const gs_node *item, gs_buffer *name,
                             const gs_transform_options *options, gs_error *error)
{
    if (gs_node_is_null(item))
        return GS_OK;
    if (!gs_node_is_object(item))
        return refuse(item, name, "is an item that is not an object", error);
    if (!options->key_field || !options->value_field)
        return put_members(task, item, true, error);
    gs_node key = gs_node_find(item, gs_text_of(options->key_field));
    gs_node value = gs_node_find(item, gs_text_of(options->value_field));
    if (gs_node_is_null(&key))
        return gs_node_is_null(&value) ? GS_OK
                                       : gs_fail(error, GS_ERROR_DATA, "an item has a value but no %s to name it",
                                                 GS_QUOTE_STRING(options->key_field));
    name->size = 0;
    GS_TRY(gs_node_write_text(name, &key, error));
    return gs_spread_put(task, gs_buffer_text(name), &value, true, error);
}

static gs_status walk_to_columns(gs_spread_task *task, const gs_node *value, gs_buffer *path, const gs_spread *spread,
                                 gs_error *error)
{
    if (gs_node_is_object(value))
        return put_members(task, value, !value->json, error); /* Only an Arrow map can repeat a key. */
    if (!gs_node_is_array(value))
        return gs_node_is_null(value) ? GS_OK : refuse(value, path, "is not an object", error);
    gs_node item;
    for (gs_cursor items = gs_node_enter(value); gs_cursor_next_item(&item, &items);) {
        if (!spread->options->reduce_arrays)
            return refuse(value, path, "is an array: pass a reducer, or explode it to rows", error);
        GS_TRY(reduce_item(task, &item, path, spread->options, error));
    }
    return GS_OK;
}

static gs_status walk_picks(gs_spread_task *task, const gs_node *value, gs_buffer *path, const gs_spread *spread,
                            gs_error *error)
{
    gs_node first;
    if (gs_node_is_array(value)) {
        gs_cursor items = gs_node_enter(value);
        first = gs_node_absent_item(value);
        gs_cursor_next_item(&first, &items);
        value = &first;
    }
    bool is_object = gs_node_is_object(value);
    if (!is_object && !gs_node_is_null(value))
        return refuse(value, path, "is not an object", error);
    for (const gs_pair *pick = spread->picks; pick < spread->picks + spread->pick_count; pick++) {
        gs_node member = is_object ? gs_node_find(value, gs_text_of(pick->key)) : (gs_node){0};
        GS_TRY(gs_spread_put(task, gs_text_of(pick->value), &member, false, error));
    }
    return GS_OK;
}

static gs_status walk_nothing(gs_spread_task *task, const gs_node *value, gs_buffer *path, const gs_spread *spread,
                              gs_error *error)
{
    (void)task, (void)value, (void)path, (void)spread, (void)error;
    return GS_OK;
}

gs_status gs_explode_to_rows(struct ArrowArrayStream *exploded, struct ArrowArrayStream *rows, const char *column,
                             const gs_transform_options *options, gs_error *error)
{
    gs_spread spread = {
        .column = column, .options = options ? options : &defaults, .adds_rows = true, .walk = walk_to_rows};
    return gs_spread_run(exploded, rows, &spread, error);
}

gs_status gs_explode_to_columns(struct ArrowArrayStream *exploded, struct ArrowArrayStream *rows, const char *column,
                                const gs_transform_options *options, gs_error *error)
{
    gs_spread spread = {
        .column = column, .options = options ? options : &defaults, .expects_keys = true, .walk = walk_to_columns};
    return gs_spread_run(exploded, rows, &spread, error);
}

gs_status gs_pick_to_columns(struct ArrowArrayStream *picked, struct ArrowArrayStream *rows, const char *column,
                             const gs_pair *picks, size_t pick_count, const gs_transform_options *options,
                             gs_error *error)
{
    gs_spread spread = {.column = column,
                        .options = options ? options : &defaults,
                        .picks = picks,
                        .pick_count = pick_count,
                        .walk = walk_picks};
    return gs_spread_run(picked, rows, &spread, error);
}

gs_status gs_parse_column(struct ArrowArrayStream *parsed, struct ArrowArrayStream *rows, const char *column,
                          const gs_transform_options *options, gs_error *error)
{
    gs_transform_options keeping = options ? *options : defaults;
    keeping.keep_values = true;
    return gs_spread_run(parsed, rows, &(gs_spread){.column = column, .options = &keeping, .walk = walk_nothing},
                         error);
}
