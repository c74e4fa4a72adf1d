/* Publishing the files of a load together, and retiring those that it outdates. */
#include <stdio.h>
#include <time.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "publish/publish.h"
#include "read/reader.h"
#include "singer/load/load.h"

#define STAMP_SIZE (sizeof "YYYYMMDDTHHMMSS" - 1)

typedef struct publishing {
    gs_load *load;
    gs_reader *folder; /* As it was before. */
    gs_ledger_writer ledger;
    gs_unique_name id;
    char stamp[STAMP_SIZE + 1];
} publishing;

bool gs_load_retires(const gs_load *load, const gs_reader *folder, const char *path)
{
    return load->reader.options.replace || gs_ledger_has_sent(&folder->ledger, path);
}

static gs_status retire_files(publishing *p, gs_error *error)
{
    for (size_t i = 0; i < p->folder->streams.count; i++) {
        const gs_strings *files = &p->folder->files[i];
        for (size_t k = 0; k < files->count; k++)
            if (gs_load_retires(p->load, p->folder, files->items[k]))
                GS_TRY(gs_publish_remove(gs_path_format("%s/%s", p->load->folder, gs_path_name(files->items[k])).text,
                                         error));
    }
    return GS_OK;
}

/* Whether this load takes the place of an entry. Those without rows would otherwise pile up in a folder that only
 * scripts read. */
static bool is_superseded(const gs_load *load, const gs_json *entry)
{
    const gs_json *last_of = gs_json_get(entry, "last_of");
    if (gs_json_is(last_of, GS_JSON_STRING)) {
        size_t index = gs_names_find(&load->reader.names, gs_json_text(last_of));
        return index != GS_NO_INDEX && gs_load_stream(load, index)->names.count > 0;
    }
    if (load->reader.options.replace)
        return true;
    const gs_json *name = gs_json_get(entry, "stream"), *sections = gs_json_get(entry, "sections");
    if (!gs_json_is(name, GS_JSON_STRING))
        return gs_json_get(entry, "state") && load->state.size > 0;
    size_t index = gs_names_find(&load->reader.names, gs_json_text(name));
    if (index == GS_NO_INDEX || gs_json_get(entry, "file"))
        return false;
    const gs_loaded_stream *stream = gs_load_stream(load, index);
    bool is_new = !gs_text_equal(gs_buffer_text(&stream->activated), gs_buffer_text(&stream->active_before));
    GS_JSON_EACH_ITEM (section, sections)
        if (gs_json_get(section, "activate") && !(stream->activated.size && (is_new || gs_json_get(section, "again"))))
            return false;
    return true;
}

/* An export would send the rows of both streams under each name. */
static gs_status refuse_namesake(const gs_load *load, gs_text name, gs_error *error)
{
    const gs_names *names = &load->reader.names;
    for (size_t i = 0; i < names->count; i++)
        if (gs_path_compare_names(names->items[i], name) == 0 && !gs_text_equal(names->items[i], name))
            return gs_fail(error, GS_ERROR_DATA,
                           "%s: the stream %s would share its files with another, %s, as \"/\" becomes \"_\"",
                           load->reader.lines.name, GS_QUOTE(names->items[i]), GS_QUOTE(name));
    return GS_OK;
}

static gs_status keep_unsent_entries(publishing *p, gs_error *error)
{
    const gs_ledger *old = &p->folder->ledger;
    GS_JSON_EACH_ITEM (entry, old->entries) {
        bool is_missing;
        GS_TRY(gs_ledger_lacks_file(&is_missing, entry, p->load->folder, error));
        if (is_missing || gs_json_get(entry, "sent") || is_superseded(p->load, entry))
            continue;
        const gs_json *name = gs_json_get(entry, "stream");
        if (gs_json_is(name, GS_JSON_STRING))
            GS_TRY(refuse_namesake(p->load, gs_json_text(name), error));
        gs_ledger_copy_entry(&p->ledger, old, entry, false);
    }
    return GS_OK;
}

/* The file must sort after the stream's others, also within one second and after the clock was set back. */
static gs_status name_file(publishing *p, gs_loaded_stream *stream, gs_error *error)
{
    const char *path = stream->spool.path, *extension = strrchr(path, '.'), *stamp = p->stamp;
    const gs_strings *earlier = gs_reader_files(p->folder, stream->stream.tally.name);
    size_t name_size = strlen(stream->stream.tally.name);
    unsigned long part = 0;
    for (size_t i = 0; earlier && i < earlier->count; i++) {
        const char *own = gs_path_name(earlier->items[i]) + name_size;
        int end = 0;
        sscanf(own, "-%*8[0-9]T%*6[0-9]%n", &end);
        int order = end == STAMP_SIZE + 1 ? strncmp(own + 1, stamp, STAMP_SIZE) : -1;
        unsigned long next = 1 + (own[end] == '-' ? strtoul(own + end + 1, NULL, 10) : 0);
        if (order > 0 || (order == 0 && next > part)) {
            stamp = own + 1;
            part = next;
        }
    }
    /* With no digits of precision, the part 0 prints as nothing. */
    return gs_string_printf(&stream->stream.tally.path, error, "%.*s-%.*s%s%.0lu%s", (int)(extension - path), path,
                            (int)STAMP_SIZE, stamp, part ? "-" : "", part, extension);
}

static void open_entry(publishing *p, size_t number)
{
    gs_ledger_open_entry(&p->ledger);
    gs_buffer_printf(&p->ledger.entries, "\"id\":\"%s-%zu\"", p->id.text, number);
}

static gs_status publish_stream(publishing *p, size_t index, gs_error *error)
{
    gs_loaded_stream *stream = gs_load_stream(p->load, index);
    if (strchr(stream->stream.tally.name, '/'))
        GS_TRY(refuse_namesake(p->load, gs_text_of(stream->stream.tally.name), error));
    if (stream->spool.path) {
        GS_TRY(name_file(p, stream, error));
        GS_TRY(gs_draft_publish(&stream->spool.draft, stream->stream.tally.path, error));
    }
    open_entry(p, index);
    GS_TRY(gs_load_write_entry(&p->ledger, p->load, stream, error));
    gs_buffer_append_char(&p->ledger.entries, '}');
    return gs_load_write_last_schema(&p->ledger, p->load, stream, error);
}

static gs_status publish_catalog(gs_load *load, const char *path, gs_error *error)
{
    char *current;
    gs_document old = {0};
    GS_TRY(gs_publish_resolve(&current, path, load->reader.options.host, error));
    load->scratch.size = 0;
    gs_status status = current ? gs_document_read(&old, current, error) : GS_OK;
    if (status == GS_OK)
        status = gs_error_locate(error, gs_load_write_catalog(&load->scratch, load, old.root, error), "%s", path);
    gs_document_free(&old);
    free(current);
    GS_TRY(status);
    return gs_publish_text(path, gs_buffer_text(&load->scratch), error);
}

static gs_status publish_files(publishing *p, const char *catalog, gs_error *error)
{
    gs_load *load = p->load;
    size_t stream_count = load->reader.names.count;
    strftime(p->stamp, sizeof p->stamp, "%Y%m%dT%H%M%S", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    gs_host quiet = load->reader.options.host ? *load->reader.options.host : (gs_host){0};
    quiet.warn = NULL; /* The folder has been listed once already. */
    GS_TRY(gs_reader_open(&p->folder, NULL, load->root, &quiet, error));
    GS_TRY(keep_unsent_entries(p, error));
    GS_TRY(retire_files(p, error));
    for (size_t i = 0; i < stream_count; i++)
        GS_TRY(publish_stream(p, i, error));
    if (stream_count > 0)
        GS_TRY(publish_catalog(load, catalog, error));
    if (load->state.size > 0) {
        open_entry(p, stream_count);
        gs_buffer_append_text(&p->ledger.entries, GS_TEXT(",\"state\":true}"));
        GS_TRY(gs_publish_text(gs_path_format("%s/state.json", load->root).text, gs_buffer_text(&load->state), error));
    }
    GS_TRY(gs_ledger_publish(&p->ledger, load->folder, error));
    return gs_host_check(load->reader.options.host, error);
}

/* Loads of one folder take turns for this part alone, so a slow tap keeps no other waiting. */
static gs_status publish_in_turn(gs_singer_report *report, gs_load *load, gs_error *error)
{
    gs_short_path catalog = gs_path_format("%s/catalog.json", load->root);
    gs_lock turn;
    GS_TRY(gs_publish_lock(&turn, catalog.text, load->reader.options.host, error));
    publishing p = {.load = load, .id = gs_unique_name_new()};
    gs_status status = publish_files(&p, catalog.text, error);
    gs_ledger_writer_free(&p.ledger);
    gs_reader_free(p.folder);
    gs_lock_release(&turn);
    GS_TRY(status);
    return gs_singer_reader_report(report, &load->reader, error);
}

gs_status gs_load_publish(gs_singer_report *report, gs_load *load, gs_error *error)
{
    gs_singer_report made = {0};
    gs_job *job;
    GS_TRY(gs_job_begin_files(&job, error));
    gs_status status = gs_job_end(job, publish_in_turn(&made, load, error), load->reader.options.host, error);
    if (status == GS_OK)
        *report = made;
    else
        gs_singer_report_free(&made);
    return status;
}
