/* The JSON report, for people. */
#include "base/utf8.h"
#include "catalog/document.h"
#include "diff/comparison.h"
#include "text/json/write.h"

#define MOST_VALUE_BYTES 120
#define NULL_OR_ABSENT "null against absent"

/* A long value is shown from a little before where it first differs from `other`. */
static void write_value(gs_buffer *out, const gs_json *value, const gs_json *other)
{
    if (!value) {
        gs_buffer_append_string(out, "absent");
        return;
    }
    gs_buffer both = {0};
    gs_json_write(&both, value);
    gs_text text = {NULL, both.size};
    if (other)
        gs_json_write(&both, other);
    text.data = gs_buffer_text(&both).data;
    size_t start = 0;
    while (text.size > MOST_VALUE_BYTES && start < text.size && text.size + start < both.size &&
           text.data[start] == text.data[text.size + start])
        start++;
    start = start > MOST_VALUE_BYTES / 2 ? start - MOST_VALUE_BYTES / 4 : 0;
    while (start > 0 && (text.data[start] & 0xc0) == 0x80)
        start--;
    gs_text shown = gs_text_from(text, start);
    bool is_cut = shown.size > MOST_VALUE_BYTES;
    shown.size = is_cut ? gs_utf8_valid_size((gs_text){shown.data, MOST_VALUE_BYTES}) : shown.size;
    gs_buffer_printf(out, "%s%.*s%s", start > 0 ? "…" : "", (int)shown.size, shown.data, is_cut ? "…" : "");
    out->failed |= both.failed;
    gs_buffer_free(&both);
}

/* Without quotes, but with JSON's escapes, so that a name cannot break a line. */
static void write_name(gs_buffer *out, const gs_json *name)
{
    size_t start = out->size;
    gs_json_write_parsed_string(out, name);
    if (out->failed)
        return;
    out->size -= 2;
    memmove(out->data + start, out->data + start + 1, out->size - start);
}

/* Appends those of the counts that are not zero. */
static void write_counts(gs_buffer *out, const gs_json *counts)
{
    static const char *const labels[][2] = {{"same", "same"},
                                            {"changed", "changed"},
                                            {"null_or_absent", NULL_OR_ABSENT},
                                            {"removed", "removed"},
                                            {"added", "added"}};
    const char *joint = " ";
    for (size_t i = 0; i < GS_COUNT(labels); i++) {
        const gs_json *count = gs_json_get(counts, labels[i][0]);
        if (count && count->text[0] != '0') {
            gs_buffer_printf(out, "%s%.*s %s", joint, (int)count->size, count->text, labels[i][1]);
            joint = ", ";
        }
    }
    gs_buffer_append_string(out, *joint == ' ' ? " no rows\n" : "\n");
}

static void write_schema_change(gs_buffer *out, const gs_json *change)
{
    const gs_json *field = gs_json_get(change, "field"),
                  *sides[] = {gs_json_get(change, "old"), gs_json_get(change, "new")};
    gs_buffer_append_string(out, field->kind == GS_JSON_NULL ? "  key_properties" : "  schema of ");
    if (field->kind != GS_JSON_NULL)
        write_name(out, field);
    for (size_t i = 0; i < 2; i++) {
        gs_buffer_append_string(out, i ? " -> " : ": ");
        if (sides[i]->kind == GS_JSON_STRING)
            write_name(out, sides[i]);
        else
            write_value(out, sides[i]->kind == GS_JSON_NULL ? NULL : sides[i], NULL);
    }
    gs_buffer_append_char(out, '\n');
}

static void write_example(gs_buffer *out, const gs_json *example)
{
    const gs_json *key = gs_json_get(example, "key"), *row = gs_json_get(example, "row");
    const gs_json *old = gs_json_get(example, "old"), *new = gs_json_get(example, "new");
    gs_buffer_append_string(out, row ? "  " : "    ");
    if (row) {
        write_name(out, gs_json_get(example, "kind"));
        gs_buffer_append_string(out, ": ");
    }
    write_value(out, row && key->size == 0 ? row : key, NULL);
    if (!row) {
        gs_buffer_append_string(out, ": ");
        write_value(out, old, new);
        gs_buffer_append_string(out, " -> ");
        write_value(out, new, old);
    }
    gs_buffer_append_char(out, '\n');
}

static void write_stream(gs_buffer *out, const gs_json *name, const gs_json *stream)
{
    const gs_json *only_in = gs_json_get(stream, "only_in"), *schema = gs_json_get(stream, "schema");
    const gs_json *fields = gs_json_get(stream, "fields"), *examples = gs_json_get(stream, "examples");
    write_name(out, name);
    if (only_in->kind == GS_JSON_STRING)
        gs_buffer_printf(out, " (only in %s)", gs_json_is_string(only_in, "old") ? "OLD" : "NEW");
    gs_buffer_append_char(out, ':');
    write_counts(out, stream);
    GS_JSON_EACH_ITEM (change, schema)
        write_schema_change(out, change);
    GS_JSON_EACH_MEMBER (field, fields) {
        gs_buffer_append_string(out, "  ");
        write_name(out, field);
        gs_buffer_append_char(out, ':');
        write_counts(out, field + 1);
        GS_JSON_EACH_ITEM (example, examples) {
            const gs_json *its_field = gs_json_get(example, "field");
            if (its_field && gs_text_equal(gs_json_text(its_field), gs_json_text(field)))
                write_example(out, example);
        }
    }
    GS_JSON_EACH_ITEM (example, examples)
        if (gs_json_get(example, "row"))
            write_example(out, example);
    if (gs_json_get(stream, "key")->size == 0 && gs_json_get(stream, "removed")->text[0] != '0' &&
        gs_json_get(stream, "added")->text[0] != '0')
        gs_buffer_append_string(out, "  The stream has no key. Give one to see which fields changed.\n");
}

gs_status gs_diff_write_text(char **text, const char *json, gs_error *error)
{
    gs_document report = {0};
    gs_buffer out = {0};
    gs_status status = gs_document_parse(&report, gs_text_of(json), "the report", error);
    if (status == GS_OK) {
        const gs_json *streams = gs_json_get(report.root, "streams");
        unsigned differing = 0;
        GS_JSON_EACH_MEMBER (name, streams) {
            write_stream(&out, name, name + 1);
            differing += !(gs_json_get(name + 1, "agree")->flags & GS_JSON_TRUE);
        }
        const char *plural = streams->size == 1 ? "" : "s";
        if (differing > 0)
            gs_buffer_printf(&out, "Differences in %u of %u stream%s.", differing, (unsigned)streams->size, plural);
        else
            gs_buffer_printf(&out, "No difference in %u stream%s.", (unsigned)streams->size, plural);
        status = gs_buffer_take_string(text, &out, error);
    }
    gs_document_free(&report);
    return status;
}
