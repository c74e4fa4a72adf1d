/* Writing the messages that the mapper sends on. */
#include "base/files/file.h"
#include "catalog/catalog.h"
#include "singer/map/map.h"
#include "text/json/write.h"

/* Text of this size is written from where it lies, and shorter text is gathered up to it. */
#define WRITE_BYTES ((size_t)64 << 10)

gs_status gs_mapper_flush(gs_mapper *mapper, gs_error *error)
{
    GS_TRY(gs_buffer_check(&mapper->pending, error));
    gs_text lines = gs_buffer_text(&mapper->pending);
    mapper->pending.size = 0;
    return gs_file_write(mapper->output, lines, "the output", error);
}

gs_status gs_mapper_send(gs_mapper *mapper, gs_text lines, bool needs_feed, gs_error *error)
{
    if (lines.size >= WRITE_BYTES) {
        GS_TRY(gs_mapper_flush(mapper, error));
        GS_TRY(gs_file_write(mapper->output, lines, "the output", error));
    } else {
        gs_buffer_append_text(&mapper->pending, lines);
    }
    if (needs_feed)
        gs_buffer_append_char(&mapper->pending, '\n');
    return mapper->pending.size >= WRITE_BYTES ? gs_mapper_flush(mapper, error)
                                               : gs_buffer_check(&mapper->pending, error);
}

void gs_mapper_write_envelope(gs_buffer *out, const gs_mapped_stream *stream, const gs_json *message,
                              const char *const *omitted)
{
    gs_buffer_append_char(out, '{');
    GS_JSON_EACH_MEMBER (key, message) {
        const char *const *name = omitted;
        while (*name && !gs_json_is_string(key, *name))
            name++;
        if (*name)
            continue;
        gs_json_write_key(out, gs_json_text(key));
        if (stream->new_name && gs_json_is_string(key, "stream"))
            gs_buffer_append_string(out, stream->new_name);
        else
            gs_json_write(out, key + 1);
    }
}

/* Writes a member of the SCHEMA that lists fields, and says whether the steps emptied it. */
static gs_status write_fields(bool *is_lost, gs_buffer *out, const gs_mapped_stream *stream, const char *member,
                              gs_error *error)
{
    const gs_json *given = gs_json_get(stream->schema_message.root, member);
    gs_strings names = {0};
    gs_status status = gs_keys_from_json(&names, given, error);
    size_t count = names.count;
    if (status == GS_OK)
        status = gs_stream_steps_follow_keys(&names, &stream->steps, error);
    *is_lost = names.count < count;
    if (given) {
        gs_json_write_key(out, gs_text_of(member));
        gs_json_write_strings(out, &names);
    }
    gs_strings_free(&names);
    return status;
}

static gs_status write_schema(gs_buffer *out, gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error)
{
    static const char *const rewritten[] = {"schema", "key_properties", "bookmark_properties", NULL};
    gs_mapper_write_envelope(out, stream, stream->schema_message.root, rewritten);
    gs_json_write_key(out, GS_TEXT("schema"));
    GS_TRY(gs_step_plan_write_schema(out, &stream->steps.last, error));
    bool is_lost;
    GS_TRY(write_fields(&is_lost, out, stream, "key_properties", error));
    if (is_lost && stream->stream.tally.record_count == 0)
        gs_problem(&mapper->reader, GS_PROBLEM_WARNING, &stream->stream, NULL, GS_STEPS_LOSE_KEYS);
    GS_TRY(write_fields(&is_lost, out, stream, "bookmark_properties", error));
    gs_buffer_append_char(out, '}');
    return gs_buffer_check(out, error);
}

gs_status gs_mapper_send_schema(gs_mapper *mapper, gs_mapped_stream *stream, gs_error *error)
{
    if (!stream->schema_message.root)
        return GS_OK;
    gs_buffer line = {0};
    gs_status status = write_schema(&line, mapper, stream, error);
    if (status == GS_OK)
        status = gs_mapper_send(mapper, gs_buffer_text(&line), true, error);
    gs_buffer_free(&line);
    return status;
}

gs_status gs_mapper_send_record(gs_mapper *mapper, gs_mapped_stream *stream, gs_text envelope, gs_error *error)
{
    gs_step_plan *plan = &stream->steps.last;
    if (plan->flattens) {
        const gs_json *record;
        bool has_grown;
        GS_TRY(gs_buffer_check(&mapper->text, error));
        GS_TRY(gs_json_parse(&record, &mapper->skimmer.parser, gs_buffer_text(&mapper->text), GS_JSON_STRICT, error));
        if (!stream->steps.mapping) /* Else the workers never read this plan. */
            gs_singer_reader_pause(&mapper->reader);
        GS_TRY(gs_step_plan_widen(&has_grown, plan, record, error));
        if (has_grown)
            GS_TRY(gs_mapper_send_schema(mapper, stream, error));
    }
    gs_buffer *line = &mapper->skimmer.output;
    line->size = 0;
    gs_buffer_append_text(line, envelope);
    GS_TRY(gs_step_plan_rewrite_valid(plan, &mapper->text, &mapper->skimmer, error));
    gs_buffer_append_char(line, '}');
    GS_TRY(gs_buffer_check(line, error));
    return gs_mapper_send(mapper, gs_buffer_text(line), true, error);
}
