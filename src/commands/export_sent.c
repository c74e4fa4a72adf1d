/* The end of an export: passing the tap's STATE on, and marking what was sent so that the next load retires it. */
#include <unistd.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/utf8.h"
#include "commands/export.h"
#include "publish/publish.h"
#include "singer/load/ledger_writer.h"
#include "text/json/write.h"
#include "write/formats.h"

static bool has(const gs_names *names, const gs_json *name)
{
    return gs_json_is(name, GS_JSON_STRING) && gs_names_find(names, gs_json_text(name)) != GS_NO_INDEX;
}

/* The name of a stream that has loaded rows which no export has sent, this one included, or NULL. */
static const char *find_unsent(const gs_sync_run *run)
{
    const gs_reader *reader = run->reader;
    for (size_t i = 0; i < reader->streams.count; i++) {
        for (size_t k = 0; k < reader->files[i].count; k++) {
            const gs_json *entry = gs_ledger_find_loaded(&reader->ledger, reader->files[i].items[k]);
            if (entry && !gs_json_get(entry, "sent") && !has(&run->taken_ids, gs_json_get(entry, "id")))
                return reader->streams.items[i];
        }
    }
    return NULL;
}

static gs_status append_line(const gs_sync_run *run, const gs_buffer *line, gs_error *error)
{
    GS_TRY(gs_buffer_check(line, error));
    gs_append append;
    gs_status status = gs_append_open(&append, run->first_file, gs_buffer_text(line), run->options->host, error);
    if (status == GS_OK)
        status = gs_append_write(&append, gs_buffer_text(line), error);
    if (status == GS_OK)
        status = gs_append_commit(&append, error);
    gs_append_close(&append);
    return status;
}

gs_status gs_sync_send_state(gs_sync_run *run, gs_error *error)
{
    const char *unsent = find_unsent(run);
    if (unsent && run->is_singer && run->state.root)
        gs_host_warn(run->options->host, "the tap's STATE is held back until the stream %s is exported too",
                     GS_QUOTE_STRING(unsent));
    if (unsent || !run->is_singer) {
        gs_document_free(&run->state);
        run->state = (gs_document){0};
    }
    if (!run->state.root)
        return GS_OK;
    GS_JSON_EACH_ITEM (entry, run->reader->ledger.entries)
        if (gs_json_get(entry, "state") && gs_json_is(gs_json_get(entry, "id"), GS_JSON_STRING))
            GS_TRY(gs_names_add(NULL, &run->taken_ids, gs_json_text(gs_json_get(entry, "id")), error));
    gs_buffer line = {0};
    gs_status status =
        gs_write_state_message(&line, run->state.root)
            ? append_line(run, &line, error)
            : gs_fail(error, GS_ERROR_DATA, "%s/state.json holds an infinity", gs_reader_root(run->reader));
    gs_buffer_free(&line);
    return status;
}

/* `now` is the ledger as it is by now: a load may have come since the run began. */
static gs_status rewrite_ledger(gs_ledger_writer *writer, const gs_ledger *now, const gs_sync_run *run, gs_error *error)
{
    const char *folder = run->reader->input;
    GS_JSON_EACH_ITEM (entry, now->entries) {
        bool is_missing;
        GS_TRY(gs_ledger_lacks_file(&is_missing, entry, folder, error));
        if (!is_missing && (gs_json_get(entry, "id") || !has(&run->taken_files, gs_json_get(entry, "file"))))
            gs_ledger_copy_entry(writer, now, entry, has(&run->taken_ids, gs_json_get(entry, "id")));
    }
    for (size_t i = 0; i < run->taken_files.count; i++) {
        gs_text file = run->taken_files.items[i];
        if (gs_ledger_find_loaded(now, file.data) || gs_utf8_valid_size(file) < file.size)
            continue;
        gs_ledger_open_entry(writer);
        gs_json_write_key(&writer->entries, GS_TEXT("file"));
        gs_json_write_string(&writer->entries, file);
        gs_buffer_printf(&writer->entries, ",\"mark\":\"%s\",\"sent\":true}", run->file_marks.items[i]);
    }
    return gs_ledger_publish(writer, folder, error);
}

/* No load can retire anything from a folder that is read-only. */
gs_status gs_sync_mark_sent(const gs_sync_run *run, gs_error *error)
{
    const gs_reader *reader = run->reader;
    if (run->taken_ids.count + run->taken_files.count == 0 || access(reader->input, W_OK) != 0 ||
        access(reader->root, W_OK) != 0)
        return GS_OK;
    gs_lock turn;
    GS_TRY(gs_publish_lock(&turn, gs_path_format("%s/catalog.json", reader->root).text, run->options->host, error));
    gs_ledger now = {0};
    gs_ledger_writer writer = {0};
    gs_status status = gs_ledger_read(&now, reader->input, run->options->host, error);
    if (status == GS_OK)
        status = rewrite_ledger(&writer, &now, run, error);
    gs_ledger_writer_free(&writer);
    gs_ledger_free(&now);
    gs_lock_release(&turn);
    return status;
}
