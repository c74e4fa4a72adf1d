/* Reading one line in full: what kind of message it is, and whether it has what that kind needs. */
#include "base/memory.h"
#include "base/utf8.h"
#include "singer/reader.h"

static const struct {
    const char *type;
    const char *body;
    const char *description;
    unsigned kinds; /* A bit for each that the body may be. */
} forms[GS_MESSAGE_UNKNOWN] = {
    [GS_MESSAGE_SCHEMA] = {"SCHEMA", "schema", "an object", 1u << GS_JSON_OBJECT},
    [GS_MESSAGE_RECORD] = {"RECORD", "record", "an object", 1u << GS_JSON_OBJECT},
    [GS_MESSAGE_STATE] = {"STATE", "value", "its state", ~0u},
    [GS_MESSAGE_ACTIVATE_VERSION] = {"ACTIVATE_VERSION", "version", "an integer", 1u << GS_JSON_INTEGER},
    [GS_MESSAGE_BATCH] = {"BATCH", "manifest", "a list", 1u << GS_JSON_ARRAY},
};

static gs_status parse_object(const gs_json **root, gs_json_parser *parser, gs_text line, gs_error *error)
{
    size_t valid = gs_utf8_valid_size(line);
    if (valid < line.size)
        return gs_fail(error, GS_ERROR_DATA, "byte %zu of the line is not UTF-8", valid + 1);
    gs_status status = gs_json_parse(root, parser, line, GS_JSON_STRICT, error);
    if (status == GS_OK)
        return (*root)->kind == GS_JSON_OBJECT ? GS_OK : gs_fail(error, GS_ERROR_DATA, "the line is no JSON object");

    /* The parser counts lines in what it was given. */
    gs_text own_line = GS_TEXT("line 1, ");
    char *place = strstr(error->message, own_line.data);
    if (place)
        memmove(place, place + own_line.size, strlen(place + own_line.size) + 1);
    return status == GS_ERROR_DATA ? gs_error_locate(error, status, "the line is not valid JSON") : status;
}

/* Python's own JSON writer leaves NaN bare. Returns whether the line had one. */
static bool replace_nan(gs_buffer *out, gs_text line)
{
    const char *copied = line.data, *end = line.data + line.size;
    bool is_in_string = false;
    out->size = 0;
    for (const char *at = copied; at < end; at++) {
        if (is_in_string && *at == '\\' && at + 1 < end) {
            at++;
        } else if (*at == '"') {
            is_in_string = !is_in_string;
        } else if (!is_in_string && gs_text_starts_with(gs_text_between(at, end), GS_TEXT("NaN"))) {
            gs_buffer_append_text(out, gs_text_between(copied, at));
            gs_buffer_append_text(out, GS_TEXT("null"));
            copied = at + strlen("NaN");
        }
    }
    if (copied == line.data)
        return false;
    gs_buffer_append_text(out, gs_text_between(copied, end));
    /* As the lines of a chunk end, so that a sink may skim it. */
    char *after = gs_buffer_reserve(out, 1);
    if (after)
        *(char *)memset(after, 0, GS_SLACK) = '\n';
    return true;
}

gs_status gs_line_parse(const gs_json **root, gs_singer_reader *reader, gs_text *line, gs_error *error)
{
    gs_status status = parse_object(root, &reader->parser, *line, error);
    if (status != GS_ERROR_DATA || !reader->sink.reads_nan_as_null || !replace_nan(&reader->mended, *line))
        return status;
    GS_TRY(gs_buffer_check(&reader->mended, error));
    *line = gs_buffer_text(&reader->mended);
    return parse_object(root, &reader->parser, *line, error);
}

/* Once for each stream. */
static void warn_of_nan(gs_singer_reader *reader, gs_tap_stream *stream)
{
    if (stream && stream->was_warned_of_nan)
        return;
    gs_problem(reader, GS_PROBLEM_WARNING, stream, NULL,
               "JSON has no NaN, so it is read as null, here and from here on");
    if (stream)
        stream->was_warned_of_nan = true;
}

static gs_status add_stream(gs_singer_reader *reader, gs_text name, gs_error *error)
{
    gs_singer_reader_pause(reader);
    gs_tap_stream *stream = calloc(1, reader->sink.stream_size);
    if (stream)
        gs_buffer_append(&reader->streams, (const void *)&stream, sizeof(gs_tap_stream *));
    if (!stream || reader->streams.failed) {
        free(stream);
        return gs_fail_memory(error);
    }
    GS_TRY(gs_text_copy(&stream->tally.name, name, error));
    return gs_names_add(NULL, &reader->names, name, error);
}

static gs_status find_stream(gs_message *message, gs_singer_reader *reader, gs_error *error)
{
    const gs_json *name = gs_json_get(message->root, "stream");
    if (!gs_json_is(name, GS_JSON_STRING) || name->size == 0)
        return gs_fail(error, GS_ERROR_DATA, "the %s needs a name under \"stream\"", forms[message->kind].type);
    if (name->flags & GS_JSON_SURROGATE || memchr(name->text, 0, name->size))
        return gs_fail(error, GS_ERROR_DATA, "%s cannot be the name of a stream", GS_QUOTE(gs_json_text(name)));
    size_t index = gs_names_find(&reader->names, gs_json_text(name));
    if (index == GS_NO_INDEX) {
        index = reader->names.count;
        GS_TRY(add_stream(reader, gs_json_text(name), error));
    }
    message->stream = gs_singer_reader_stream(reader, index);
    return GS_OK;
}

static gs_status read_object(gs_message *message, gs_singer_reader *reader, gs_text line, gs_error *error)
{
    bool has_feed = gs_text_ends_with(line, GS_TEXT("\n"));
    line.size -= has_feed;
    gs_status status = gs_line_parse(&message->root, reader, &line, error);
    if (status != GS_OK)
        return has_feed ? status : gs_error_locate(error, status, "the input ends here, and may be cut short");
    bool had_nan = line.data == reader->mended.data;
    message->line = gs_text_trim(line);

    const gs_json *type = gs_json_get(message->root, "type");
    if (!gs_json_is(type, GS_JSON_STRING))
        return gs_fail(error, GS_ERROR_DATA, "the object has no \"type\", so it is no Singer message");
    message->type = gs_json_text(type);
    gs_message_kind kind = 0;
    while (kind < GS_MESSAGE_UNKNOWN && !gs_text_equal_any_case(message->type, gs_text_of(forms[kind].type)))
        kind++;
    message->kind = kind;
    if (kind == GS_MESSAGE_UNKNOWN)
        return GS_OK;

    message->is_upper_case = gs_text_is(message->type, forms[kind].type);
    if (kind != GS_MESSAGE_STATE)
        GS_TRY(find_stream(message, reader, error));
    if (had_nan)
        warn_of_nan(reader, message->stream);
    message->body = gs_json_get(message->root, forms[kind].body);
    if (!message->body || !(forms[kind].kinds >> message->body->kind & 1))
        return gs_fail(error, GS_ERROR_DATA, "the %s needs %s under \"%s\"", forms[kind].type, forms[kind].description,
                       forms[kind].body);
    return GS_OK;
}

gs_status gs_message_parse(gs_message *message, gs_singer_reader *reader, gs_text line, gs_error *error)
{
    gs_text unmarked = gs_utf8_without_bom(line);
    *message = (gs_message){.line = gs_text_trim(unmarked), .has_bom = unmarked.size < line.size};
    if (!gs_text_starts_with(message->line, GS_TEXT("{"))) {
        message->kind = message->line.size == 0 ? GS_MESSAGE_BLANK : GS_MESSAGE_TEXT;
        return GS_OK;
    }
    gs_status status = read_object(message, reader, unmarked, &message->fault);
    if (status != GS_OK)
        message->kind = GS_MESSAGE_BROKEN;
    return status == GS_ERROR_MEMORY ? gs_fail_memory(error) : GS_OK;
}
