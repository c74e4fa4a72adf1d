#include "singer/load/ledger_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/files/stamp.h"
#include "publish/publish.h"
#include "state/digest.h"
#include "text/json/write.h"

void gs_ledger_open_entry(gs_ledger_writer *writer)
{
    gs_json_write_comma(&writer->entries);
    gs_buffer_append_text(&writer->entries, GS_TEXT("\n{"));
}

/* Returns whether the digest is new, and its value is to follow. */
static bool start_shared(gs_ledger_writer *writer, gs_text digest)
{
    size_t count = writer->digests.count;
    gs_error error;
    writer->entries.failed |= gs_names_add(NULL, &writer->digests, digest, &error) != GS_OK;
    if (writer->digests.count == count)
        return false;
    gs_buffer_append_string(&writer->shared, count > 0 ? ",\n" : "\n");
    gs_json_write_loose_string(&writer->shared, digest);
    gs_buffer_append_char(&writer->shared, ':');
    return true;
}

void gs_ledger_write_shared(gs_ledger_writer *writer, const char *key, gs_text value)
{
    char hex[GS_DIGEST_HEX_SIZE];
    gs_digest_to_hex(hex, gs_siphash(value), false);
    gs_text digest = {hex, sizeof hex};
    gs_json_write_key(&writer->entries, gs_text_of(key));
    gs_json_write_string(&writer->entries, digest);
    if (start_shared(writer, digest))
        gs_buffer_append_text(&writer->shared, value);
}

static void copy_shared(gs_ledger_writer *writer, const gs_ledger *old, const gs_json *holder, const char *key)
{
    const gs_json *value = gs_ledger_shared(old, holder, key);
    if (value && start_shared(writer, gs_json_text(gs_json_get(holder, key))))
        gs_json_write(&writer->shared, value);
}

void gs_ledger_copy_entry(gs_ledger_writer *writer, const gs_ledger *old, const gs_json *entry, bool becomes_sent)
{
    gs_ledger_open_entry(writer);
    GS_JSON_EACH_MEMBER (key, entry) {
        gs_json_write_key(&writer->entries, gs_json_text(key));
        gs_json_write(&writer->entries, key + 1);
    }
    if (becomes_sent && !gs_json_get(entry, "sent"))
        gs_buffer_append_text(&writer->entries, GS_TEXT(",\"sent\":true"));
    gs_buffer_append_char(&writer->entries, '}');
    copy_shared(writer, old, entry, "columns");
    copy_shared(writer, old, entry, "schema");
    const gs_json *sections = gs_json_get(entry, "sections");
    GS_JSON_EACH_ITEM (section, sections)
        copy_shared(writer, old, section, "schema");
}

gs_status gs_ledger_publish(gs_ledger_writer *writer, const char *folder, gs_error *error)
{
    gs_buffer text = {.failed = writer->entries.failed || writer->shared.failed};
    gs_buffer_append_text(&text, GS_TEXT("{\"format\":" GS_LEDGER_FORMAT ",\"entries\":["));
    gs_buffer_append_text(&text, gs_buffer_text(&writer->entries));
    gs_buffer_append_text(&text, GS_TEXT("\n],\"shared\":{"));
    gs_buffer_append_text(&text, gs_buffer_text(&writer->shared));
    gs_buffer_append_text(&text, GS_TEXT("\n}}\n"));
    gs_status status = gs_buffer_check(&text, error);
    if (status == GS_OK)
        status = gs_publish_text(gs_path_format("%s/" GS_LEDGER_NAME, folder).text, gs_buffer_text(&text), error);
    gs_buffer_free(&text);
    return status;
}

void gs_ledger_writer_free(gs_ledger_writer *writer)
{
    gs_buffer_free(&writer->entries);
    gs_buffer_free(&writer->shared);
    gs_names_free(&writer->digests);
}

gs_file_mark gs_file_mark_of(const char *path)
{
    gs_stamp stamp = gs_stamp_of(path);
    gs_file_mark mark;
    snprintf(mark.text, sizeof mark.text, "%" PRId64 "@%" PRId64, stamp.size, stamp.changed);
    return mark;
}

/* A load never uses a name twice, so its files need no mark, and the folder may be copied. */
bool gs_ledger_has_sent(const gs_ledger *ledger, const char *path)
{
    const gs_json *entry = gs_ledger_find(ledger, path), *mark = gs_json_get(entry, "mark");
    return gs_json_get(entry, "sent") && (!mark || gs_json_is_string(mark, gs_file_mark_of(path).text));
}

gs_status gs_ledger_lacks_file(bool *is_missing, const gs_json *entry, const char *folder, gs_error *error)
{
    const gs_json *file = gs_json_get(entry, "file");
    *is_missing = false;
    if (!gs_json_is(file, GS_JSON_STRING))
        return GS_OK;
    char *current;
    bool exists = false;
    GS_TRY(
        gs_publish_resolve(&current, gs_path_format("%s/%.*s", folder, (int)file->size, file->text).text, NULL, error));
    gs_status status = current ? gs_file_exists(&exists, current, error) : GS_OK;
    free(current);
    *is_missing = !exists;
    return status;
}
