/* Skimming the message around a record. Its members may come in any order, among any others. */
#include "singer/reader.h"

typedef struct members {
    bool has_type;
    gs_tap_stream *stream;
    const char *record;
    bool is_skimmed;
} members;

typedef struct skim {
    gs_envelope *envelope;
    const gs_singer_reader *reader;
    gs_text lines;
    gs_skimmer *skimmer;
} skim;

static const char *skim_record(const skim *s, const members *found)
{
    return s->reader->sink.skim_record(found->stream, found->record, s->lines.data + s->lines.size, s->skimmer);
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
        if (found->stream || *at != '"' || !(at = gs_skim_text(&text, at, s->skimmer)))
            return NULL;
        size_t index = gs_names_find(&s->reader->names, text);
        found->stream = index == GS_NO_INDEX ? NULL : gs_singer_reader_stream(s->reader, index);
        return found->stream ? at : NULL;
    }
    if (!gs_text_equal(key, GS_TEXT("record")))
        return gs_skim_value(at, 1);
    if (found->record || *at != '{')
        return NULL;
    found->record = at;
    found->is_skimmed = found->has_type && found->stream;
    if (!found->is_skimmed)
        return gs_skim_value(at, 1);
    *s->envelope = (gs_envelope){gs_text_between(s->lines.data, at + 1), found->stream};
    return skim_record(s, found);
}

static const char *skim_message(const skim *s)
{
    gs_envelope *envelope = s->envelope;
    members found = {0};
    const char *at = s->lines.data;
    if (envelope->opening.size > 0 && gs_text_starts_with(s->lines, envelope->opening)) {
        found = (members){true, envelope->stream, at + envelope->opening.size - 1, true};
        at = skim_record(s, &found);
    } else {
        at = gs_skim_mark(at, '{');
        at = at ? skim_member(&found, s, at) : NULL;
    }
    while (at && gs_skim_next(&at))
        at = skim_member(&found, s, at);
    if (!at || *at != '}' || *(at = gs_skim_space(at + 1)) != '\n' || !found.has_type || !found.stream || !found.record)
        return NULL;
    if (!found.is_skimmed) {
        *envelope = (gs_envelope){.stream = found.stream};
        if (!skim_record(s, &found))
            return NULL;
    }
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
