/* Deleting stored rows as a target would. Each row of a snapshot keeps the version that it came with, and
 * ACTIVATE_VERSION ends the rows of all others. */
#include <inttypes.h>
#include <time.h>

#include "arrow/cell_format.h"
#include "base/host.h"
#include "base/memory.h"
#include "commands/export.h"
#include "commands/select.h"
#include "singer/map/table.h"
#include "state/walk.h"
#include "text/datetime/datetime.h"

gs_snapshot_options gs_sync_snapshot_options(const gs_sync_run *run, const gs_strings *keys)
{
    /* This dialect keeps nested cells as JSON. As structs, each would gain the others' fields. */
    return (gs_snapshot_options){.host = run->options->host,
                                 .dialect = GS_DIALECT_PANDAS,
                                 .keys = (const char *const *)keys->items,
                                 .key_count = keys->count};
}

static gs_text text_of(const gs_json *version)
{
    return gs_json_is(version, GS_JSON_INTEGER) ? gs_json_text(version) : GS_TEXT("");
}

gs_status gs_sync_store(const gs_sync_stream *stream, const char *name, struct ArrowArrayStream *rows,
                        const gs_strings *keys, const gs_section *section, gs_error *error)
{
    if (section->owner) {
        char *version;
        GS_TRY(gs_text_copy(&version, text_of(section->owner), error));
        gs_status status = gs_rows_set_constants(rows, &(gs_pair){GS_VERSION_COLUMN, version}, 1, error);
        free(version);
        GS_TRY(status);
    }
    gs_snapshot_options options = gs_sync_snapshot_options(stream->run, keys);
    return gs_snapshot_merge(NULL, stream->run->snapshots, name, rows, &options, error);
}

gs_status gs_sync_merge(gs_sync_stream *stream, const gs_strings *keys, gs_error *error)
{
    const char *name = stream->tally->stream;
    if (gs_names_find(&stream->run->merged, gs_text_of(name)) != GS_NO_INDEX)
        return GS_OK;
    gs_status status = gs_names_add(NULL, &stream->run->merged, gs_text_of(name), error);
    for (size_t i = 0; status == GS_OK && i < gs_section_count(stream); i++) {
        const gs_section *section = gs_section_at(stream, i);
        gs_outgoing out = {0};
        if (section->path_count > 0 && (status = gs_section_read(&out, NULL, stream, section, error)) == GS_OK)
            status = gs_sync_store(stream, name, &out.rows, out.keys.count ? &out.keys : keys, section, error);
        gs_outgoing_free(&out);
    }
    gs_input_close(&stream->files);
    return status;
}

/* Zeroed but for the first two. */
typedef struct pruner {
    const gs_sync_stream *stream;
    const gs_strings *keys;
    gs_table stored, remaining;
    gs_names versions; /* Those that last. The empty text stands for none. */
    gs_buffer text;
    uint8_t *is_current, *remains, *has_vanished;
    int64_t removed_count;
} pruner;

static gs_status list_lasting_versions(pruner *p, gs_error *error)
{
    const gs_sync_stream *stream = p->stream;
    GS_TRY(gs_names_add(NULL, &p->versions, text_of(stream->activated), error));
    for (size_t i = stream->activated_after + 1; i < gs_section_count(stream); i++)
        if (gs_section_at(stream, i)->owner)
            GS_TRY(gs_names_add(NULL, &p->versions, text_of(gs_section_at(stream, i)->owner), error));
    /* Incremental taps activate one version in every sync. Rows that were stored without any are then of that one. */
    return stream->has_new_version ? GS_OK : gs_names_add(NULL, &p->versions, GS_TEXT(""), error);
}

/* Empty for a null, and for a column that the table lacks. */
static gs_status read_text(gs_buffer *text, gs_cell row, size_t column, gs_error *error)
{
    text->size = 0;
    if (column != SIZE_MAX && !gs_cell_is_missing(gs_cell_field(row, column)))
        GS_TRY(gs_cell_write_text(text, gs_cell_field(row, column), error));
    return gs_buffer_check(text, error);
}

static bool has_key(gs_cell row, const gs_strings *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        size_t column = gs_type_find(row.type, keys->items[i]);
        if (column == SIZE_MAX || gs_cell_is_missing(gs_cell_field(row, column)))
            return false;
    }
    return true;
}

static gs_status judge_rows(pruner *p, gs_error *error)
{
    const gs_type *type = &p->stored.type;
    size_t version = gs_type_find(type, GS_VERSION_COLUMN), deleted = gs_type_find(type, GS_DELETED_COLUMN), at = 0;
    GS_TABLE_EACH_ROW (row, &p->stored) {
        GS_TRY(read_text(&p->text, row, version, error));
        p->is_current[at] =
            !p->stream->activated || gs_names_find(&p->versions, gs_buffer_text(&p->text)) != GS_NO_INDEX;
        p->has_vanished[at] = !p->is_current[at] && has_key(row, p->keys);
        GS_TRY(read_text(&p->text, row, deleted, error));
        p->remains[at] = p->is_current[at] && p->text.size == 0;
        p->removed_count += !p->remains[at++];
    }
    return GS_OK;
}

static gs_status prune(gs_pruned *pruned, pruner *p, const char *name, bool shows_deleted, gs_error *error)
{
    const gs_sync_run *run = p->stream->run;
    const gs_host *host = run->options->host;
    gs_snapshot_options options = gs_sync_snapshot_options(run, p->keys);
    gs_snapshot snapshot;
    GS_TRY(gs_snapshot_read(&snapshot, run->snapshots, name, &options, error));
    gs_status status = snapshot.rows.release ? gs_table_collect(&p->stored, &snapshot.rows, error) : GS_OK;
    gs_snapshot_free(&snapshot);
    if (status != GS_OK || p->stored.type.child_count == 0)
        return status;

    GS_TRY(gs_allocate(p->is_current, 3 * p->stored.row_count, error));
    p->remains = p->is_current + p->stored.row_count;
    p->has_vanished = p->remains + p->stored.row_count;
    GS_TRY(list_lasting_versions(p, error));
    GS_TRY(judge_rows(p, error));
    if (p->removed_count == 0) {
        pruned->kept = p->stored;
        p->stored = (gs_table){0};
        return GS_OK;
    }
    const gs_type *type = &p->stored.type;
    GS_TRY(gs_table_filter(&pruned->vanished, &p->stored, type, p->has_vanished, host, error));
    GS_TRY(gs_table_filter(&pruned->kept, &p->stored, type, shows_deleted ? p->is_current : p->remains, host, error));
    if (shows_deleted)
        GS_TRY(gs_table_filter(&p->remaining, &p->stored, type, p->remains, host, error));
    struct ArrowArrayStream rows;
    GS_TRY(gs_table_stream(&rows, shows_deleted ? &p->remaining : &pruned->kept, error));
    options.overwrite = true;
    p->stream->tally->deleted_count += p->removed_count;
    return gs_snapshot_merge(NULL, run->snapshots, name, &rows, &options, error);
}

gs_status gs_sync_prune(gs_pruned *pruned, const gs_sync_stream *stream, const char *name, const gs_strings *keys,
                        bool shows_deleted, gs_error *error)
{
    pruner p = {.stream = stream, .keys = keys};
    gs_status status = prune(pruned, &p, name, shows_deleted, error);
    gs_table_free(&p.stored);
    gs_table_free(&p.remaining);
    gs_names_free(&p.versions);
    gs_buffer_free(&p.text);
    free(p.is_current);
    return status;
}

void gs_pruned_free(gs_pruned *pruned)
{
    gs_table_free(&pruned->kept);
    gs_table_free(&pruned->vanished);
}

gs_status gs_rows_as_deletions(struct ArrowArrayStream *rows, gs_input *input, const gs_strings *keys, gs_error *error)
{
    static const gs_read_options as_time = {.schema = "{\"properties\":{\"" GS_DELETED_COLUMN
                                                      "\":{\"type\":\"string\",\"format\":\"date-time\"}}}"};
    char now[GS_DATETIME_ROOM];
    *gs_instant_format(now, (gs_instant){time(NULL), 0}) = '\0';
    struct ArrowArrayStream texts;
    GS_TRY(gs_input_open_table(input, rows, error));
    GS_TRY(gs_rows_select_named(&texts, input, keys, error));
    GS_TRY(gs_rows_set_constants(&texts, &(gs_pair){GS_DELETED_COLUMN, now}, 1, error));
    return gs_cast(rows, &texts, NULL, NULL, &as_time, false, error);
}
