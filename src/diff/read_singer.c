/* The records and schemas of a Singer file. */
#include "catalog/catalog.h"
#include "diff/comparison.h"
#include "singer/reader.h"

typedef struct tap_stream {
    gs_tap_stream base;
    gs_diff_stream *compared; /* NULL until its first message has been taken. */
} tap_stream;

typedef struct reading {
    gs_comparison *comparison;
    gs_singer_reader reader;
    gs_skimmer skimmer;
} reading;

static const char *skim_record(const gs_tap_stream *stream, const char *at, const char *limit, gs_skimmer *skimmer)
{
    (void)limit;
    const gs_diff_stream *compared = ((const tap_stream *)stream)->compared;
    return compared ? gs_row_skim(&compared->shape, at, skimmer) : NULL;
}

static gs_status take_skimmed(void *context, gs_tap_stream *stream, gs_text rows, gs_error *error)
{
    return gs_diff_take_rows(((reading *)context)->comparison, ((tap_stream *)stream)->compared, rows, error);
}

static gs_status take_schema(gs_comparison *c, gs_diff_stream *stream, const gs_message *message, gs_error *error)
{
    if (c->pass == GS_PASS_PAIR)
        return GS_OK;
    gs_strings *keys = &stream->declared_keys[gs_side_of(c)];
    gs_strings_free(keys);
    GS_TRY(gs_keys_from_json(keys, gs_json_get(message->root, "key_properties"), error));
    /* Declared fields get their numbers now, so that their records can all be skimmed. */
    const gs_json *properties = gs_json_get(message->body, "properties");
    size_t field;
    GS_JSON_EACH_MEMBER (key, properties)
        GS_TRY(gs_diff_field_of(&field, c, stream, gs_json_text(key), error));
    return gs_diff_declare_properties(c, stream, message->body, error);
}

static gs_status take_message(void *context, const gs_message *message, gs_error *error)
{
    reading *r = context;
    gs_comparison *c = r->comparison;
    if (message->kind == GS_MESSAGE_BROKEN) {
        *error = message->fault;
        return error->status;
    }
    if (message->kind == GS_MESSAGE_TEXT)
        return gs_fail(error, GS_ERROR_DATA, "the line is no Singer message");
    if (message->kind == GS_MESSAGE_BATCH)
        return gs_fail(error, GS_ERROR_DATA, "the files of a BATCH cannot be compared; load it first");
    if (message->kind != GS_MESSAGE_SCHEMA && message->kind != GS_MESSAGE_RECORD)
        return GS_OK;
    gs_singer_reader_pause(&r->reader);
    tap_stream *tap = (tap_stream *)message->stream;
    GS_TRY(gs_diff_stream_of(&tap->compared, c, gs_text_of(tap->base.tally.name), error));
    tap->compared->is_on[gs_side_of(c)] = tap->compared->is_in_singer = true;
    return message->kind == GS_MESSAGE_SCHEMA
               ? take_schema(c, tap->compared, message, error)
               : gs_diff_take_record(c, tap->compared, message->body, &r->skimmer, error);
}

static void free_stream(gs_tap_stream *stream)
{
    (void)stream;
}

gs_status gs_diff_read_singer(gs_comparison *c, const gs_diff_file *file, gs_error *error)
{
    reading r = {.comparison = c};
    gs_message_sink sink = {.context = &r,
                            .stream_size = sizeof(tap_stream),
                            .reads_nan_as_null = true,
                            .skim_record = skim_record,
                            .take_skimmed = take_skimmed,
                            .take_message = take_message,
                            .free_stream = free_stream};
    gs_status status =
        gs_singer_reader_open(&r.reader, file->path, &(gs_singer_input_options){.host = c->options.host}, sink, error);
    if (status == GS_OK)
        status = gs_singer_reader_run(&r.reader, error);
    gs_singer_reader_close(&r.reader);
    gs_skimmer_free(&r.skimmer);
    return status;
}
