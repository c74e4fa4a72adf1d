#include "state/snapshot/look_up.h"

#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "state/changes/edit.h"
#include "state/merge/match.h"
#include "state/merge/merge.h"
#include "state/merge/widen.h"
#include "state/snapshot/result.h"

typedef struct search {
    gs_key key; /* First, for gs_digest_keys. */
    gs_snapshot_options options;
    gs_look_up *found;
    gs_table wanted;
    gs_type united, unpadded, inherited;
    gs_digest_map stored_rows;
    int64_t row_limit; /* Stored rows from here on do not count. */
    uint8_t *is_taken; /* For each stored row: a wanted key is its own exactly. */
    bool is_exact;
} search;

/* hotglue's targets read the CSV file first, so its rows count before those of a Parquet file. */
static gs_status add_hidden_csv(search *s, const char *folder, const char *name, gs_error *error)
{
    gs_stored csv, *stored = &s->found->stored;
    gs_status status = gs_stored_load_csv(&csv, folder, name, &stored->table, &s->options, error);
    if (status == GS_OK && csv.table.row_count > 0)
        status = gs_merge_into(stored, &csv.table, csv.path, &s->options, error);
    if (status == GS_OK && csv.metadata.inherited_rows == INT64_MAX) {
        stored->metadata.inherited_rows = INT64_MAX;
        status = gs_names_add(NULL, &stored->metadata.unpadded, gs_text_of(s->key.names[0]), error);
    }
    gs_stored_close(&csv);
    return status;
}

static gs_status note_rows(void *context, gs_slice *slice, gs_error *error)
{
    search *s = context;
    int64_t *rows = s->found->rows + slice->first_row;
    (void)error;
    for (int64_t row = 0; row < slice->count; row++) {
        int64_t match = gs_keys_find(&s->stored_rows, gs_slice_keys(slice), row, slice->count);
        if (match < 0 || rows[row] >= 0 || (!s->is_exact && (match >= s->row_limit || s->is_taken[match])))
            continue;
        rows[row] = match;
        s->is_taken[match] |= s->is_exact;
        s->found->found_count++;
    }
    return GS_OK;
}

/* Each side's keys are written as its type says. */
static gs_status find_rows(search *s, const gs_type *stored_type, const gs_type *wanted_type, gs_error *error)
{
    gs_type projected = {0};
    gs_walk walk = {
        .host = s->options.host, .type = &projected, .context = s, .work = gs_digest_keys, .consume = note_rows};
    gs_digest_map_free(&s->stored_rows);
    GS_TRY(gs_index_rows(&s->stored_rows, NULL, &s->found->stored.table, stored_type, s->key, s->options.host, error));
    gs_status status = gs_key_type(&projected, s->key, wanted_type, error);
    if (status == GS_OK)
        status = gs_walk_table(walk, &s->wanted, error);
    gs_type_free(&projected);
    return status;
}

/* The key 0100 finds the 100 that hotglue's package made of it, unless 100 is wanted too. */
static gs_status find_unpadded(search *s, gs_error *error)
{
    const gs_stored *stored = &s->found->stored;
    int64_t exact_count = s->found->found_count;
    GS_TRY(gs_unpadded_type(&s->unpadded, &s->united, s->key, &stored->metadata, GS_KEY_WITHOUT_PADDING, error));
    if (s->unpadded.child_count == 0 || exact_count == s->wanted.row_count)
        return GS_OK;
    GS_TRY(gs_unpadded_type(&s->inherited, &s->united, s->key, &stored->metadata, GS_KEY_WITHOUT_POINT, error));
    s->is_exact = false;
    s->row_limit = stored->metadata.inherited_rows;
    GS_TRY(find_rows(s, &s->inherited, &s->unpadded, error));
    if (s->found->found_count > exact_count)
        gs_host_warn(s->options.host, "%s: %" PRId64 " keys were found only as integers, as 0100 is under 100",
                     stored->path, s->found->found_count - exact_count);
    return GS_OK;
}

static gs_status run_search(search *s, const char *folder, const char *name, const gs_table *wanted, gs_error *error)
{
    gs_stored *stored = &s->found->stored;
    if (wanted->type.child_count != 1)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the values to look up are one column");
    GS_TRY(gs_table_filter(&s->wanted, wanted, &wanted->type, NULL, s->options.host, error));
    free(s->wanted.type.children->name);
    GS_TRY(gs_string_copy(&s->wanted.type.children->name, s->key.names[0], error));
    GS_TRY(gs_allocate(s->found->rows, wanted->row_count, error));
    memset(s->found->rows, -1, (size_t)wanted->row_count * sizeof *s->found->rows);

    GS_TRY(gs_pending_load(stored, folder, name, &s->wanted, &s->options, error));
    if (stored->hides_csv)
        GS_TRY(add_hidden_csv(s, folder, name, error));
    if (stored->table.row_count == 0)
        return GS_OK;
    GS_TRY(gs_key_check(s->key, &stored->table.type, stored->path, "the key", error));
    GS_TRY(gs_allocate(s->is_taken, stored->table.row_count, error));
    GS_TRY(gs_widen(&s->united, stored, &s->wanted, &s->options, error));
    GS_TRY(find_rows(s, &s->united, &s->united, error));
    return find_unpadded(s, error);
}

gs_status gs_look_up_rows(gs_look_up *found, const char *folder, const char *name, const char *key,
                          const gs_table *wanted, const gs_snapshot_options *options, gs_error *error)
{
    search s = {.key = {&key, 1}, .found = found, .is_exact = true};
    s.options = (gs_snapshot_options){.host = options->host,
                                      .dialect = options->dialect,
                                      .keys = &key,
                                      .key_count = 1,
                                      .encoding = options->encoding};
    *found = (gs_look_up){0};
    gs_status status = run_search(&s, folder, name, wanted, error);
    gs_table_free(&s.wanted);
    gs_type_free(&s.united);
    gs_type_free(&s.unpadded);
    gs_type_free(&s.inherited);
    gs_digest_map_free(&s.stored_rows);
    free(s.is_taken);
    return status;
}

void gs_look_up_free(gs_look_up *found)
{
    gs_stored_close(&found->stored);
    free(found->rows);
}

typedef struct gatherer {
    const int64_t *matches;
    gs_cell *rows; /* The stored ones. */
    size_t column;
} gatherer;

static gs_status gather_values(void *context, gs_task *task, gs_error *error)
{
    const gatherer *g = context;
    (void)error;
    for (const int64_t *match = g->matches + task->first_row, *end = match + task->count; match < end; match++) {
        if (*match < 0)
            gs_builder_append_nulls(task->builder.children, 1);
        else
            gs_builder_append_cell(task->builder.children, gs_cell_field(g->rows[*match], g->column));
    }
    gs_builder_end_nested(&task->builder, (size_t)task->count);
    return GS_OK;
}

static gs_status gather(gs_snapshot *result, const gs_look_up *found, int64_t count, const char *value,
                        const gs_snapshot_options *options, gs_error *error)
{
    const gs_table *table = &found->stored.table;
    GS_TRY(gs_key_check((gs_key){&value, 1}, &table->type, found->stored.path, "to be looked up", error));
    gatherer g = {.matches = found->rows, .column = gs_type_find(&table->type, value)};
    gs_stored values = {0};
    gs_driver driver = {.host = options->host,
                        .row_limit = count,
                        .task_rows = GS_ROWS_BETWEEN_CHECKS,
                        .context = &g,
                        .work = gather_values,
                        .into = &values.table,
                        .builds = true};
    gs_status status = gs_table_list_rows(&g.rows, table, error);
    if (status == GS_OK)
        status = gs_key_type(&values.table.type, (gs_key){&value, 1}, &table->type, error);
    if (status == GS_OK)
        status = gs_drive(driver, error);
    if (status == GS_OK)
        status = gs_names_add(NULL, &values.metadata.nullable, gs_text_of(value), error);
    if (status == GS_OK)
        status = gs_result_from_stored(result, &values, options, error);
    gs_stored_close(&values);
    free(g.rows);
    return status;
}

gs_status gs_snapshot_look_up(gs_snapshot *found, const char *folder, const char *name, const char *key,
                              const char *value, struct ArrowArrayStream *wanted, const gs_snapshot_options *options,
                              gs_error *error)
{
    static const gs_snapshot_options defaults;
    int64_t started = gs_clock_now();
    gs_table keys = {0};
    gs_look_up rows = {0};
    options = options ? options : &defaults;
    *found = (gs_snapshot){0};
    gs_status status = gs_table_collect(&keys, wanted, error);
    if (status == GS_OK)
        status = gs_look_up_rows(&rows, folder, name, key, &keys, options, error);
    if (status == GS_OK && rows.stored.table.row_count > 0)
        status = gather(found, &rows, keys.row_count, value, options, error);
    if (status == GS_OK && rows.stored.path)
        gs_host_info(options->host, started, "%s: %" PRId64 " rows looked up, %" PRId64 " matched", name,
                     keys.row_count, rows.found_count);
    else if (status == GS_OK)
        gs_log_missing_snapshot(folder, name, options->host, started);
    gs_look_up_free(&rows);
    gs_table_free(&keys);
    return status;
}
