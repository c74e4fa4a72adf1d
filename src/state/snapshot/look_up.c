/* Looking values up in a snapshot, as for the ids that a target reported. */
#include "base/memory.h"
#include "state/changes/edit.h"
#include "state/snapshot/result.h"
#include "state/snapshot/widen.h"

typedef struct finder {
    gs_key key;
    gs_table wanted;
    gs_stored stored, found;
    gs_type united;
    gs_digest_map last_rows;
    gs_cell *values; /* Of each stored row. */
} finder;

static gs_status find_values(void *context, gs_slice *slice, gs_error *error)
{
    const finder *f = context;
    if (!slice->other.type)
        GS_TRY(gs_builder_init(&slice->other, &f->found.table.type, error));
    GS_TRY(gs_slice_add_keys(slice, f->key, error));
    for (int64_t row = 0; row < slice->count; row++) {
        int64_t match = gs_keys_find(&f->last_rows, gs_slice_keys(slice), row, slice->count);
        if (match < 0)
            gs_builder_append_nulls(slice->other.children, 1);
        else
            gs_builder_append_cell(slice->other.children, f->values[match]);
    }
    gs_builder_end_nested(&slice->other, (size_t)slice->count);
    return gs_slice_become_other(slice, error);
}

static gs_status list_values(finder *f, const char *value, gs_error *error)
{
    const gs_table *table = &f->stored.table;
    size_t column = gs_type_find(&table->type, value);
    GS_TRY(gs_allocate(f->values, table->row_count, error));
    gs_cell *next = f->values;
    for (size_t i = 0; i < gs_table_batch_count(table); i++) {
        const struct ArrowArray *batch = gs_shared_array(gs_table_batch(table, i));
        for (int64_t row = 0; row < batch->length; row++)
            *next++ = gs_cell_field(gs_cell_at(&table->type, batch, row), column);
    }
    return GS_OK;
}

static gs_status look_up(gs_snapshot *found, finder *f, const char *folder, const char *name, const char *value,
                         const gs_snapshot_options *options, gs_error *error)
{
    const gs_type *type = &f->stored.table.type;
    if (f->wanted.type.child_count != 1)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the values to look up are one column");
    free(f->wanted.type.children->name);
    GS_TRY(gs_string_copy(&f->wanted.type.children->name, f->key.names[0], error));
    GS_TRY(gs_pending_load(&f->stored, folder, name, &f->wanted, options, error));
    if (f->stored.table.row_count == 0)
        return GS_OK;

    GS_TRY(gs_key_check(f->key, type, f->stored.path, "the key", error));
    GS_TRY(gs_key_check((gs_key){&value, 1}, type, f->stored.path, "to be looked up", error));
    GS_TRY(gs_widen(&f->united, &f->stored, &f->wanted, options, error));
    GS_TRY(gs_index_rows(&f->last_rows, NULL, &f->stored.table, &f->united, f->key, options->host, error));
    GS_TRY(list_values(f, value, error));
    GS_TRY(gs_key_type(&f->found.table.type, (gs_key){&value, 1}, type, error));
    gs_walk walk = {
        .host = options->host, .type = &f->united, .context = f, .work = find_values, .into = &f->found.table};
    GS_TRY(gs_walk_table(walk, &f->wanted, error));
    GS_TRY(gs_names_add(NULL, &f->found.notes.nullable, gs_text_of(value), error));
    return gs_result_from_stored(found, &f->found, options, error);
}

gs_status gs_snapshot_look_up(gs_snapshot *found, const char *folder, const char *name, const char *key,
                              const char *value, struct ArrowArrayStream *wanted, const gs_snapshot_options *options,
                              gs_error *error)
{
    finder f = {.key = {&key, 1}};
    gs_snapshot_options keyed = options ? *options : (gs_snapshot_options){0};
    keyed.keys = &key;
    keyed.key_count = 1;
    *found = (gs_snapshot){0};
    gs_status status = gs_table_collect(&f.wanted, wanted, error);
    if (status == GS_OK)
        status = look_up(found, &f, folder, name, value, &keyed, error);
    gs_table_free(&f.wanted);
    gs_stored_close(&f.stored);
    gs_stored_close(&f.found);
    gs_type_free(&f.united);
    gs_digest_map_free(&f.last_rows);
    free(f.values);
    return status;
}
