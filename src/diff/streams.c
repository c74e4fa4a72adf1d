/* The streams of a comparison, their fields and their keys. */
#include "base/memory.h"
#include "diff/comparison.h"
#include "parquet/pandas.h"
#include "state/changes/prints.h"

gs_status gs_diff_stream_of(gs_diff_stream **stream, gs_comparison *c, gs_text name, gs_error *error)
{
    size_t index = gs_names_find(&c->names, name);
    if (index != GS_NO_INDEX) {
        *stream = gs_diff_stream_at(c, index);
        return GS_OK;
    }
    gs_diff_stream **place = (gs_diff_stream **)gs_buffer_append_zeros(&c->streams, sizeof(gs_diff_stream *));
    if (!place)
        return gs_fail_memory(error);
    GS_TRY(gs_allocate(*place, 1, error));
    gs_diff_stream *s = *stream = *place;
    s->shape.omits_nulls = c->options.null_is_absent;
    s->shape.has_nested_text = gs_text_ends_with(name, GS_TEXT(GS_SNAPSHOT_SUFFIX));
    GS_TRY(gs_text_copy(&s->name, name, error));
    GS_TRY(gs_key_index_update(&s->shape.index, &s->shape.names, error));
    return gs_names_add(NULL, &c->names, name, error);
}

/* A snapshot also goes by the name of its stream. */
static gs_text short_name(const gs_diff_stream *stream)
{
    gs_text name = gs_text_of(stream->name), suffix = GS_TEXT(GS_SNAPSHOT_SUFFIX);
    return gs_text_ends_with(name, suffix) ? (gs_text){name.data, name.size - suffix.size} : name;
}

bool gs_diff_selects(const char *selector, const gs_diff_stream *stream, gs_text field)
{
    gs_text whole = gs_text_of(selector);
    if (!gs_text_ends_with(whole, field))
        return false;
    if (whole.size == field.size)
        return true;
    gs_text name = {whole.data, whole.size - field.size - 1};
    return whole.data[name.size] == '.' &&
           (gs_text_is(name, "*") || gs_text_is(name, stream->name) || gs_text_equal(name, short_name(stream)));
}

bool gs_diff_ignores(const gs_comparison *c, const gs_diff_stream *stream, gs_text field)
{
    for (size_t i = 0; i < c->options.ignored_count; i++)
        if (gs_diff_selects(c->options.ignored[i], stream, field))
            return true;
    /* Each package has fingerprints of its own. */
    return (gs_text_ends_with(gs_text_of(stream->name), GS_TEXT(".hash" GS_SNAPSHOT_SUFFIX)) &&
            (gs_text_is(field, GS_HASH_COLUMN) || gs_text_is(field, GS_OWN_HASH_COLUMN))) ||
           gs_pandas_is_row_labels(field);
}

gs_status gs_diff_field_of(size_t *field, const gs_comparison *c, gs_diff_stream *stream, gs_text name, gs_error *error)
{
    gs_row_shape *shape = &stream->shape;
    if ((*field = gs_names_find(&shape->names, name)) != GS_NO_INDEX)
        return GS_OK;
    if (shape->names.count == GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "the stream has more than the limit of %d fields", GS_MAX_COLUMNS);
    gs_buffer_append_char(&shape->ignored, (char)gs_diff_ignores(c, stream, name));
    if (shape->ignored.failed || !gs_buffer_append_zeros(&stream->tallies, sizeof(gs_field_tally)))
        return gs_fail_memory(error);
    GS_TRY(gs_names_add(field, &shape->names, name, error));
    return gs_key_index_update(&shape->index, &shape->names, error);
}

/* Takes the names as the key if the stream has them all, and has no key yet. */
static void offer_key(gs_diff_stream *stream, const gs_strings *names)
{
    if (stream->key.size > 0)
        return;
    for (size_t i = 0; i < names->count; i++) {
        size_t field = gs_names_find(&stream->shape.names, gs_text_of(names->items[i]));
        if (field == GS_NO_INDEX || stream->shape.ignored.data[field]) {
            stream->key.size = 0;
            return;
        }
        gs_buffer_append(&stream->key, &field, sizeof field);
    }
}

gs_status gs_diff_choose_key(const gs_comparison *c, gs_diff_stream *stream, gs_error *error)
{
    if (stream->has_chosen_key)
        return GS_OK;
    stream->has_chosen_key = true;
    for (size_t field = 0; field < stream->shape.names.count; field++) {
        bool is_given = false;
        for (size_t i = 0; i < c->options.key_count; i++)
            is_given |= gs_diff_selects(c->options.keys[i], stream, stream->shape.names.items[field]);
        if (is_given)
            gs_buffer_append(&stream->key, &field, sizeof field);
    }
    offer_key(stream, &stream->declared_keys[GS_NEW]);
    offer_key(stream, &stream->declared_keys[GS_OLD]);
    size_t output = gs_names_find(&c->names, short_name(stream));
    if (output != GS_NO_INDEX)
        offer_key(stream, &gs_diff_stream_at(c, output)->declared_keys[GS_OLD]);
    /* A key only pairs rows that are known to differ, so a wrong guess hides nothing. */
    offer_key(stream, &(gs_strings){(char *[]){"id"}, 1});
    return gs_buffer_check(&stream->key, error);
}

void gs_diff_stream_free(gs_diff_stream *s)
{
    if (!s)
        return;
    gs_declared *declared = (gs_declared *)(void *)s->declared.data;
    for (gs_side side = GS_OLD; side <= GS_NEW; side++) {
        for (size_t i = 0; i < s->declared.size / sizeof *declared; i++)
            free(declared[i].as[side]);
        gs_strings_free(&s->declared_keys[side]);
    }
    gs_buffer *buffers[] = {&s->shape.ignored, &s->tallies, &s->declared, &s->key, &s->unmatched, &s->examples};
    for (size_t i = 0; i < GS_COUNT(buffers); i++)
        gs_buffer_free(buffers[i]);
    gs_key_index_free(&s->shape.index);
    gs_names_free(&s->shape.names);
    gs_names_free(&s->paths);
    gs_digest_map_free(&s->old_rows);
    gs_digest_map_free(&s->waiting);
    free(s->name);
    free(s);
}
