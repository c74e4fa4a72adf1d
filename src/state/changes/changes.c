/* Change detection: which rows of a batch differ from their stored fingerprints. */
#include "base/memory.h"
#include "state/changes/fingerprint.h"
#include "state/changes/legacy.h"
#include "state/changes/pending.h"
#include "state/snapshot/widen.h"

#define UPDATED_COLUMN "_updated"

typedef struct detector {
    gs_key key; /* First, for gs_digest_keys. */
    const gs_snapshot_options *options;
    gs_table batch; /* Left empty unless its rows may be needed again. */
    gs_table prints;
    char *name; /* Of the fingerprints' snapshot. */
    gs_stored stored;
    gs_type type; /* Holds both the stored fingerprints and the batch's. */
    size_t hash_column;

    /* For each row of the batch. */
    uint8_t *is_kept;      /* It is the last of its key, and its fingerprint is not stored as it is. */
    uint8_t *changes;      /* A gs_change. */
    gs_text *stored_print; /* Within the stored table. Its data is NULL for a new key. */
    uint8_t *has_key;

    gs_digest_map last_rows;
    gs_digest_map keyless; /* The digests of the stored fingerprints that have no key. */
    bool has_keyless_legacy;
    gs_table converted; /* Keeps what `stored_print` points to. */
    size_t *order;
} detector;

static bool is_legacy(gs_text print)
{
    for (size_t i = 0; i < print.size; i++)
        if (print.data[i] >= 'A' && print.data[i] <= 'F')
            return false;
    return print.size == GS_DIGEST_HEX_SIZE;
}

static gs_text print_at(const detector *d, const gs_slice *slice, int64_t row)
{
    gs_cell cell = gs_slice_cell(slice, d->hash_column, row);
    return gs_cell_is_null(cell) ? GS_TEXT("") : gs_cell_text(cell);
}

static gs_status note_stored(void *context, gs_slice *slice, gs_error *error)
{
    detector *d = context;
    const gs_row_key *keys = gs_slice_keys(slice);
    for (int64_t row = 0; row < slice->count; row++) {
        gs_text print = print_at(d, slice, row);
        int64_t match = gs_keys_find(&d->last_rows, keys, row, slice->count);
        if (match >= 0)
            d->stored_print[match] = print;
        if (!keys[row].is_set) {
            GS_TRY(gs_digest_map_put(NULL, &d->keyless, gs_siphash(print), 0, error));
            d->has_keyless_legacy |= is_legacy(print);
        }
    }
    return GS_OK;
}

static bool is_stored(const detector *d, int64_t row, gs_text print)
{
    return d->has_key[row] ? gs_text_equal(d->stored_print[row], print)
                           : d->keyless.count > 0 && gs_digest_map_get(&d->keyless, gs_siphash(print)) >= 0;
}

static bool may_be_legacy(const detector *d, int64_t row)
{
    return d->is_kept[row] && (d->has_key[row] ? is_legacy(d->stored_print[row]) : d->has_keyless_legacy);
}

static gs_status compare_prints(void *context, gs_slice *slice, gs_error *error)
{
    detector *d = context;
    size_t key_count = slice->type->child_count - 1;
    (void)error;
    for (int64_t row = 0, at = slice->first_row; row < slice->count; row++, at++) {
        d->has_key[at] = key_count > 0;
        for (size_t i = 0; i < key_count; i++)
            d->has_key[at] &= !gs_cell_is_missing(gs_slice_cell(slice, i, row));
        d->is_kept[at] &= !is_stored(d, at, gs_cell_text(gs_slice_cell(slice, key_count, row)));
        d->changes[at] = !d->is_kept[at] ? GS_ROW_REDUNDANT : d->stored_print[at].data ? GS_ROW_UPDATED : GS_ROW_NEW;
    }
    return GS_OK;
}

/* A row that matches is not sent, but is kept, so that its new fingerprint takes the old one's place. */
static gs_status compare_legacy_prints(void *context, gs_slice *slice, gs_error *error)
{
    detector *d = context;
    for (int64_t row = 0, at = slice->first_row; row < slice->count; row++, at++) {
        gs_digest digests[GS_LEGACY_SPELLINGS];
        if (!may_be_legacy(d, at))
            continue;
        GS_TRY(gs_legacy_fingerprints(digests, slice, d->order, row, error));
        for (size_t i = 0; i < GS_LEGACY_SPELLINGS; i++) {
            char hex[GS_DIGEST_HEX_SIZE];
            gs_digest_to_hex(hex, digests[i], false);
            if (is_stored(d, at, (gs_text){hex, sizeof hex}))
                d->changes[at] = GS_ROW_REDUNDANT;
        }
    }
    return GS_OK;
}

static gs_status honour_legacy(detector *d, gs_error *error)
{
    int64_t row = 0;
    while (row < d->prints.row_count && !may_be_legacy(d, row))
        row++;
    if (row == d->prints.row_count)
        return GS_OK;

    gs_table respelled = {0};
    gs_type type = {0};
    struct ArrowArrayStream rows;
    const gs_table *table = d->options->respell ? &respelled : &d->batch;
    gs_status status = GS_OK;
    if (d->options->respell && (status = d->options->respell(&rows, d->options->respell_context, error)) == GS_OK)
        status = gs_table_collect(&respelled, &rows, error);
    if (status == GS_OK && table->row_count != d->prints.row_count)
        status = gs_fail(error, GS_ERROR_ARGUMENT, "the batch changed while it was being read");
    if (status == GS_OK)
        status = gs_type_copy_plain(&type, &table->type, NULL, error);
    if (status == GS_OK)
        status = gs_sort_fields(&d->order, &type, error);
    gs_walk walk = {.host = d->options->host, .type = &type, .context = d, .work = compare_legacy_prints};
    if (status == GS_OK)
        status = gs_walk_table(walk, table, error);
    gs_type_free(&type);
    gs_table_free(&respelled);
    return status;
}

static gs_status find_stored_prints(detector *d, const char *folder, gs_error *error)
{
    const gs_host *host = d->options->host;
    const gs_type *stored = &d->stored.table.type;
    GS_TRY(gs_pending_load(&d->stored, folder, d->name, &d->prints, d->options, error));
    if (d->stored.table.row_count > 0) {
        GS_TRY(gs_key_check(d->key, stored, d->stored.path, "a key", error));
        GS_TRY(gs_key_check((gs_key){&(const char *){GS_HASH_COLUMN}, 1}, stored, d->stored.path,
                            "where fingerprints are kept", error));
    }
    GS_TRY(gs_widen(&d->type, &d->stored, &d->prints, &(gs_snapshot_options){.host = host}, error));
    d->hash_column = gs_type_find(&d->type, GS_HASH_COLUMN);
    if (d->type.children[d->hash_column].kind != GS_KIND_TEXT)
        return gs_fail(error, GS_ERROR_DATA, "%s: the fingerprints are not text", d->stored.path);
    GS_TRY(gs_index_rows(&d->last_rows, d->is_kept, &d->prints, &d->type, d->key, host, error));
    gs_walk walk = {.host = host,
                    .type = &d->type,
                    .source = d->stored.path,
                    .context = d,
                    .work = gs_digest_keys,
                    .consume = note_stored,
                    .into = &d->converted};
    return gs_walk_table(walk, &d->stored.table, error);
}

static gs_status remember_prints(detector *d, const char *folder, gs_error *error)
{
    static const char *const by_print[] = {GS_HASH_COLUMN};
    gs_table fresh = {0};
    gs_snapshot_options options = *d->options;
    if (d->key.count == 0) {
        options.keys = by_print;
        options.key_count = 1;
    }
    gs_status status = gs_table_filter(&fresh, &d->prints, &d->prints.type, d->is_kept, options.host, error);
    if (status == GS_OK && fresh.row_count > 0)
        status = gs_pending_add(folder, d->name, &fresh, &options, error);
    gs_table_free(&fresh);
    return status;
}

static gs_status compare(detector *d, const char *folder, gs_error *error)
{
    const gs_host *host = d->options->host;
    GS_TRY(gs_pending_report_lost(folder, d->name, host, error));
    GS_TRY(find_stored_prints(d, folder, error));
    GS_TRY(gs_walk_table((gs_walk){.host = host, .type = &d->prints.type, .context = d, .work = compare_prints},
                         &d->prints, error));
    return honour_legacy(d, error);
}

static gs_status print_batch(detector *d, gs_input *batch, const char *target, gs_error *error)
{
    int64_t ready;
    GS_TRY(gs_input_peek(&ready, batch, error));
    gs_status status = ready > 0 ? gs_key_check(d->key, &batch->type, "the batch", "a key", error) : GS_OK;
    for (size_t i = 0; i < d->key.count; i++)
        if (strcmp(d->key.names[i], GS_HASH_COLUMN) == 0)
            status = gs_fail(error, GS_ERROR_ARGUMENT, "a key cannot be named \"hash\", as the fingerprints are");
    if (status == GS_OK)
        status = gs_fingerprint_rows(&d->prints, batch, d->key, GS_HASH_COLUMN, d->options->host, error);
    return gs_error_locate(error, status, "%s", target);
}

static gs_status prepare(detector *d, const char *folder, const char *name, struct ArrowArrayStream *batch,
                         bool keeps_batch, gs_error *error)
{
    char *target = NULL;
    gs_input input = {0};
    gs_status status =
        keeps_batch ? gs_table_collect(&d->batch, batch, error) : gs_input_open_table(&input, batch, error);
    if (status == GS_OK && keeps_batch)
        status = gs_table_open(&input, &d->batch, error);
    if (status == GS_OK)
        status = gs_string_printf(&d->name, error, "%s.hash", name);
    if (status == GS_OK)
        status = gs_stored_target(&target, folder, d->name, d->options->use_csv, error);
    if (status == GS_OK)
        status = print_batch(d, &input, target, error);
    gs_input_close(&input);
    free(target);
    GS_TRY(status);

    int64_t count = d->prints.row_count;
    GS_TRY(gs_allocate(d->is_kept, count, error));
    GS_TRY(gs_allocate(d->changes, count, error));
    GS_TRY(gs_allocate(d->has_key, count, error));
    GS_TRY(gs_allocate(d->stored_print, count, error));
    memset(d->is_kept, 1, (size_t)count);
    return GS_OK;
}

/* The walk has made the last column null. */
static gs_status keep_changed(void *context, gs_slice *slice, gs_error *error)
{
    const uint8_t *changes = (const uint8_t *)context + slice->first_row;
    size_t last = slice->type->child_count - 1;
    for (int64_t row = 0; row < slice->count; row++) {
        gs_builder_append_fixed(&slice->builders[last], &(char){changes[row] == GS_ROW_UPDATED});
        if (changes[row] != GS_ROW_REDUNDANT)
            gs_slice_keep(slice, row);
    }
    struct ArrowArray *flags = gs_shared_array(slice->rows)->children[last];
    gs_array_release(flags);
    GS_TRY(gs_builder_finish(flags, &slice->builders[last], error));
    return gs_slice_filter(slice, error);
}

static gs_status select_changed(struct ArrowArrayStream *rows, const detector *d, bool updated_flag, gs_error *error)
{
    const gs_host *host = d->options->host;
    gs_table changed = {0};
    gs_status status;
    if (!updated_flag || d->key.count == 0) {
        status = gs_table_filter(&changed, &d->batch, &d->batch.type, d->changes, host, error);
    } else if (gs_type_find(&d->batch.type, UPDATED_COLUMN) != SIZE_MAX) {
        status = gs_fail(error, GS_ERROR_ARGUMENT, "the batch already has a column named " UPDATED_COLUMN);
    } else {
        gs_walk walk = {
            .host = host, .type = &changed.type, .context = d->changes, .work = keep_changed, .into = &changed};
        status = gs_type_copy_plain(&changed.type, &d->batch.type, NULL, error);
        if (status == GS_OK)
            status = gs_type_add_column(&changed.type, &GS_TYPE_BOOLEAN, UPDATED_COLUMN, error);
        if (status == GS_OK)
            status = gs_walk_table(walk, &d->batch, error);
    }
    if (status == GS_OK)
        status = gs_table_stream(rows, &changed, error);
    gs_table_free(&changed);
    return status;
}

/* The fingerprints are remembered last, so that a call that fails has taken no row. */
static gs_status detect(detector *d, struct ArrowArrayStream *changed, bool updated_flag, const char *folder,
                        const char *name, struct ArrowArrayStream *batch, const gs_snapshot_options *options,
                        gs_error *error)
{
    static const gs_snapshot_options defaults;
    d->options = options ? options : &defaults;
    d->key = (gs_key){d->options->keys, d->options->key_count};
    GS_TRY(prepare(d, folder, name, batch, changed || !d->options->respell, error));
    gs_pending_lock();
    gs_status status = d->prints.row_count > 0 ? compare(d, folder, error) : GS_OK;
    if (status == GS_OK && changed)
        status = select_changed(changed, d, updated_flag, error);
    if (status == GS_OK && (status = remember_prints(d, folder, error)) != GS_OK && changed)
        gs_stream_release(changed);
    gs_pending_unlock();
    return status;
}

static void free_detector(detector *d)
{
    gs_table_free(&d->batch);
    gs_table_free(&d->prints);
    gs_table_free(&d->converted);
    gs_stored_close(&d->stored);
    gs_type_free(&d->type);
    gs_digest_map_free(&d->last_rows);
    gs_digest_map_free(&d->keyless);
    free(d->name);
    free(d->is_kept);
    free(d->changes);
    free(d->has_key);
    free(d->stored_print);
    free(d->order);
}

gs_status gs_drop_redundant(struct ArrowArrayStream *changed, const char *folder, const char *name,
                            struct ArrowArrayStream *batch, bool updated_flag, const gs_snapshot_options *options,
                            gs_error *error)
{
    detector d = {0};
    gs_status status = detect(&d, changed, updated_flag, folder, name, batch, options, error);
    free_detector(&d);
    return status;
}

gs_status gs_find_changes(uint8_t **changes, int64_t *row_count, const char *folder, const char *name,
                          struct ArrowArrayStream *batch, const gs_snapshot_options *options, gs_error *error)
{
    detector d = {0};
    gs_status status = detect(&d, NULL, false, folder, name, batch, options, error);
    if (status == GS_OK) {
        *changes = d.changes;
        *row_count = d.prints.row_count;
        d.changes = NULL;
    }
    free_detector(&d);
    return status;
}
