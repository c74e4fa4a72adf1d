/* Making rows new again, among the pending fingerprints and the stored ones. */
#include "gluestick/changes.h"

#include <inttypes.h>

#include "base/host.h"
#include "base/memory.h"
#include "state/changes/batch.h"
#include "state/changes/pending.h"
#include "state/merge/merge.h"

static gs_status forget_in_batch(gs_pending *p, gs_pending_batch *batch, const gs_digest_map *wanted, gs_key key,
                                 const gs_host *host, gs_error *error)
{
    gs_prints prints = {0};
    GS_TRY(gs_key_check(key, &batch->rows.type, p->name, "a key", error));
    /* The key need not be the one that the rows were taken under: a part of that selects several. */
    gs_status status = gs_prints_read(&prints, &batch->rows, &batch->rows.type, key, host, error);
    for (int64_t row = 0; row < prints.count && status == GS_OK; row++)
        if (prints.identities[row].is_set && gs_prints_find(wanted, &prints, row) >= 0)
            gs_pending_remove_row(p, batch, row);
    gs_prints_free(&prints);
    return status;
}

/* Of the rows that agree with any of these in the key. */
static gs_status forget_prints(const char *folder, const gs_printed_batch *b, const gs_table *rows, gs_key key,
                               gs_error *error)
{
    gs_snapshot_options options = {
        .host = b->options->host, .dialect = b->options->dialect, .keys = key.names, .key_count = key.count};
    gs_digest_map wanted = {0};
    gs_status status = gs_index_rows(&wanted, NULL, rows, &rows->type, key, options.host, error);
    gs_pending_lock();
    gs_pending *p = gs_pending_find(folder, b->name);
    if (p)
        GS_EACH_BATCH (batch, p)
            if (status == GS_OK)
                status = forget_in_batch(p, batch, &wanted, key, options.host, error);
    gs_pending_unlock();
    gs_digest_map_free(&wanted);
    GS_TRY(status);
    return gs_merge_remove(folder, b->name, rows, &options, error);
}

typedef struct lister {
    const gs_printed_batch *batch;
    gs_table *prints;
    gs_legacy_print *legacy;
} lister;

/* All that `hash` may hold for a row: our fingerprint, or hotglue's. */
static gs_status list_prints(void *context, gs_slice *slice, gs_error *error)
{
    const lister *l = context;
    if (!slice->other.type)
        GS_TRY(gs_builder_init(&slice->other, &l->prints->type, error));
    for (int64_t row = 0, at = slice->first_row; row < slice->count; row++, at++) {
        if (l->batch->prints.identities[at].is_set)
            continue;
        gs_builder_append_cell(slice->other.children, gs_slice_cell(slice, 0, row));
        for (size_t i = 0; i < GS_LEGACY_VARIANTS; i++)
            gs_builder_append_text(slice->other.children, (gs_text){l->legacy[at].variants[i], GS_DIGEST_HEX_SIZE});
        gs_builder_end_nested(&slice->other, 1 + GS_LEGACY_VARIANTS);
    }
    return gs_slice_become_other(slice, error);
}

static gs_status forget_keyless(const char *folder, const gs_printed_batch *b, const uint8_t *is_keyless,
                                gs_error *error)
{
    gs_table prints = {0};
    gs_key hash = {&(const char *){GS_HASH_COLUMN}, 1};
    lister l = {.batch = b, .prints = &prints};
    gs_walk walk = {
        .host = b->options->host, .type = &prints.type, .context = &l, .work = list_prints, .into = &prints};
    gs_status status = gs_printed_batch_legacy(&l.legacy, b, is_keyless, error);
    if (status == GS_OK)
        status = gs_key_type(&prints.type, hash, &b->table.type, error);
    if (status == GS_OK)
        status = gs_walk_table(walk, &b->table, error);
    if (status == GS_OK)
        status = forget_prints(folder, b, &prints, hash, error);
    gs_table_free(&prints);
    free(l.legacy);
    return status;
}

static gs_status forget(const char *folder, const gs_printed_batch *b, gs_error *error)
{
    uint8_t *is_keyless;
    int64_t keyless_count = 0;
    GS_TRY(gs_allocate(is_keyless, b->prints.count, error));
    for (int64_t row = 0; row < b->prints.count; row++)
        keyless_count += is_keyless[row] = !b->prints.identities[row].is_set;
    gs_status status = keyless_count < b->prints.count ? forget_prints(folder, b, &b->table, b->key, error) : GS_OK;
    if (status == GS_OK && keyless_count > 0)
        status = forget_keyless(folder, b, is_keyless, error);
    free(is_keyless);
    return status;
}

gs_status gs_forget_rows(const char *folder, const char *name, struct ArrowArrayStream *rows,
                         const gs_snapshot_options *options, gs_error *error)
{
    gs_printed_batch batch;
    int64_t started = gs_clock_now();
    gs_status status = gs_printed_batch_open(&batch, folder, name, rows, false, options, error);
    if (status == GS_OK)
        status = forget(folder, &batch, error);
    if (status == GS_OK)
        gs_host_info(batch.options->host, started, "%s: %" PRId64 " rows in, to count as new again", name,
                     batch.prints.count);
    gs_printed_batch_free(&batch);
    return status;
}
