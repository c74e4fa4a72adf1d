#include "state/snapshot/merge.h"

#include "base/memory.h"
#include "base/path.h"
#include "state/snapshot/result.h"
#include "state/snapshot/widen.h"
#include "value/words.h"

#define LEAST_FILTER_BYTES ((size_t)4 << 10)
#define MOST_FILTER_BYTES ((size_t)32 << 20)

/* Zeroed is closed. It must not move while it is open. */
typedef struct merger {
    gs_type type;
    gs_snapshot_metadata notes;
    gs_strings spelled; /* Columns that are text only for the file. */
    bool is_batch;      /* The result is the batch as it was given. */

    const gs_snapshot_options *options;
    gs_key key, parent;
    gs_digest_map keys, parents; /* The batch's. */
    gs_digest_map repeats;       /* The last row of each key that the stored rows may hold more than once. */
    gs_walk stored;
    gs_table added;
    gs_input ready;
    gs_table *kept; /* Unless NULL, gets the rows too as they are streamed. */
} merger;

static gs_status check_columns(const merger *m, const gs_stored *stored, const gs_table *batch, const char *label,
                               gs_error *error)
{
    gs_key flag = {&m->options->deleted, m->options->deleted != NULL};
    gs_short_path owner = gs_path_format("the batch for %s", label);
    if (batch->row_count == 0)
        return GS_OK;
    GS_TRY(gs_key_check(m->key, &batch->type, owner.text, "a key", error));
    GS_TRY(gs_key_check(m->parent, &batch->type, owner.text, "to be replaced by", error));
    GS_TRY(gs_key_check(flag, &batch->type, owner.text, "to flag deleted rows", error));

    const gs_type *type = &stored->table.type;
    const char *path = stored->path ? stored->path : label;
    if (gs_key_check(m->key, type, path, "a key", error) == GS_OK &&
        gs_key_check(m->parent, type, path, "to be replaced by", error) == GS_OK)
        return GS_OK;
    /* An empty batch may have left a snapshot with any columns. */
    gs_error missing = *error;
    gs_input input;
    int64_t ready = 0;
    gs_status status = gs_stored_rows(&input, stored, (gs_key){0}, error);
    if (status == GS_OK)
        status = gs_input_peek(&ready, &input, error);
    gs_input_close(&input);
    return ready > 0 ? (*error = missing).status : status;
}

/* A date counts as true, since taps report when a row was deleted. */
static gs_status read_flag(bool *is_set, gs_cell cell, gs_speller *speller, gs_error *error)
{
    gs_datetime datetime;
    *is_set = false;
    if (gs_cell_is_missing(cell))
        return GS_OK;
    speller->text.size = 0;
    GS_TRY(gs_spell_plain(speller, cell, error));
    gs_text text = gs_text_trim(gs_buffer_text(&speller->text));
    if (gs_is_null_word(text) || gs_boolean_parse(is_set, text))
        return GS_OK;
    gs_datetime_result result = gs_datetime_parse(&datetime, text, GS_ORDER_UNKNOWN);
    *is_set = result != GS_DATETIME_ZERO;
    if (result == GS_DATETIME_INVALID)
        return gs_fail(error, GS_ERROR_DATA, "%s is neither true, false nor the date of a deletion", GS_QUOTE(text));
    return GS_OK;
}

static gs_status drop_flagged(void *keep, gs_slice *slice, gs_error *error)
{
    for (int64_t row = 0; row < slice->count; row++) {
        bool is_deleted;
        gs_status status = read_flag(&is_deleted, gs_slice_cell(slice, 0, row), &slice->speller, error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, 0, row);
        if (is_deleted)
            ((uint8_t *)keep)[slice->first_row + row] = 0;
    }
    return GS_OK;
}

static gs_status take_batch(merger *m, const gs_table *batch, gs_error *error)
{
    const gs_host *host = m->options->host;
    gs_type flag = {0};
    uint8_t *keep;
    GS_TRY(gs_allocate(keep, batch->row_count, error));
    memset(keep, 1, (size_t)batch->row_count);
    gs_status status = gs_index_rows(&m->keys, keep, batch, &m->type, m->key, host, error);
    if (status == GS_OK)
        status = gs_index_rows(&m->parents, NULL, batch, &m->type, m->parent, host, error);
    if (status == GS_OK && m->options->deleted)
        status = gs_key_type(&flag, (gs_key){&m->options->deleted, 1}, &batch->type, error);
    if (status == GS_OK && m->options->deleted)
        status =
            gs_walk_table((gs_walk){.host = host, .type = &flag, .context = keep, .work = drop_flagged}, batch, error);
    if (status == GS_OK)
        status = gs_table_filter(&m->added, batch, &m->type, keep, host, error);
    gs_type_free(&flag);
    free(keep);
    return status;
}

/* A file that no merge by this key wrote may hold a key twice. A Bloom filter of bounded size picks out every key that
 * was seen before, and a few that were not, so only those need to be remembered. */
typedef struct sieve {
    gs_key key; /* First, for gs_digest_keys. */
    gs_digest_map *repeats;
    uint64_t *words;
    size_t word_count;
} sieve;

static gs_status note_repeats(void *context, gs_slice *slice, gs_error *error)
{
    sieve *s = context;
    const gs_row_key *keys = gs_slice_keys(slice);
    for (int64_t row = 0; row < slice->count; row++) {
        gs_digest digest = keys[row].digest;
        uint64_t bits = 0, *word = &s->words[digest.words[0] & (s->word_count - 1)];
        if (!keys[row].is_set)
            continue;
        for (int i = 0; i < 5; i++)
            bits |= UINT64_C(1) << (digest.words[1] >> 6 * i & 63);
        if ((*word & bits) == bits)
            GS_TRY(gs_digest_map_put(NULL, s->repeats, digest, slice->first_row + row, error));
        *word |= bits;
    }
    return GS_OK;
}

static gs_status find_repeats(merger *m, const gs_stored *stored, gs_error *error)
{
    size_t size = LEAST_FILTER_BYTES, wanted = 2 * (size_t)(stored->found.st_size + stored->table.row_count);
    while (size < wanted && size < MOST_FILTER_BYTES)
        size *= 2;
    gs_type type = {0};
    sieve s = {m->key, &m->repeats, NULL, size / sizeof(uint64_t)};
    gs_walk walk = {.host = m->options->host,
                    .type = &type,
                    .source = stored->path,
                    .context = &s,
                    .work = gs_digest_keys,
                    .consume = note_repeats};
    gs_status status = gs_allocate(s.words, s.word_count, error);
    if (status == GS_OK)
        status = gs_key_type(&type, m->key, &m->type, error);
    if (status == GS_OK)
        status = gs_stored_rows(&walk.input, stored, type.child_count == m->key.count ? m->key : (gs_key){0}, error);
    if (status == GS_OK)
        status = gs_walk_run(&walk, true, error);
    gs_walk_close(&walk);
    gs_type_free(&type);
    free(s.words);
    return status;
}

static bool is_known_unique(const merger *m, const gs_stored *stored)
{
    const gs_strings *unique = &stored->notes.unique;
    bool is_same = unique->count == m->key.count && !m->options->coerce_types;
    for (size_t i = 0; i < unique->count && is_same; i++)
        is_same = strcmp(unique->items[i], m->key.names[i]) == 0;
    return is_same;
}

static gs_status drop_replaced(void *context, gs_slice *slice, gs_error *error)
{
    const merger *m = context;
    int64_t count = slice->count;
    GS_TRY(gs_slice_add_keys(slice, m->key, error));
    if (m->parents.count > 0)
        GS_TRY(gs_slice_add_keys(slice, m->parent, error));
    const gs_row_key *keys = gs_slice_keys(slice), *parents = keys + count;
    for (int64_t row = 0; row < count; row++)
        if (gs_keys_find(&m->keys, keys, row, count) < 0 &&
            (m->repeats.count == 0 || gs_keys_find(&m->repeats, keys, row, count) <= slice->first_row + row) &&
            (m->parents.count == 0 || gs_keys_find(&m->parents, parents, row, count) < 0))
            gs_slice_keep(slice, row);
    return gs_slice_filter(slice, error);
}

/* As in pandas' own concat, a nullable dtype outlasts a plain one, but for text. */
static gs_status keep_nullable(merger *m, const gs_stored *stored, const gs_table *batch, gs_error *error)
{
    gs_names given = {0};
    gs_status status = gs_type_list_names(&given, &batch->type, error);
    for (size_t i = 0; i < m->type.child_count && status == GS_OK; i++) {
        gs_text name = gs_text_of(gs_type_name(&m->type.children[i]));
        if (gs_names_find(&stored->notes.nullable, name) != GS_NO_INDEX &&
            (m->type.children[i].kind != GS_KIND_TEXT || gs_names_find(&given, name) == GS_NO_INDEX))
            status = gs_names_add(NULL, &m->notes.nullable, name, error);
    }
    gs_names_free(&given);
    return status;
}

static gs_status take_notes(merger *m, const gs_stored *stored, const gs_table *batch, gs_error *error)
{
    for (size_t i = 0; i < m->options->nullable_count; i++)
        GS_TRY(gs_names_add(NULL, &m->notes.nullable, gs_text_of(m->options->nullable_columns[i]), error));
    for (size_t i = 0; i < m->key.count; i++)
        GS_TRY(gs_strings_add(&m->notes.unique, gs_text_of(m->key.names[i]), error));
    return keep_nullable(m, stored, batch, error);
}

/* CSV would hold the key 7.0 as such, and a later "7" would then be another. */
static gs_status spell_float_keys(merger *m, gs_key key, gs_error *error)
{
    for (size_t i = 0; i < key.count; i++) {
        size_t column = gs_type_find(&m->type, key.names[i]);
        gs_type *type = column == SIZE_MAX ? NULL : &m->type.children[column];
        if (!type || type->kind != GS_KIND_FLOAT)
            continue;
        gs_type_free(type);
        GS_TRY(gs_type_copy(type, &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64), key.names[i], error));
        GS_TRY(gs_strings_add(&m->spelled, gs_text_of(key.names[i]), error));
    }
    return GS_OK;
}

/* Borrows all until the close, which is due also after a failure. */
static gs_status open_merge(merger *m, const gs_stored *stored, const gs_table *batch, const char *label,
                            const gs_snapshot_options *options, gs_error *error)
{
    *m = (merger){.options = options};
    if (!options->overwrite) {
        m->key = (gs_key){options->keys, options->key_count};
        m->parent = (gs_key){options->replace_by, options->replace_by_count};
    }
    GS_TRY(check_columns(m, stored, batch, label, error));
    bool has_stored_key = gs_key_check(m->key, &stored->table.type, "", "", error) == GS_OK;
    if (!has_stored_key && batch->row_count == 0)
        m->key = (gs_key){0};
    GS_TRY(gs_widen(&m->type, stored, batch, options, error));
    if (options->use_csv)
        GS_TRY(spell_float_keys(m, (gs_key){options->keys, options->key_count}, error));
    GS_TRY(take_notes(m, stored, batch, error));
    GS_TRY(gs_error_locate(error, take_batch(m, batch, error), "the batch for %s", label));
    m->is_batch = stored->table.type.child_count == 0 && m->added.row_count == batch->row_count;
    if (m->key.count > 0 && has_stored_key && !is_known_unique(m, stored))
        GS_TRY(find_repeats(m, stored, error));
    m->stored =
        (gs_walk){.host = options->host, .type = &m->type, .source = stored->path, .context = m, .work = drop_replaced};
    return gs_stored_rows(&m->stored.input, stored, (gs_key){0}, error);
}

static gs_status add_batches(gs_table *table, const gs_table *more, gs_error *error)
{
    for (size_t i = 0; i < gs_table_batch_count(more); i++) {
        struct ArrowArray batch;
        gs_shared *shared = gs_table_batch(more, i);
        GS_TRY(gs_shared_slice_batch(&batch, shared, 0, gs_shared_array(shared)->length, error));
        GS_TRY(gs_table_add(table, &batch, error));
    }
    return GS_OK;
}

/* Fills a zeroed table with the next rows of the result, or all of them. */
static gs_status take_rows(gs_table *table, merger *m, bool takes_all, gs_error *error)
{
    GS_TRY(gs_type_copy(&table->type, &m->type, NULL, error));
    m->stored.into = table;
    GS_TRY(gs_walk_run(&m->stored, takes_all, error));
    return m->stored.driver.has_ended ? add_batches(table, &m->added, error) : GS_OK;
}

static gs_status next_batch(struct ArrowArray *batch, void *state, gs_error *error)
{
    merger *m = state;
    for (;;) {
        if (m->ready.stream.release)
            GS_TRY(gs_input_take(batch, &m->ready, INT64_MAX, error));
        if (batch->release || m->stored.driver.has_ended)
            return GS_OK;
        gs_table table = {0};
        gs_input_close(&m->ready);
        gs_status status = take_rows(&table, m, false, error);
        if (status == GS_OK && m->kept)
            status = add_batches(m->kept, &table, error);
        if (status == GS_OK)
            status = gs_table_open(&m->ready, &table, error);
        gs_table_free(&table);
        GS_TRY(status);
    }
}

static void leave_open(void *merge)
{
    (void)merge;
}

static void close_merge(merger *m)
{
    gs_input_close(&m->ready);
    gs_walk_close(&m->stored);
    gs_table_free(&m->added);
    gs_digest_map_free(&m->keys);
    gs_digest_map_free(&m->parents);
    gs_digest_map_free(&m->repeats);
    gs_snapshot_metadata_free(&m->notes);
    gs_strings_free(&m->spelled);
    gs_type_free(&m->type);
}

/* Moves the result and its notes into `stored`, which the merge has done with. */
static void hand_over(gs_stored *stored, merger *m, gs_table merged)
{
    gs_table_free(&stored->table);
    gs_snapshot_metadata_free(&stored->notes);
    stored->table = merged;
    stored->is_loaded = true;
    stored->notes = m->notes;
    m->notes = (gs_snapshot_metadata){0};
}

gs_status gs_merge_into(gs_stored *stored, const gs_table *batch, const char *label, const gs_snapshot_options *options,
                        gs_error *error)
{
    merger m;
    gs_table merged = {0};
    gs_status status = open_merge(&m, stored, batch, label, options, error);
    if (status == GS_OK)
        status = take_rows(&merged, &m, true, error);
    hand_over(stored, &m, merged);
    close_merge(&m);
    return status;
}

static gs_status write_merged(gs_draft *draft, gs_snapshot *result, gs_stored *stored, merger *m, const char *target,
                              gs_error *error)
{
    struct ArrowArrayStream rows;
    gs_table merged = {0};
    m->kept = result ? &merged : NULL;
    gs_status status = gs_type_copy(&merged.type, &m->type, NULL, error);
    if (status == GS_OK)
        status = gs_stream_new(&rows, &m->type, (gs_source){m, next_batch, leave_open}, error);
    if (status == GS_OK)
        status = gs_stored_write(draft, target, &rows, &m->notes, m->options, error);
    for (size_t i = 0; i < m->spelled.count && status == GS_OK; i++)
        status = gs_names_add(NULL, &stored->untyped, gs_text_of(m->spelled.items[i]), error);
    m->kept = NULL;
    hand_over(stored, m, merged);
    if (status == GS_OK && result) {
        status = gs_result_from_stored(result, stored, m->options, error);
        result->is_batch = m->is_batch;
    }
    return status;
}

gs_status gs_merge_file(gs_snapshot *merged, const char *folder, const char *name, const gs_table *batch,
                        const gs_snapshot_options *options, gs_error *error)
{
    char *target;
    gs_lock lock;
    gs_draft draft = {0};
    gs_stored stored = {0};
    merger m = {0};
    GS_TRY(gs_stored_target(&target, folder, name, options->use_csv, error));
    gs_status status = gs_stored_lock(&lock, folder, name, options->host, error);
    if (status == GS_OK && !options->overwrite)
        status = gs_stored_find(&stored, folder, name, options->host, error);
    if (status == GS_OK)
        status = gs_stored_open(&stored, batch, options, error);
    if (status == GS_OK)
        status = open_merge(&m, &stored, batch, target, options, error);
    if (status == GS_OK)
        status = write_merged(&draft, merged, &stored, &m, target, error);
    /* Last, so that any failure or interruption leaves the snapshot as it was. */
    if (status == GS_OK)
        status = gs_stored_publish(&draft, target, options, error);
    gs_draft_close(&draft);
    close_merge(&m);
    gs_stored_close(&stored);
    gs_lock_release(&lock);
    free(target);
    return status;
}
