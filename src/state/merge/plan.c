#include "state/merge/plan.h"

#include "base/files/path.h"
#include "base/memory.h"
#include "state/merge/nest.h"
#include "state/merge/widen.h"

static gs_status check_keys(const gs_merge_plan *plan, const gs_type *type, const char *owner, gs_error *error)
{
    GS_TRY(gs_key_check(plan->indexes[GS_BY_KEY].key, type, owner, "a key", error));
    return gs_key_check(plan->indexes[GS_BY_PARENT].key, type, owner, "to be replaced by", error);
}

/* Sets `can_match` if the stored rows have the keys' columns. */
static gs_status check_columns(bool *can_match, const gs_merge_plan *plan, const gs_table *batch, gs_error *error)
{
    const gs_stored *stored = plan->stored;
    gs_key flag = {&plan->options->deleted, plan->options->deleted != NULL};
    gs_short_path owner = gs_path_format("the batch for %s", plan->label);
    if (batch->row_count > 0) {
        GS_TRY(check_keys(plan, &batch->type, owner.text, error));
        GS_TRY(gs_key_check(flag, &batch->type, owner.text, "to flag deleted rows", error));
    }
    *can_match = check_keys(plan, &stored->table.type, stored->path ? stored->path : plan->label, error) == GS_OK;
    if (*can_match || batch->row_count == 0)
        return GS_OK;
    return gs_stored_fail_unless_empty(stored, error);
}

/* A date counts as true, since taps report when a row was deleted. */
static gs_status read_flag(bool *is_set, gs_cell cell, gs_formatter *formatter, gs_error *error)
{
    *is_set = false;
    if (gs_cell_is_missing(cell))
        return GS_OK;
    formatter->text.size = 0;
    GS_TRY(gs_canonical_write_text(formatter, cell, error));
    gs_text text = gs_buffer_text(&formatter->text);
    if (gs_text_to_boolean(is_set, text) != GS_NOT_A_BOOLEAN)
        return GS_OK;
    gs_conversion result = gs_text_to_instant(&(gs_instant){0}, text, (gs_notation){0});
    *is_set = result != GS_CONVERTED_TO_NULL;
    if (result == GS_NOT_A_DATETIME)
        return gs_fail(error, GS_ERROR_DATA, "%s is neither true, false nor the date of a deletion", GS_QUOTE(text));
    return GS_OK;
}

static gs_status drop_flagged(void *keep, gs_slice *slice, gs_error *error)
{
    for (int64_t row = 0; row < slice->count; row++) {
        bool is_deleted;
        gs_status status = read_flag(&is_deleted, gs_slice_cell(slice, 0, row), &slice->formatter, error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, 0, row);
        if (is_deleted)
            ((uint8_t *)keep)[slice->first_row + row] = 0;
    }
    return GS_OK;
}

static gs_status index_batch(gs_merge_plan *plan, gs_error *error)
{
    const gs_table *batch = &plan->batch;
    GS_TRY(gs_allocate(plan->keep, batch->row_count, error));
    memset(plan->keep, !plan->only_removes, (size_t)batch->row_count);
    GS_TRY(gs_batch_keys_fill(&plan->indexes[GS_BY_KEY], plan->keep, batch, &plan->type, plan->stored, error));
    GS_TRY(gs_batch_keys_fill(&plan->indexes[GS_BY_PARENT], NULL, batch, &plan->type, plan->stored, error));
    if (!plan->options->deleted)
        return GS_OK;
    gs_type flag = {0};
    gs_walk walk = {.host = plan->options->host, .type = &flag, .context = plan->keep, .work = drop_flagged};
    gs_status status = gs_key_type(&flag, (gs_key){&plan->options->deleted, 1}, &batch->type, error);
    if (status == GS_OK)
        status = gs_walk_table(walk, batch, error);
    gs_type_free(&flag);
    return status;
}

static bool is_known_unique(const gs_merge_plan *plan)
{
    const gs_names *unique = &plan->stored->metadata.unique;
    gs_key key = plan->indexes[GS_BY_KEY].key;
    bool is_same = unique->count == key.count;
    for (size_t i = 0; i < key.count && is_same; i++) {
        const gs_type *stored = &plan->stored->table.type;
        size_t column = gs_type_find(stored, key.names[i]);
        /* Converting text may make one key of two. */
        is_same = gs_names_find(unique, gs_text_of(key.names[i])) != GS_NO_INDEX &&
                  (stored->children[column].kind != GS_KIND_TEXT || plan->type.children[column].kind == GS_KIND_TEXT);
    }
    return is_same;
}

static gs_status add_names(gs_names *names, const gs_names *more, gs_error *error)
{
    for (size_t i = 0; i < more->count; i++)
        GS_TRY(gs_names_add(NULL, names, more->items[i], error));
    return GS_OK;
}

/* As in pandas' own concat, a nullable dtype outlasts a plain one, but for text. */
static gs_status keep_nullable(gs_merge_plan *plan, gs_error *error)
{
    gs_names given = {0};
    gs_status status = plan->only_removes ? GS_OK : gs_type_list_names(&given, &plan->batch.type, error);
    for (size_t i = 0; i < plan->type.child_count && status == GS_OK; i++) {
        const gs_type *column = &plan->type.children[i];
        if (gs_names_have_column(&plan->stored->metadata.nullable, column) &&
            (column->kind != GS_KIND_TEXT || !gs_names_have_column(&given, column)))
            status = gs_names_add(NULL, &plan->metadata.nullable, gs_text_of(gs_type_name(column)), error);
    }
    gs_names_free(&given);
    return status;
}

static gs_status describe_result(gs_merge_plan *plan, gs_key unique, gs_error *error)
{
    const gs_snapshot_metadata *before = &plan->stored->metadata;
    gs_snapshot_metadata *after = &plan->metadata;
    GS_TRY(gs_names_add_all(&after->nullable, plan->options->nullable_columns, plan->options->nullable_count, error));
    GS_TRY(keep_nullable(plan, error));
    GS_TRY(gs_names_add_all(&after->unique, unique.names, unique.count, error));
    if (plan->only_removes)
        GS_TRY(add_names(&after->unique, &before->unique, error));

    int64_t inherited =
        before->inherited_rows < plan->removed.row_count ? before->inherited_rows : plan->removed.row_count;
    if (!plan->stored->has_padded_keys)
        after->inherited_rows = inherited - gs_matches_count(&plan->removed, (gs_span){0, inherited});
    after->size = gs_merge_plan_row_count(plan);
    return add_names(&after->unpadded, &before->unpadded, error);
}

static gs_status take_batch(gs_merge_plan *plan, const gs_table *batch, gs_error *error)
{
    const gs_snapshot_options *options = plan->options;
    /* CSV holds nested values as JSON in any case. */
    const gs_type *stored = options->use_csv ? NULL : &plan->stored->table.type;
    return gs_nest_json(&plan->batch, batch, stored, options->store_nested && !options->use_csv, options->host, error);
}

gs_status gs_merge_plan_make(gs_merge_plan *plan, const gs_table *batch, gs_error *error)
{
    const gs_snapshot_options *options = plan->options;
    gs_batch_keys *by_key = &plan->indexes[GS_BY_KEY], *by_parent = &plan->indexes[GS_BY_PARENT];
    if (!options->overwrite) {
        by_key->key = (gs_key){options->keys, options->key_count};
        by_parent->key = (gs_key){options->replace_by, batch->row_count > 0 ? options->replace_by_count : 0};
    }
    bool can_match;
    GS_TRY(check_columns(&can_match, plan, batch, error));
    if (!can_match && batch->row_count == 0)
        by_key->key = (gs_key){0};
    GS_TRY(gs_error_locate(error, take_batch(plan, batch, error), "the batch for %s", plan->label));
    GS_TRY(gs_widen(&plan->type, plan->stored, &plan->batch, options, error));
    GS_TRY(gs_error_locate(error, index_batch(plan, error), "the batch for %s", plan->label));

    static const gs_batch_keys nothing[2];
    bool has_repeats = can_match && by_key->key.count > 0 && !plan->only_removes && !is_known_unique(plan);
    GS_TRY(gs_matches_find(&plan->removed, can_match ? plan->indexes : nothing, has_repeats, plan->unmatched,
                           &plan->type, plan->stored, error));
    if (plan->only_removes) {
        gs_type_free(&plan->type);
        GS_TRY(gs_type_copy_plain(&plan->type, &plan->stored->table.type, NULL, error));
    } else {
        gs_status status = gs_table_filter(&plan->added, &plan->batch, &plan->type, plan->keep, options->host, error);
        GS_TRY(gs_error_locate(error, status, "the batch for %s", plan->label));
    }
    return describe_result(plan, plan->only_removes ? (gs_key){0} : by_key->key, error);
}

void gs_merge_plan_free(gs_merge_plan *plan)
{
    gs_batch_keys_free(&plan->indexes[GS_BY_KEY]);
    gs_batch_keys_free(&plan->indexes[GS_BY_PARENT]);
    gs_type_free(&plan->type);
    gs_snapshot_metadata_free(&plan->metadata);
    gs_buffer_free(&plan->removed.bits);
    gs_table_free(&plan->batch);
    gs_table_free(&plan->added);
    free(plan->keep);
}
