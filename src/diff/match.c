/* What each pass does with a row. */
#include "diff/comparison.h"
#include "text/json/write.h"

#define ROWS_AT_ONCE 64

typedef struct keyed_row {
    gs_text fields;
    gs_digest key;
    bool has_key;
} keyed_row;

typedef struct unmatched_row {
    int64_t start;   /* In the spool. */
    int64_t earlier; /* The row before it with the same key, plus one, or 0. */
    uint32_t size;
    bool is_paired;
} unmatched_row;

static unmatched_row *unmatched_at(const gs_diff_stream *s, size_t index)
{
    return (unmatched_row *)(void *)s->unmatched.data + index;
}

static size_t key_size(const gs_diff_stream *s)
{
    return s->key.size / sizeof(size_t);
}

/* The row's value of a field of the key. Its size is 0 if there is none. */
static gs_diff_field key_field(const gs_diff_stream *s, size_t place, gs_text row)
{
    size_t wanted = ((const size_t *)(const void *)s->key.data)[place];
    gs_diff_field field = gs_take_field(&row);
    while (field.number < wanted)
        field = gs_take_field(&row);
    return (gs_diff_field){wanted, field.number == wanted ? field.value : GS_TEXT("")};
}

/* Without the tags, so that 7 meets "7" and the report shows that change. A row with a null key has none. */
static gs_status find_key(keyed_row *keyed, gs_comparison *c, gs_diff_stream *s, gs_text row, gs_error *error)
{
    GS_TRY(gs_diff_choose_key(c, s, error));
    *keyed = (keyed_row){.fields = row, .has_key = key_size(s) > 0};
    c->scratch.size = 0;
    for (size_t i = 0; i < key_size(s) && keyed->has_key; i++) {
        gs_text value = key_field(s, i, row).value;
        keyed->has_key = value.size > 0 && value.data[0] != GS_DIFF_NULL;
        gs_buffer_append(&c->scratch, &value.size, sizeof value.size);
        gs_buffer_append_text(&c->scratch, gs_text_from(value, value.size > 0));
    }
    keyed->key = gs_digest_in_process(gs_buffer_text(&c->scratch));
    gs_digest_map_prefetch(&s->waiting, keyed->key);
    return gs_buffer_check(&c->scratch, error);
}

static void write_member(gs_buffer *out, gs_text name, gs_text value)
{
    if (value.size == 0)
        return;
    gs_json_write_key(out, name);
    gs_value_write_json(out, value);
}

/* Leaves the example's object open. */
static void begin_example(gs_diff_stream *s, const char *kind, gs_text row)
{
    gs_json_write_comma(&s->examples);
    gs_buffer_printf(&s->examples, "{\"kind\":\"%s\",\"key\":{", kind);
    for (size_t i = 0; i < key_size(s); i++) {
        gs_diff_field field = key_field(s, i, row);
        write_member(&s->examples, s->shape.names.items[field.number], field.value);
    }
    gs_buffer_append_char(&s->examples, '}');
}

static void count_lone_row(const gs_comparison *c, gs_diff_stream *s, gs_side side, gs_text row)
{
    if ((side == GS_OLD ? s->removed++ : s->added++) >= c->options.example_limit)
        return;
    begin_example(s, side == GS_OLD ? "removed" : "added", row);
    gs_buffer_append_string(&s->examples, ",\"row\":{");
    for (gs_diff_field field; (field = gs_take_field(&row)).number != GS_NO_INDEX;)
        write_member(&s->examples, s->shape.names.items[field.number], field.value);
    gs_buffer_append_string(&s->examples, "}}");
}

/* An absent value is empty. */
static gs_status count_field(bool *is_changed, const gs_comparison *c, gs_diff_stream *s, size_t field, gs_text row,
                             const gs_text values[2], gs_error *error)
{
    bool is_null_or_absent =
        values[GS_OLD].size + values[GS_NEW].size == 1 && values[values[GS_OLD].size == 0].data[0] == GS_DIFF_NULL;
    if (values[GS_OLD].size > 0 && values[GS_NEW].size > 0)
        GS_TRY(gs_values_differ_by_nulls(&is_null_or_absent, values[GS_OLD], values[GS_NEW], error));
    *is_changed |= !is_null_or_absent;
    gs_field_tally *tally = (gs_field_tally *)(void *)s->tallies.data + field;
    if ((is_null_or_absent ? tally->null_or_absent++ : tally->changed++) >= c->options.example_limit)
        return GS_OK;
    begin_example(s, is_null_or_absent ? "null_or_absent" : "changed", row);
    gs_json_write_key(&s->examples, GS_TEXT("field"));
    gs_json_write_loose_string(&s->examples, s->shape.names.items[field]);
    write_member(&s->examples, GS_TEXT("old"), values[GS_OLD]);
    write_member(&s->examples, GS_TEXT("new"), values[GS_NEW]);
    gs_buffer_append_char(&s->examples, '}');
    return GS_OK;
}

static gs_status compare_pair(const gs_comparison *c, gs_diff_stream *s, gs_text old_row, gs_text new_row,
                              gs_error *error)
{
    gs_text row = old_row;
    gs_diff_field old = gs_take_field(&old_row), new = gs_take_field(&new_row);
    bool is_changed = false;
    while (old.number != GS_NO_INDEX || new.number != GS_NO_INDEX) {
        size_t field = old.number < new.number ? old.number : new.number;
        gs_text values[2] = {old.number == field ? old.value : GS_TEXT(""),
                             new.number == field ? new.value : GS_TEXT("")};
        if (!gs_text_equal(values[GS_OLD], values[GS_NEW]))
            GS_TRY(count_field(&is_changed, c, s, field, row, values, error));
        if (old.number == field)
            old = gs_take_field(&old_row);
        if (new.number == field)
            new = gs_take_field(&new_row);
    }
    s->changed += is_changed;
    s->null_or_absent += !is_changed;
    return GS_OK;
}

static gs_status set_aside(gs_comparison *c, gs_diff_stream *s, const keyed_row *row, gs_error *error)
{
    unmatched_row added = {.size = (uint32_t)row->fields.size};
    GS_TRY(gs_diff_spool_add(&added.start, &c->spool, row->fields, error));
    int64_t count = (int64_t)(s->unmatched.size / sizeof added), earlier = -1;
    if (row->has_key)
        GS_TRY(gs_digest_map_put(&earlier, &s->waiting, row->key, count + 1, error));
    added.earlier = earlier > 0 ? earlier : 0;
    gs_buffer_append(&s->unmatched, &added, sizeof added);
    return gs_buffer_check(&s->unmatched, error);
}

static gs_status find_partner(gs_comparison *c, gs_diff_stream *s, const keyed_row *row, gs_error *error)
{
    int64_t waiting = row->has_key ? gs_digest_map_get(&s->waiting, row->key) : 0;
    if (waiting <= 0) {
        count_lone_row(c, s, GS_OLD, row->fields);
        return GS_OK;
    }
    unmatched_row *partner = unmatched_at(s, (size_t)waiting - 1);
    partner->is_paired = true;
    gs_text new_row;
    GS_TRY(gs_digest_map_put(NULL, &s->waiting, row->key, partner->earlier, error));
    GS_TRY(gs_diff_spool_get(&new_row, &c->spool, partner->start, partner->size, error));
    return compare_pair(c, s, row->fields, new_row, error);
}

/* Counts a row or strikes it out, and says whether it is one that the other side lacks. */
static gs_status count_row(bool *differs, gs_diff_pass pass, gs_diff_stream *s, gs_digest row, gs_error *error)
{
    int64_t left = gs_digest_map_get(&s->old_rows, row);
    *differs = pass == GS_PASS_MATCH ? left <= 0 : pass == GS_PASS_PAIR && left > 0;
    s->rows[GS_OLD] += pass == GS_PASS_COUNT;
    s->rows[GS_NEW] += pass == GS_PASS_MATCH;
    s->same += pass == GS_PASS_MATCH && left > 0;
    if (pass == GS_PASS_COUNT)
        return gs_digest_map_put(NULL, &s->old_rows, row, left > 0 ? left + 1 : 1, error);
    return left > 0 ? gs_digest_map_put(NULL, &s->old_rows, row, left - 1, error) : GS_OK;
}

/* A few rows at a time, so that their places in the maps are fetched side by side. */
gs_status gs_diff_take_rows(gs_comparison *c, gs_diff_stream *stream, gs_text rows, gs_error *error)
{
    while (rows.size > 0) {
        gs_diff_row taken[ROWS_AT_ONCE];
        keyed_row differing[ROWS_AT_ONCE];
        size_t count = 0, differing_count = 0;
        for (; count < ROWS_AT_ONCE && rows.size > 0; count++) {
            taken[count] = gs_take_row(&rows);
            gs_digest_map_prefetch(&stream->old_rows, taken[count].digest);
        }
        for (size_t i = 0; i < count; i++) {
            bool differs;
            GS_TRY(count_row(&differs, c->pass, stream, taken[i].digest, error));
            if (differs)
                GS_TRY(find_key(&differing[differing_count++], c, stream, taken[i].fields, error));
        }
        for (size_t i = 0; i < differing_count; i++)
            GS_TRY((c->pass == GS_PASS_MATCH ? set_aside : find_partner)(c, stream, &differing[i], error));
    }
    return GS_OK;
}

gs_status gs_diff_take_record(gs_comparison *c, gs_diff_stream *stream, const gs_json *record, gs_skimmer *skimmer,
                              gs_error *error)
{
    size_t field;
    GS_JSON_EACH_MEMBER (key, record)
        GS_TRY(gs_diff_field_of(&field, c, stream, gs_json_text(key), error));
    gs_row_writer writer = {.shape = &stream->shape, .skimmer = skimmer};
    skimmer->output.size = 0;
    if (!gs_row_begin(&writer))
        return gs_fail_memory(error);
    GS_JSON_EACH_MEMBER (key, record)
        gs_row_add_json(&writer, gs_names_find(&stream->shape.names, gs_json_text(key)), key + 1);
    gs_row_end(&writer);
    gs_row_writer_free(&writer);
    GS_TRY(gs_buffer_check(&skimmer->output, error));
    return gs_diff_take_rows(c, stream, gs_buffer_text(&skimmer->output), error);
}

gs_status gs_diff_count_added(gs_comparison *c, gs_diff_stream *stream, gs_error *error)
{
    for (size_t i = 0; i < stream->unmatched.size / sizeof(unmatched_row); i++) {
        const unmatched_row *row = unmatched_at(stream, i);
        gs_text fields = GS_TEXT("");
        if (row->is_paired)
            continue;
        if (stream->added < c->options.example_limit)
            GS_TRY(gs_diff_spool_get(&fields, &c->spool, row->start, row->size, error));
        count_lone_row(c, stream, GS_NEW, fields);
    }
    return gs_buffer_check(&stream->examples, error);
}
