/* The mappings of a sync's streams. */
#include "gluestick/mapping.h"

#include "arrow/stream.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "commands/export.h"
#include "text/json/write.h"

/* All that mapping one stream holds. Zeroed is safe to free. */
typedef struct mapper {
    char *text;
    gs_strings table_names;
    gs_lookup_table *tables;
    size_t table_count;
    struct ArrowArrayStream *table_rows;
} mapper;

static gs_status open_mapper(mapper *m, const gs_json *mapping, gs_error *error)
{
    gs_buffer text = {0};
    if (!gs_json_write(&text, mapping)) {
        gs_buffer_free(&text);
        return gs_fail(error, GS_ERROR_ARGUMENT, "it holds an infinity");
    }
    GS_TRY(gs_buffer_take_string(&m->text, &text, error));
    return gs_mapping_tables(&m->table_names, m->text, error);
}

static void free_mapper(mapper *m)
{
    for (size_t i = 0; m->table_rows && i < m->table_names.count; i++)
        gs_stream_release(&m->table_rows[i]);
    free(m->table_rows);
    free(m->tables);
    gs_strings_free(&m->table_names);
    free(m->text);
}

/* A missing stream gets only a warning, since one without new records has no file. */
static bool is_present(const gs_sync_run *run, const char *stream, const char *consequence)
{
    gs_error absence;
    if (gs_reader_require(run->reader, stream, &absence) == GS_OK)
        return true;
    gs_host_warn(run->options->host, "%s: %s", consequence, absence.message);
    return false;
}

static gs_status check_mapping(const gs_sync_run *run, const gs_json *name, gs_error *error)
{
    mapper m = {0};
    gs_status status = open_mapper(&m, name + 1, error);
    free_mapper(&m);
    GS_TRY(gs_error_locate(error, status, "the mapping of %s", GS_QUOTE(gs_json_text(name))));

    char *stream;
    GS_TRY(gs_text_copy(&stream, gs_json_text(name), error));
    is_present(run, stream, "a mapping is not used");
    free(stream);
    return GS_OK;
}

gs_status gs_sync_read_mappings(gs_sync_run *run, gs_error *error)
{
    if (!run->options->mappings)
        return GS_OK;
    GS_TRY(gs_document_parse(&run->mappings, gs_text_of(run->options->mappings), "the mappings", error));
    const gs_json *root = run->mappings.root;
    bool are_objects = root->kind == GS_JSON_OBJECT;
    GS_JSON_EACH_MEMBER (name, root)
        are_objects &= name[1].kind == GS_JSON_OBJECT;
    if (!are_objects)
        return gs_fail(error, GS_ERROR_ARGUMENT,
                       "the mappings must have the form {\"stream\": {\"target field\": \"source field\"}}");
    GS_JSON_EACH_MEMBER (name, root)
        GS_TRY(check_mapping(run, name, error));
    return GS_OK;
}

const gs_json *gs_sync_mapping(const gs_sync_run *run, const char *stream)
{
    GS_JSON_EACH_MEMBER (name, run->mappings.root)
        if (gs_path_compare_names(gs_json_text(name), gs_text_of(stream)) == 0)
            return name + 1;
    return NULL;
}

static gs_status read_tables(mapper *m, const gs_sync_run *run, gs_error *error)
{
    gs_read_options reading = {.catalog_types = true,
                               .parse_nested = !run->options->nested_as_text,
                               .exact_numbers = true,
                               .date_order = run->options->date_order,
                               .on_bad_cell = run->options->on_bad_cell,
                               .encoding = run->options->encoding};
    GS_TRY(gs_allocate(m->tables, m->table_names.count, error));
    GS_TRY(gs_allocate(m->table_rows, m->table_names.count, error));
    for (size_t i = 0; i < m->table_names.count; i++) {
        const char *name = m->table_names.items[i];
        if (!is_present(run, name, "fields that pick from a missing stream are left out"))
            continue;
        GS_TRY(gs_read(&m->table_rows[i], run->reader, name, &reading, error));
        m->tables[m->table_count++] = (gs_lookup_table){name, &m->table_rows[i]};
    }
    return GS_OK;
}

/* The field that is a plain copy of the column, or NULL. */
static const gs_json *find_copy(const gs_json *mapping, const char *column)
{
    GS_JSON_EACH_MEMBER (field, mapping)
        if (gs_json_is_string(field + 1, column))
            return field;
    return NULL;
}

static gs_status rename_keys(gs_strings *keys, const gs_json *mapping, gs_error *error)
{
    gs_strings renamed = {0};
    gs_status status = GS_OK;
    for (size_t i = 0; i < keys->count && status == GS_OK; i++) {
        const gs_json *field = find_copy(mapping, keys->items[i]);
        if (field)
            status = gs_strings_add(&renamed, gs_json_text(field), error);
    }
    /* Some of the keys alone would make distinct rows look like one. */
    if (renamed.count < keys->count)
        gs_strings_free(&renamed);
    gs_strings_free(keys);
    *keys = renamed;
    return status;
}

gs_status gs_sync_map(struct ArrowArrayStream *rows, gs_strings *keys, const gs_sync_run *run, const char *stream,
                      gs_error *error)
{
    const gs_json *mapping = gs_sync_mapping(run, stream);
    mapper m = {0};
    struct ArrowArrayStream mapped = {0};
    gs_status status = rename_keys(keys, mapping, error);
    if (status == GS_OK)
        status = open_mapper(&m, mapping, error);
    if (status == GS_OK)
        status = read_tables(&m, run, error);
    if (status == GS_OK) {
        gs_map_options options = {.host = run->options->host, .tables = m.tables, .table_count = m.table_count};
        status = gs_map_rows(&mapped, rows, m.text, &options, error);
    }
    gs_stream_release(rows);
    free_mapper(&m);
    if (status == GS_OK)
        *rows = mapped;
    return status;
}
