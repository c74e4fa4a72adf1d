#include "state/changes/history.h"

#include <stdatomic.h>

#include "base/host.h"
#include "base/memory.h"
#include "state/merge/widen.h"

#define ROWS_A_PASS 1000000
/* A batch with more than a sixteenth of the stored rows will need most row groups. */
#define SMALL_BATCH_SHARE 16

typedef struct pass {
    gs_key key;
    gs_history *history;
    const gs_prints *wanted;
    const gs_digest_map *last_rows;
    gs_mark *found;
    gs_unmatched *unmatched;
    bool indexes;
    atomic_bool has_lower_case, has_keyless;
} pass;

typedef struct match {
    int64_t row;
    gs_mark mark;
} match;

static gs_status match_rows(void *context, gs_slice *slice, gs_error *error)
{
    pass *p = context;
    gs_prints stored;
    gs_mark flags = 0;
    bool has_keyless = false;
    GS_TRY(gs_slice_read_prints(&stored, slice, p->key, error));
    slice->kept.size = 0;
    for (int64_t row = 0; row < stored.count; row++) {
        match m = {p->indexes ? -1 : gs_prints_find(p->last_rows, &stored, row), stored.marks[row]};
        flags |= m.mark;
        has_keyless |= !stored.identities[row].is_set;
        if (m.row >= 0)
            gs_buffer_append(&slice->kept, &m, sizeof m);
    }
    if (flags & GS_MARK_LOWER_CASE)
        p->has_lower_case = true;
    if (has_keyless)
        p->has_keyless = true;
    return gs_buffer_check(&slice->kept, error);
}

/* In order, so that the last row of a key counts. */
static gs_status note_matches(void *context, gs_slice *slice, gs_error *error)
{
    pass *p = context;
    const match *matches = (const match *)(const void *)slice->kept.data;
    gs_prints stored = gs_slice_prints(slice);
    for (size_t i = 0; i < slice->kept.size / sizeof *matches; i++)
        p->found[matches[i].row] = matches[i].mark;
    p->history->row_count += slice->count;
    return p->indexes ? gs_prints_put_marks(&p->history->marks, &stored, error) : GS_OK;
}

static gs_status walk_stored(gs_walk walk, const gs_stored *stored, const gs_span *groups, gs_key columns,
                             gs_error *error)
{
    gs_status status = groups ? gs_stored_groups(&walk.input, stored, *groups, columns, error)
                              : gs_stored_rows(&walk.input, stored, columns, error);
    return gs_walk_finish(&walk, status, error);
}

/* Of all rows if `groups` is NULL. */
static gs_status read_prints(pass *p, const gs_stored *stored, const gs_span *groups, gs_error *error)
{
    gs_walk walk = gs_stored_walk(stored, &p->history->united);
    walk.context = p;
    walk.work = match_rows;
    walk.consume = note_matches;
    return walk_stored(walk, stored, groups, (gs_key){0}, error);
}

typedef struct group_search {
    const pass *pass;
    const gs_footer *footer;
    uint8_t *is_needed;
    size_t group; /* Of the last row that was noted. */
} group_search;

static gs_status find_needed_rows(void *context, gs_slice *slice, gs_error *error)
{
    const pass *p = ((const group_search *)context)->pass;
    GS_TRY(gs_slice_add_keys(slice, p->key, error));
    const gs_row_key *keys = gs_slice_keys(slice);
    slice->kept.size = 0;
    for (int64_t row = 0; row < slice->count; row++)
        if (!keys[row].is_set || gs_keys_find(p->last_rows, keys, row, slice->count) >= 0)
            gs_slice_keep(slice, row);
    return gs_buffer_check(&slice->kept, error);
}

static gs_status note_needed_groups(void *context, gs_slice *slice, gs_error *error)
{
    group_search *s = context;
    const int32_t *rows = (const int32_t *)(const void *)slice->kept.data;
    (void)error;
    for (size_t i = 0; i < slice->kept.size / sizeof *rows; i++) {
        while (s->group + 1 < s->footer->group_count &&
               s->footer->groups[s->group + 1].first_row <= slice->first_row + rows[i])
            s->group++;
        s->is_needed[s->group] = 1;
    }
    return GS_OK;
}

/* Fingerprints take far longer to decode than keys, and rows that change often gather in the last row groups. */
static gs_status read_needed_prints(pass *p, const gs_stored *stored, gs_error *error)
{
    gs_type keys = {0};
    int64_t count = (int64_t)stored->footer.group_count;
    group_search s = {.pass = p, .footer = &stored->footer};
    GS_TRY(gs_allocate(s.is_needed, count, error));
    gs_status status = gs_key_type(&keys, p->key, &p->history->united, error);
    gs_walk walk = gs_stored_walk(stored, &keys);
    walk.context = &s;
    walk.work = find_needed_rows;
    walk.consume = note_needed_groups;
    if (status == GS_OK)
        status = walk_stored(walk, stored, NULL, keys.child_count == p->key.count ? p->key : (gs_key){0}, error);
    const uint8_t *first = memchr(s.is_needed, 1, (size_t)count);
    if (p->unmatched)
        *p->unmatched = (gs_unmatched){p->history->stamp, first ? first - s.is_needed : count};
    s.is_needed[0] = 1; /* The oldest rows show whose fingerprints a file has that a script has rewritten. */
    for (gs_span run = {0}; run.start < count && status == GS_OK; run.start = ++run.end) {
        while (run.end < count && s.is_needed[run.end])
            run.end++;
        if (run.end > run.start)
            status = read_prints(p, stored, &run, error);
    }
    p->history->row_count = stored->footer.row_count;
    gs_type_free(&keys);
    free(s.is_needed);
    return status;
}

static gs_status run_pass(pass *p, const gs_stored *stored, gs_error *error)
{
    gs_history *h = p->history;
    p->indexes = h->pass_count > 0 && h->pass_count * ROWS_A_PASS >= h->row_count;
    if (p->indexes)
        GS_TRY(gs_digest_map_reserve(&h->marks, (size_t)h->row_count, error));
    h->row_count = 0;
    /* Any row of an older file may be the last with one of hotglue's fingerprints. */
    bool skips_groups = !p->indexes && p->key.count > 0 && !h->lacks_keys && stored->metadata.version >= 2 &&
                        stored->footer.group_count > 2 &&
                        p->wanted->count < stored->footer.row_count / SMALL_BATCH_SHARE;
    GS_TRY(skips_groups ? read_needed_prints(p, stored, error) : read_prints(p, stored, NULL, error));
    h->pass_count++;
    h->is_indexed = p->indexes;
    h->has_keyless = p->has_keyless;
    /* hotglue's package writes a file for an empty batch too, and never with our metadata. */
    h->is_shared = p->has_lower_case || gs_type_find(&stored->table.type, GS_OWN_HASH_COLUMN) != SIZE_MAX ||
                   (h->row_count == 0 && !stored->metadata.version);
    return GS_OK;
}

static gs_status check_columns(const gs_stored *stored, gs_key key, gs_error *error)
{
    const gs_type *type = &stored->table.type;
    gs_key hash = {&(const char *){GS_HASH_COLUMN}, 1};
    if (gs_key_check(key, type, stored->path, "a key", error) == GS_OK &&
        gs_key_check(hash, type, stored->path, "where fingerprints are kept", error) == GS_OK)
        return GS_OK;
    return gs_stored_fail_unless_empty(stored, error);
}

static gs_status open_stored(gs_history *h, gs_stored *stored, gs_history_query query, gs_key key, gs_error *error)
{
    gs_snapshot_options options = {
        .host = query.options->host, .dialect = query.options->dialect, .keys = key.names, .key_count = key.count};
    GS_TRY(gs_stored_open(stored, query.table, &options, error));
    gs_type_free(&h->asked);
    gs_type_free(&h->united);
    const gs_type *type = &stored->table.type;
    h->lacks_keys = type->child_count == 1 + (size_t)(gs_type_find(type, GS_OWN_HASH_COLUMN) != SIZE_MAX);
    GS_TRY(check_columns(stored, h->lacks_keys ? (gs_key){0} : key, error));
    GS_TRY(gs_type_copy(&h->asked, &query.table->type, NULL, error));
    GS_TRY(gs_widen(&h->united, stored, query.table, &options, error));
    if (h->united.children[gs_type_find(&h->united, GS_HASH_COLUMN)].kind != GS_KIND_TEXT)
        return gs_fail(error, GS_ERROR_DATA, "%s: the fingerprints are not text", stored->path);
    return GS_OK;
}

static bool keys_keep_their_kinds(const gs_history *h, gs_key key)
{
    for (size_t i = 0; i < key.count; i++) {
        const gs_type *asked = &h->asked.children[gs_type_find(&h->asked, key.names[i])];
        const gs_type *united = &h->united.children[gs_type_find(&h->united, key.names[i])];
        if (asked->kind != united->kind || gs_key_text_of(asked) != gs_key_text_of(united))
            return false;
    }
    return true;
}

static gs_status search(pass *p, const gs_stored *stored, gs_error *error)
{
    const gs_history *h = p->history;
    if (!h->is_indexed)
        GS_TRY(run_pass(p, stored, error));
    for (int64_t row = 0; row < p->wanted->count; row++) {
        if (h->is_indexed)
            p->found[row] = gs_prints_find(&h->marks, p->wanted, row);
        else if (!p->wanted->identities[row].is_set) /* It may be in the batch twice. */
            p->found[row] = p->found[gs_prints_find(p->last_rows, p->wanted, row)];
    }
    return GS_OK;
}

static bool has_keys(const gs_prints *prints)
{
    int64_t row = 0;
    while (row < prints->count && !prints->identities[row].is_set)
        row++;
    return row < prints->count;
}

static gs_status find_in(gs_mark *found, gs_history *h, gs_stored *stored, gs_history_query query, gs_error *error)
{
    gs_key key = {query.options->keys, query.options->key_count};
    pass p = {.key = key,
              .history = h,
              .wanted = query.prints,
              .last_rows = query.last_rows,
              .found = found,
              .unmatched = query.unmatched};
    if (!h->is_indexed)
        GS_TRY(open_stored(h, stored, query, key, error));
    if (keys_keep_their_kinds(h, key) || !has_keys(query.prints))
        return search(&p, stored, error);

    gs_prints converted = {0};
    gs_digest_map last_rows = {0};
    p.wanted = &converted;
    p.last_rows = &last_rows;
    gs_status status = gs_prints_read(&converted, query.table, &h->united, key, stored->host, error);
    if (status == GS_OK)
        status = gs_prints_index(&last_rows, NULL, &converted, error);
    if (status == GS_OK)
        status = search(&p, stored, error);
    gs_digest_map_free(&last_rows);
    gs_prints_free(&converted);
    return status;
}

/* No lock is held, so a writer may replace the file meanwhile. */
static bool was_replaced(const gs_stored *stored, gs_stamp before)
{
    before.is_settled = true;
    return !gs_stamp_is_current(before, gs_stamp_of(stored->path));
}

gs_status gs_history_find(gs_mark *found, gs_history *history, gs_history_query query, gs_error *error)
{
    for (;;) {
        gs_stored stored;
        for (int64_t row = 0; row < query.prints->count; row++)
            found[row] = GS_NO_MARK;
        gs_status status = gs_stored_find(&stored, query.folder, query.name, query.options->host, error);
        gs_stamp stamp = stored.path ? gs_stamp_of(stored.path) : (gs_stamp){0};
        if (!gs_stamp_is_current(history->stamp, stamp) || !gs_type_equal(&history->asked, &query.table->type))
            gs_history_free(history);
        history->stamp = stamp;
        if (status == GS_OK && stored.path)
            status = find_in(found, history, &stored, query, error);
        bool is_stale =
            stored.path && status != GS_ERROR_HOST && status != GS_ERROR_CANCELLED && was_replaced(&stored, stamp);
        gs_stored_close(&stored);
        if (status != GS_OK || is_stale)
            gs_history_free(history);
        if (!is_stale)
            return status;
        GS_TRY(gs_host_check(query.options->host, error));
    }
}

void gs_history_free(gs_history *history)
{
    gs_type_free(&history->asked);
    gs_type_free(&history->united);
    gs_digest_map_free(&history->marks);
    *history = (gs_history){0};
}
