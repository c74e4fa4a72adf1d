/* Skimming the message around a record. Its members may come in any order, among any others. */
#include "singer/reader.h"

typedef struct members {
    bool has_type;
    gs_tap_stream *stream;
    gs_text name;
    const char *record;
    const char *record_end; /* Once the sink has skimmed it. */
    gs_record_extras extras;
} members;

typedef struct skim {
    gs_envelope *envelope;
    const gs_singer_reader *reader;
    gs_text lines;
    gs_skimmer *skimmer;
} skim;

static void pass_envelope(const skim *s, const members *found, const char *start, const char *end)
{
    if (s->reader->sink.skim_envelope)
        s->reader->sink.skim_envelope(found->stream, gs_text_between(start, end), found->name, s->skimmer);
}

static const char *skim_record(const skim *s, members *found)
{
    pass_envelope(s, found, s->lines.data, found->record);
    found->record_end =
        s->reader->sink.skim_record(found->stream, found->record, s->lines.data + s->lines.size, s->skimmer);
    return found->record_end;
}

static const char *skim_extra(gs_text *extra, const char *at)
{
    const char *end = gs_skim_value(at, 1);
    *extra = gs_text_between(at, end && !gs_skim_is_null(at) ? end : at);
    return end;
}

static const char *skim_member(members *found, const skim *s, const char *at)
{
    gs_text key, text;
    if (!(at = gs_skim_key(&key, at, s->skimmer)))
        return NULL;
    if (gs_text_equal(key, GS_TEXT("type"))) {
        gs_text wanted = GS_TEXT("\"RECORD\"");
        found->has_type = true;
        return memcmp(at, wanted.data, wanted.size) == 0 ? at + wanted.size : NULL;
    }
    if (gs_text_equal(key, GS_TEXT("stream"))) {
        const char *start = at;
        if (found->stream || *at != '"' || !(at = gs_skim_text(&text, at, s->skimmer)))
            return NULL;
        found->name = gs_text_between(start, at);
        size_t index = gs_names_find(&s->reader->names, text);
        found->stream = index == GS_NO_INDEX ? NULL : gs_singer_reader_stream(s->reader, index);
        return found->stream ? at : NULL;
    }
    if (gs_text_equal(key, GS_TEXT("version")))
        return skim_extra(&found->extras.version, at);
    if (gs_text_equal(key, GS_TEXT("time_extracted")))
        return skim_extra(&found->extras.time_extracted, at);
    if (!gs_text_equal(key, GS_TEXT("record")))
        return gs_skim_value(at, 1);
    if (found->record || *at != '{')
        return NULL;
    found->record = at;
    if (!found->has_type || !found->stream)
        return gs_skim_value(at, 1);
    *s->envelope = (gs_envelope){gs_text_between(s->lines.data, at + 1), found->name, found->stream, found->extras};
    return skim_record(s, found);
}

static const char *skim_message(const skim *s)
{
    gs_envelope *envelope = s->envelope;
    members found = {0};
    const char *at = s->lines.data;
    if (envelope->opening.size > 0 && gs_text_starts_with(s->lines, envelope->opening)) {
        gs_text name = {at + (envelope->name.data - envelope->opening.data), envelope->name.size};
        found = (members){true, envelope->stream, name, at + envelope->opening.size - 1, NULL, envelope->extras};
        at = skim_record(s, &found);
    } else {
        at = gs_skim_mark(at, '{');
        at = at ? skim_member(&found, s, at) : NULL;
    }
    while (at && gs_skim_next(&at))
        at = skim_member(&found, s, at);
    if (!at || *at != '}' || *(at = gs_skim_space(at + 1)) != '\n' || !found.has_type || !found.stream || !found.record)
        return NULL;
    if (s->reader->sink.skims_extras && !s->reader->sink.skims_extras(found.stream, found.extras))
        return NULL;
    if (!found.record_end) {
        *envelope = (gs_envelope){.stream = found.stream};
        if (!skim_record(s, &found))
            return NULL;
    }
    pass_envelope(s, &found, found.record_end, at + 1);
    return at + (at < s->lines.data + s->lines.size);
}

const char *gs_skim_line(gs_envelope *envelope, const gs_singer_reader *reader, gs_text lines, gs_skimmer *skimmer)
{
    size_t size = skimmer->output.size;
    const char *end = skim_message(&(skim){envelope, reader, lines, skimmer});
    if (!end)
        skimmer->output.size = size;
    return end;
}
