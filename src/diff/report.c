/* The result of a comparison as JSON. */
#include <inttypes.h>

#include "base/utf8.h"
#include "diff/comparison.h"
#include "text/json/write.h"

static void write_fields(gs_buffer *out, const gs_diff_stream *s)
{
    gs_buffer_append_string(out, ",\"key\":[");
    for (size_t i = 0; i < s->key.size / sizeof(size_t); i++)
        gs_json_write_item(out, s->shape.names.items[((const size_t *)(const void *)s->key.data)[i]]);
    gs_buffer_append_string(out, "],\"fields\":{");
    for (size_t i = 0; i < s->shape.names.count; i++) {
        gs_field_tally tally = ((const gs_field_tally *)(const void *)s->tallies.data)[i];
        if (tally.changed + tally.null_or_absent == 0)
            continue;
        gs_json_write_key(out, s->shape.names.items[i]);
        gs_buffer_printf(out, "{\"changed\":%" PRId64 ",\"null_or_absent\":%" PRId64 "}", tally.changed,
                         tally.null_or_absent);
    }
    gs_buffer_append_char(out, '}');
}

/* Returns whether the sides agree. */
static bool write_stream(gs_buffer *out, const gs_diff_stream *s)
{
    gs_text name = gs_text_of(s->name); /* It may be a file's, in any bytes. */
    gs_json_write_key(out, gs_utf8_valid_size(name) == name.size ? name : gs_text_of(GS_QUOTE(name)));
    const char *only_in = !s->is_on[GS_NEW] ? "\"old\"" : !s->is_on[GS_OLD] ? "\"new\"" : "null";
    gs_buffer_printf(
        out,
        "{\"only_in\":%s,\"old_rows\":%" PRId64 ",\"new_rows\":%" PRId64 ",\"same\":%" PRId64 ",\"changed\":%" PRId64
        ",\"null_or_absent\":%" PRId64 ",\"removed\":%" PRId64 ",\"added\":%" PRId64,
        only_in, s->rows[GS_OLD], s->rows[GS_NEW], s->same, s->changed, s->null_or_absent, s->removed, s->added);
    write_fields(out, s);
    gs_buffer_append_string(out, ",\"schema\":[");
    size_t before = out->size;
    gs_diff_write_schema_changes(out, s);
    bool agree = out->size == before && s->is_on[GS_OLD] && s->is_on[GS_NEW] && s->same == s->rows[GS_OLD] &&
                 s->same == s->rows[GS_NEW];
    gs_buffer_append_string(out, "],\"examples\":[");
    gs_buffer_append_text(out, gs_buffer_text(&s->examples));
    gs_buffer_printf(out, "],\"agree\":%s}", agree ? "true" : "false");
    return agree;
}

gs_status gs_diff_write_report(gs_diff_report *report, const gs_comparison *c, gs_error *error)
{
    gs_buffer out = {0};
    gs_buffer_append_string(&out, "{\"streams\":{");
    report->agree = true;
    for (size_t i = 0; i < c->names.count; i++)
        report->agree &= write_stream(&out, gs_diff_stream_at(c, i));
    gs_buffer_printf(&out, "},\"agree\":%s}", report->agree ? "true" : "false");
    return gs_buffer_take_string(&report->json, &out, error);
}
