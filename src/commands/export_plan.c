/* What a job folder has to send: which streams, and each one's files and messages in the order that they came. */
#include <unistd.h>

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "catalog/catalog.h"
#include "commands/export.h"
#include "publish/publish.h"
#include "singer/load/ledger_writer.h"
#include "text/number/number.h"

/* state.json outlasts a sync without a STATE, which must then get none. */
static gs_status read_state(gs_sync_run *run, gs_error *error)
{
    const gs_ledger *ledger = &run->reader->ledger;
    bool has_state = false;
    GS_JSON_EACH_ITEM (entry, ledger->entries) {
        run->has_tap |= gs_json_get(entry, "id") != NULL;
        has_state |= gs_json_get(entry, "state") != NULL;
    }
    if (run->has_tap && !has_state)
        return GS_OK;
    char *current;
    GS_TRY(gs_publish_resolve(&current, gs_path_format("%s/state.json", run->reader->root).text, run->options->host,
                              error));
    /* A shell leaves an empty file where a target printed no state. */
    gs_status status =
        current && !gs_path_is_empty_file(current) ? gs_document_read(&run->state, current, error) : GS_OK;
    free(current);
    run->has_tap |= run->state.root != NULL;
    return status;
}

/* The turn ends before the job begins, so that a load need not wait for a slow target. */
gs_status gs_sync_open_folder(gs_sync_run *run, gs_error *error)
{
    const gs_sync_export_options *options = run->options;
    const char *root = *gs_root(options->root) ? gs_root(options->root) : ".";
    gs_lock turn = {0};
    if (access(root, W_OK) == 0)
        GS_TRY(gs_publish_lock(&turn, gs_path_format("%s/catalog.json", root).text, options->host, error));
    gs_status status = gs_sync_open(&run->reader, options->root, options->host, error);
    if (status == GS_OK)
        status = read_state(run, error);
    gs_lock_release(&turn);
    return status;
}

static const gs_json *name_in(const gs_json *entry)
{
    const gs_json *name = gs_json_get(entry, "stream");
    return gs_json_is(name, GS_JSON_STRING) ? name : NULL;
}

static bool is_entry_of(const gs_json *entry, gs_text stream)
{
    return name_in(entry) && gs_path_compare_names(gs_json_text(name_in(entry)), stream) == 0;
}

/* A file's name has "_" where its stream's has "/", and the target must get the tap's. A stream is exported once. */
static gs_status add_stream(gs_names *streams, const gs_catalog *catalog, gs_text name, gs_error *error)
{
    const gs_json *entry = gs_catalog_entry(catalog, name);
    return gs_names_add(NULL, streams, is_entry_of(entry, name) ? gs_json_text(name_in(entry)) : name, error);
}

static gs_status add_named_streams(gs_names *streams, const gs_sync_run *run, const gs_catalog *catalog,
                                   gs_error *error)
{
    for (size_t i = 0; i < run->options->stream_count; i++) {
        const char *name = run->options->streams[i];
        if (!gs_catalog_entry(catalog, gs_text_of(name)))
            GS_TRY(gs_reader_require(run->reader, name, error));
        GS_TRY(add_stream(streams, catalog, gs_text_of(name), error));
    }
    return GS_OK;
}

/* A tap need not mention a stream that has no news. */
static gs_status add_stored_streams(gs_names *streams, const gs_sync_run *run, const gs_catalog *catalog,
                                    gs_error *error)
{
    gs_strings files = {0};
    gs_status status = gs_path_list(&files, run->snapshots, error);
    gs_strings_sort(&files);
    for (size_t i = 0; status == GS_OK && i < files.count; i++) {
        const char *file = files.items[i], *suffix = strstr(file, ".snapshot.");
        if (suffix && gs_catalog_entry(catalog, gs_text_between(file, suffix)))
            status = add_stream(streams, catalog, gs_text_between(file, suffix), error);
    }
    gs_strings_free(&files);
    return status;
}

/* In the tap's order, which may have parents before their children. */
static gs_status add_all_streams(gs_names *streams, const gs_sync_run *run, const gs_catalog *catalog, gs_error *error)
{
    GS_JSON_EACH_ITEM (entry, run->reader->ledger.entries) {
        bool is_missing;
        GS_TRY(gs_ledger_lacks_file(&is_missing, entry, run->reader->input, error));
        if (name_in(entry) && !is_missing)
            GS_TRY(add_stream(streams, catalog, gs_json_text(name_in(entry)), error));
    }
    for (size_t i = 0; i < run->reader->streams.count; i++)
        GS_TRY(add_stream(streams, catalog, gs_text_of(run->reader->streams.items[i]), error));
    return run->options->snapshot ? add_stored_streams(streams, run, catalog, error) : GS_OK;
}

static gs_status fill_report(gs_sync_report *report, const gs_names *streams, const gs_reader *reader, gs_error *error)
{
    GS_TRY(gs_allocate(report->streams, streams->count, error));
    for (size_t i = 0; i < streams->count; i++) {
        gs_sync_tally *tally = &report->streams[report->stream_count++];
        GS_TRY(gs_text_copy(&tally->stream, streams->items[i], error));
        if (gs_reader_files(reader, tally->stream))
            GS_TRY(gs_reader_size(&tally->byte_count, reader, tally->stream, error));
        report->byte_count += tally->byte_count;
    }
    return GS_OK;
}

gs_status gs_sync_choose_streams(gs_sync_report *report, const gs_sync_run *run, gs_error *error)
{
    gs_catalog *catalog;
    GS_TRY(gs_catalog_open(&catalog, run->reader->root, error));
    gs_names streams = {0};
    gs_status status =
        (run->options->stream_count ? add_named_streams : add_all_streams)(&streams, run, catalog, error);
    gs_catalog_close(catalog);
    if (status == GS_OK)
        status = fill_report(report, &streams, run->reader, error);
    gs_names_free(&streams);
    return status;
}

typedef struct planner {
    gs_sync_stream *stream;
    const gs_ledger *ledger;
    const char *const *next, *const *end; /* The stream's files that are in no section yet. */
} planner;

/* Those that come before the next one of a load. */
static gs_status add_other_files(planner *p, gs_error *error)
{
    gs_sync_run *run = p->stream->run;
    gs_section section = {.paths = p->next, .row_count = INT64_MAX, .starts_files = true};
    for (; p->next < p->end && !gs_ledger_find_loaded(p->ledger, *p->next); p->next++, section.path_count++) {
        if (p->stream->is_picked)
            continue;
        GS_TRY(gs_names_add(NULL, &run->taken_files, gs_text_of(gs_path_name(*p->next)), error));
        if (run->file_marks.count < run->taken_files.count)
            GS_TRY(gs_strings_add(&run->file_marks, gs_text_of(gs_file_mark_of(*p->next).text), error));
    }
    if (section.path_count > 0)
        gs_buffer_append(&p->stream->sections, &section, sizeof section);
    return GS_OK;
}

static bool is_same_version(const gs_json *a, const gs_json *b)
{
    return gs_json_is(a, GS_JSON_INTEGER) && gs_json_is(b, GS_JSON_INTEGER)
               ? gs_text_equal(gs_json_text(a), gs_json_text(b))
               : a == b;
}

/* Loads that have piled up go out as one, where nothing but their rows differs. */
static void join_last_two(gs_sync_stream *stream)
{
    size_t count = gs_section_count(stream);
    if (count < 2)
        return;
    gs_section *first = gs_section_at(stream, count - 2), *second = first + 1;
    if (first->is_loaded && first->starts_files && first->row_count == INT64_MAX && !first->activated &&
        second->starts_files && first->schema_message == second->schema_message &&
        is_same_version(first->version, second->version) && is_same_version(first->owner, second->owner)) {
        first->path_count++;
        first->activated = second->activated;
        stream->activated_after -= second->activated != NULL;
        stream->sections.size -= sizeof *second;
    }
}

static gs_status add_load(planner *p, const gs_json *entry, gs_error *error)
{
    gs_sync_stream *stream = p->stream;
    const gs_json *sections = gs_json_get(entry, "sections"), *id = gs_json_get(entry, "id");
    /* Records without a version belong to the one that their sync activates, else to the active one. */
    const gs_json *owner = stream->activated;
    GS_JSON_EACH_ITEM (item, sections)
        owner = gs_json_get(item, "activate") ? gs_json_get(item, "activate") : owner;

    size_t last_with_rows = GS_NO_INDEX;
    GS_JSON_EACH_ITEM (item, sections) {
        const gs_json *rows = gs_json_get(item, "rows");
        gs_section section = {
            .is_loaded = true,
            .schema_message = gs_ledger_shared(p->ledger, item, "schema"),
            .version = gs_json_get(item, "version"),
            .activated = gs_json_get(item, "activate"),
        };
        section.owner = section.version ? section.version : owner;
        if (gs_json_is(rows, GS_JSON_INTEGER) && gs_json_get(entry, "file"))
            gs_int64_parse(&section.row_count, gs_json_text(rows));
        if (section.row_count > 0) {
            section.paths = p->next;
            section.path_count = 1;
            section.starts_files = last_with_rows == GS_NO_INDEX;
            last_with_rows = gs_section_count(stream);
        }
        if (section.activated) {
            stream->activated = section.activated;
            stream->activated_after = gs_section_count(stream);
            stream->has_new_version |= !gs_json_get(item, "again");
        }
        gs_buffer_append(&stream->sections, &section, sizeof section);
        GS_TRY(gs_buffer_check(&stream->sections, error));
    }
    if (last_with_rows != GS_NO_INDEX) /* Someone may have edited the file. */
        gs_section_at(stream, last_with_rows)->row_count = INT64_MAX;
    if (gs_json_is(sections, GS_JSON_ARRAY) && sections->size == 1)
        join_last_two(stream);
    p->next += gs_json_get(entry, "file") != NULL;
    return gs_json_is(id, GS_JSON_STRING) && !stream->is_picked
               ? gs_names_add(NULL, &stream->run->taken_ids, gs_json_text(id), error)
               : GS_OK;
}

/* The catalog would not do, as it keeps the fields that the tap has stopped sending. A target erases those. */
static void recall_schema(gs_section *section, const gs_ledger *ledger, const char *stream)
{
    if (section->schema_message || section->path_count > 0)
        return;
    GS_JSON_EACH_ITEM (entry, ledger->entries)
        if (gs_json_is_string(gs_json_get(entry, "last_of"), stream))
            section->schema_message = gs_ledger_shared(ledger, entry, "schema");
}

gs_status gs_sync_plan_stream(gs_strings *keys, gs_sync_stream *stream, gs_error *error)
{
    const gs_reader *reader = stream->run->reader;
    const gs_strings *files = gs_reader_files(reader, stream->tally->stream);
    planner p = {.stream = stream, .ledger = &reader->ledger};
    if (files) {
        p.next = (const char *const *)files->items;
        p.end = p.next + files->count;
    }
    GS_TRY(add_other_files(&p, error));
    GS_JSON_EACH_ITEM (entry, p.ledger->entries) {
        /* A load whose file was removed is left out whole: its ACTIVATE_VERSION alone would empty the target's table.
         */
        const gs_json *file = gs_json_get(entry, "file");
        if (is_entry_of(entry, gs_text_of(stream->tally->stream)) &&
            (!file || (p.next < p.end && gs_json_is_string(file, gs_path_name(*p.next))))) {
            GS_TRY(add_load(&p, entry, error));
            GS_TRY(add_other_files(&p, error));
        }
    }
    if (p.next < p.end)
        return gs_fail(error, GS_ERROR_DATA, "%s is not where %s/" GS_LEDGER_NAME " has it", *p.next, reader->input);
    if (gs_section_count(stream) == 0)
        gs_buffer_append_zeros(&stream->sections, sizeof(gs_section));
    GS_TRY(gs_buffer_check(&stream->sections, error));
    gs_section *last = gs_section_at(stream, gs_section_count(stream) - 1);
    recall_schema(last, p.ledger, stream->tally->stream);
    gs_outgoing described = {0};
    gs_status status = gs_section_describe(&described, stream, last, error);
    *keys = described.keys;
    free(described.schema);
    return status;
}

void gs_sync_stream_free(gs_sync_stream *stream)
{
    gs_input_close(&stream->files);
    gs_buffer_free(&stream->sections);
    gs_stream_steps_free(&stream->steps);
}
