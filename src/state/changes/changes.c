/* Change detection: which rows of a batch differ from their stored or pending fingerprints. */
#include "gluestick/changes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/host.h"
#include "base/memory.h"
#include "state/changes/batch.h"
#include "state/changes/commit.h"
#include "state/changes/pending.h"
#include "state/snapshot/look_up.h"

#define UPDATED_COLUMN "_updated"

typedef struct detector {
    gs_printed_batch batch;
    gs_pending *pending;

    /* For each row of the batch. */
    uint8_t *is_last; /* Of its key. */
    gs_mark *known;
    uint8_t *changes; /* A gs_change. */
    uint8_t *is_kept; /* Its fingerprint is to be stored. */
    gs_legacy_print *legacy;

    gs_unmatched unmatched;
    int64_t retried_count;
    bool lacks_acknowledgements;
} detector;

static gs_history_query query_for(const detector *d, const gs_prints *prints, const gs_digest_map *last_rows)
{
    return (gs_history_query){.folder = d->pending->folder,
                              .name = d->pending->name,
                              .options = d->batch.options,
                              .table = &d->batch.table,
                              .prints = prints,
                              .last_rows = last_rows};
}

static gs_status find_known(detector *d, gs_error *error)
{
    const gs_prints *prints = &d->batch.prints;
    const gs_digest_map *pending;
    gs_digest_map last_rows = {0};
    memset(d->is_last, 1, (size_t)prints->count);
    gs_status status = gs_prints_index(&last_rows, d->is_last, prints, error);
    gs_history_query query = query_for(d, prints, &last_rows);
    query.unmatched = &d->unmatched;
    if (status == GS_OK)
        status = gs_history_find(d->known, &d->pending->history, query, error);
    gs_digest_map_free(&last_rows);
    GS_TRY(status);
    GS_TRY(gs_pending_marks(&pending, d->pending, error));
    for (int64_t row = 0; pending->count > 0 && row < prints->count; row++) {
        gs_mark mark = gs_prints_find(pending, prints, row);
        if (mark != GS_NO_MARK)
            d->known[row] = mark;
    }
    return GS_OK;
}

static void compare(detector *d)
{
    const gs_prints *prints = &d->batch.prints;
    /* Format 1 put our fingerprints in the place of hotglue's, which they get back as their rows come by. */
    gs_mark outdated = d->pending->history.is_shared ? GS_MARK_IN_HASH : 0;
    for (int64_t row = 0; row < prints->count; row++) {
        bool has_changed = d->is_last[row] && !gs_marks_match(d->known[row], prints->marks[row]);
        d->changes[row] = !has_changed ? GS_ROW_REDUNDANT : d->known[row] == GS_NO_MARK ? GS_ROW_NEW : GS_ROW_UPDATED;
        d->is_kept[row] =
            has_changed || (d->is_last[row] && prints->identities[row].is_set && d->known[row] & outdated);
    }
}

/* Such a row is not sent, but is kept, so that it gets our fingerprint too. */
static void honour_legacy_print(detector *d, int64_t row, gs_mark known, size_t variant)
{
    gs_text print = {d->legacy[row].variants[variant], GS_DIGEST_HEX_SIZE};
    if (d->is_kept[row] && known & GS_MARK_IN_HASH && gs_marks_match(known, gs_mark_of(print))) {
        d->changes[row] = GS_ROW_REDUNDANT;
        memmove(d->legacy[row].variants[0], print.data, print.size);
    }
}

/* A stored row without a key is known by its fingerprint. That may be hotglue's, or of a row that has a key by now. */
static bool may_be_stored_keyless(const detector *d, int64_t row)
{
    return d->changes[row] == GS_ROW_NEW && d->known[row] == GS_NO_MARK;
}

/* Replaces the marks of `prints`, which have no keys, with the stored ones. */
static gs_status find_keyless(detector *d, const gs_prints *prints, gs_error *error)
{
    gs_digest_map last_rows = {0};
    gs_status status = gs_prints_index(&last_rows, NULL, prints, error);
    if (status == GS_OK)
        status = gs_history_find(prints->marks, &d->pending->history, query_for(d, prints, &last_rows), error);
    gs_digest_map_free(&last_rows);
    return status;
}

static gs_status honour_keyless(detector *d, gs_prints *prints, gs_error *error)
{
    const gs_printed_batch *b = &d->batch;
    size_t variant_count = d->legacy ? 1 : 0;
    GS_TRY(gs_prints_read(prints, &b->table, &b->table.type, (gs_key){0}, b->options->host, error));
    if (b->key.count > 0)
        GS_TRY(find_keyless(d, prints, error));
    for (int64_t row = 0; b->key.count > 0 && row < prints->count; row++)
        if (may_be_stored_keyless(d, row) && prints->marks[row] != GS_NO_MARK)
            d->changes[row] = GS_ROW_REDUNDANT;

    for (size_t i = 0; i < variant_count; i++) {
        for (int64_t row = 0; row < prints->count; row++) {
            const gs_legacy_print *print = &d->legacy[row];
            prints->identities[row].digest = gs_siphash((gs_text){print->variants[i], GS_DIGEST_HEX_SIZE});
            if (memcmp(print->variants[0], print->variants[1], GS_DIGEST_HEX_SIZE) != 0)
                variant_count = GS_LEGACY_VARIANTS;
        }
        GS_TRY(find_keyless(d, prints, error));
        for (int64_t row = 0; row < prints->count; row++)
            if (may_be_stored_keyless(d, row))
                honour_legacy_print(d, row, prints->marks[row], i);
    }
    return GS_OK;
}

/* Finds the rows that are stored, but not in the form that they would get now. */
static gs_status honour_other_forms(detector *d, gs_error *error)
{
    const gs_history *history = &d->pending->history;
    int64_t count = d->batch.prints.count;
    if (history->is_shared && memchr(d->is_kept, 1, (size_t)count))
        GS_TRY(gs_printed_batch_legacy(&d->legacy, &d->batch, d->is_kept, error));
    for (int64_t row = 0; d->legacy && row < count; row++)
        for (size_t i = 0; i < GS_LEGACY_VARIANTS && d->known[row] != GS_NO_MARK; i++)
            honour_legacy_print(d, row, d->known[row], i);
    if (!history->has_keyless || !(d->legacy || d->batch.key.count > 0) ||
        !memchr(d->changes, GS_ROW_NEW, (size_t)count))
        return GS_OK;
    gs_prints prints = {0};
    gs_status status = honour_keyless(d, &prints, error);
    gs_prints_free(&prints);
    return status;
}

/* For the target, a row that it has not taken is a new one. */
static gs_status pass_unacknowledged(detector *d, const char *folder, gs_error *error)
{
    const gs_printed_batch *b = &d->batch;
    gs_table keys = {0};
    gs_type type = {0};
    gs_look_up found = {0};
    gs_status status = gs_key_type(&type, b->key, &b->table.type, error);
    if (status == GS_OK)
        status = gs_table_filter(&keys, &b->table, &type, NULL, b->options->host, error);
    if (status == GS_OK)
        status = gs_look_up_rows(&found, folder, b->options->acknowledged, "InputId", &keys, b->options, error);
    d->lacks_acknowledgements = !found.stored.path;
    for (int64_t row = 0; row < b->prints.count && status == GS_OK; row++) {
        if (!d->is_last[row] || !b->prints.identities[row].is_set || (found.stored.path && found.rows[row] >= 0))
            continue;
        d->retried_count += d->changes[row] != GS_ROW_NEW;
        d->changes[row] = GS_ROW_NEW;
    }
    gs_look_up_free(&found);
    gs_table_free(&keys);
    gs_type_free(&type);
    return status;
}

static gs_status find_changes(detector *d, const char *folder, gs_error *error)
{
    GS_TRY(gs_pending_open(&d->pending, folder, d->batch.name, d->batch.options, error));
    GS_TRY(find_known(d, error));
    compare(d);
    GS_TRY(honour_other_forms(d, error));
    return d->batch.options->acknowledged ? pass_unacknowledged(d, folder, error) : GS_OK;
}

/* Moves `hash` to our own column, and puts hotglue's fingerprint in its place. */
static gs_status keep_both_prints(void *context, gs_slice *slice, gs_error *error)
{
    const detector *d = context;
    size_t own = slice->type->child_count - 1, hash = own - 1;
    if (!slice->other.type)
        GS_TRY(gs_builder_init(&slice->other, slice->type, error));
    gs_builder *columns = slice->other.children;
    for (int64_t row = 0, at = slice->first_row; row < slice->count; row++, at++) {
        if (!d->is_kept[at])
            continue;
        for (size_t i = 0; i <= hash; i++)
            gs_builder_append_cell(&columns[i < hash ? i : own], gs_slice_cell(slice, i, row));
        gs_builder_append_text(&columns[hash], (gs_text){d->legacy[at].variants[0], GS_DIGEST_HEX_SIZE});
        gs_builder_end_nested(&slice->other, 1);
    }
    return gs_slice_become_other(slice, error);
}

static gs_status select_prints(gs_table *kept, detector *d, gs_error *error)
{
    const gs_table *all = &d->batch.table;
    const gs_host *host = d->batch.options->host;
    if (!d->legacy)
        return gs_table_filter(kept, all, &all->type, d->is_kept, host, error);
    GS_TRY(gs_type_copy(&kept->type, &all->type, NULL, error));
    GS_TRY(gs_type_add_column(&kept->type, &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64), GS_OWN_HASH_COLUMN, error));
    gs_walk walk = {.host = host, .type = &kept->type, .context = d, .work = keep_both_prints, .into = kept};
    return gs_walk_table(walk, all, error);
}

static gs_mark pending_mark(const detector *d, int64_t row)
{
    bool is_first = d->known[row] == GS_NO_MARK || d->known[row] & GS_MARK_FIRST || d->changes[row] == GS_ROW_REDUNDANT;
    return (d->batch.prints.marks[row] & ~(gs_mark)GS_MARK_IN_HASH) | (is_first ? GS_MARK_FIRST : 0);
}

static gs_status remember_prints(detector *d, gs_error *error)
{
    const gs_prints *all = &d->batch.prints;
    gs_table rows = {0};
    gs_prints kept = {0};
    int64_t passed_count = 0;
    if (!memchr(d->is_kept, 1, (size_t)all->count))
        return GS_OK;
    gs_status status = select_prints(&rows, d, error);
    if (status == GS_OK)
        status = gs_allocate(kept.identities, rows.row_count, error);
    if (status == GS_OK)
        status = gs_allocate(kept.marks, rows.row_count, error);
    for (int64_t row = 0; row < all->count && status == GS_OK; row++) {
        passed_count += d->changes[row] != GS_ROW_REDUNDANT;
        if (d->is_kept[row]) {
            kept.identities[kept.count] = all->identities[row];
            kept.marks[kept.count++] = pending_mark(d, row);
        }
    }
    if (status == GS_OK)
        status = gs_pending_add(d->pending, &rows, &kept, passed_count, error);
    if (status == GS_OK)
        d->pending->last->unmatched = d->unmatched;
    gs_table_free(&rows);
    gs_prints_free(&kept);
    return status;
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
    const gs_host *host = d->batch.options->host;
    gs_table changed = {0};
    gs_status status;
    if (!updated_flag || d->batch.key.count == 0) {
        status = gs_table_filter(&changed, &d->batch.rows, &d->batch.rows.type, d->changes, host, error);
    } else if (gs_type_find(&d->batch.rows.type, UPDATED_COLUMN) != SIZE_MAX) {
        status = gs_fail(error, GS_ERROR_ARGUMENT, "the batch already has a column named " UPDATED_COLUMN);
    } else {
        gs_walk walk = {
            .host = host, .type = &changed.type, .context = d->changes, .work = keep_changed, .into = &changed};
        status = gs_type_copy_plain(&changed.type, &d->batch.rows.type, NULL, error);
        if (status == GS_OK)
            status = gs_type_add_column(&changed.type, &GS_TYPE_BOOLEAN, UPDATED_COLUMN, error);
        if (status == GS_OK)
            status = gs_walk_table(walk, &d->batch.rows, error);
    }
    if (status == GS_OK)
        status = gs_table_stream(rows, &changed, error);
    gs_table_free(&changed);
    return status;
}

static void log_changes(const detector *d, const char *name, int64_t started)
{
    const gs_snapshot_options *options = d->batch.options;
    int64_t count = d->batch.prints.count, counts[GS_ROW_UPDATED + 1] = {0}, repeated = 0;
    char repeats[64] = "", retries[320] = "";
    for (int64_t row = 0; row < count; row++) {
        counts[d->changes[row]]++;
        repeated += !d->is_last[row];
    }
    if (repeated > 0)
        snprintf(repeats, sizeof repeats, ", %" PRId64 " replaced by a later row", repeated);
    if (options->acknowledged)
        snprintf(retries, sizeof retries, ", %" PRId64 " not acknowledged in %.200s%s", d->retried_count,
                 options->acknowledged, d->lacks_acknowledgements ? ", which was not found" : "");
    gs_host_info(options->host, started,
                 "%s: %" PRId64 " rows in, %" PRId64 " out: %" PRId64 " new, %" PRId64 " changed, %" PRId64
                 " unchanged%s%s",
                 name, count, count - counts[GS_ROW_REDUNDANT], counts[GS_ROW_NEW] - d->retried_count,
                 counts[GS_ROW_UPDATED], counts[GS_ROW_REDUNDANT] - repeated, repeats, retries);
}

/* The fingerprints are remembered last, so that a call that fails has taken no row. */
static gs_status detect(detector *d, struct ArrowArrayStream *changed, bool updated_flag, const char *folder,
                        const char *name, struct ArrowArrayStream *batch, const gs_snapshot_options *options,
                        gs_error *error)
{
    int64_t started = gs_clock_now();
    GS_TRY(gs_printed_batch_open(&d->batch, folder, name, batch, changed != NULL, options, error));
    if (d->batch.options->acknowledged && d->batch.key.count != 1)
        return gs_fail(error, GS_ERROR_ARGUMENT, "%s: acknowledged needs a key of one column, to match with InputId",
                       name);
    int64_t count = d->batch.prints.count;
    GS_TRY(gs_allocate(d->is_last, count, error));
    GS_TRY(gs_allocate(d->known, count, error));
    GS_TRY(gs_allocate(d->changes, count, error));
    GS_TRY(gs_allocate(d->is_kept, count, error));
    gs_fingerprints_watch();
    gs_pending_lock();
    gs_status status = count > 0 ? find_changes(d, folder, error) : GS_OK;
    if (status == GS_OK && changed)
        status = select_changed(changed, d, updated_flag, error);
    if (status == GS_OK && (status = remember_prints(d, error)) != GS_OK && changed)
        gs_stream_release(changed);
    gs_pending_unlock();
    if (status == GS_OK)
        log_changes(d, name, started);
    return status;
}

static void free_detector(detector *d)
{
    gs_printed_batch_free(&d->batch);
    free(d->is_last);
    free(d->known);
    free(d->changes);
    free(d->is_kept);
    free(d->legacy);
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
        *row_count = d.batch.prints.count;
        d.changes = NULL;
    }
    free_detector(&d);
    return status;
}
