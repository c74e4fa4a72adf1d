#include "read/plan.h"

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "catalog/catalog.h"
#include "catalog/document.h"
#include "read/reader.h"

static gs_status add_files(gs_scan *plan, const gs_reader *reader, const char *stream, const gs_read_options *options,
                           gs_error *error)
{
    const gs_strings *own = reader && stream ? gs_reader_files(reader, stream) : NULL;
    if (!options->paths && !own)
        return gs_fail(error, GS_ERROR_NOT_FOUND, "%s has no file of the stream %s", reader ? reader->input : "the job",
                       GS_QUOTE_STRING(stream ? stream : ""));
    const char *const *paths = options->paths ? options->paths : (const char *const *)own->items;
    size_t count = options->paths ? options->path_count : own->count;
    GS_TRY(gs_allocate(plan->parts, count, error));
    for (size_t i = 0; i < count; i++) {
        gs_part *part = &plan->parts[plan->part_count++];
        GS_TRY(gs_string_copy(&part->path, paths[i], error));
        GS_TRY(gs_pin_file(&part->pin, part->path, options->paths ? NULL : reader->base, error));
        /* A stream's file without bytes has no rows, whatever its name. As CSV it reads so. */
        bool is_parquet = (options->paths_are_parquet || gs_path_has_extension(part->path, ".parquet")) &&
                          !(own && part->pin.size == 0);
        part->kind = is_parquet ? GS_PART_PARQUET : GS_PART_CSV;
        part->csv = (gs_csv_file){
            .path = part->path, .pin = &part->pin, .encoding = plan->encoding, .separator = options->separator};
        if (reader)
            GS_TRY(gs_part_find_loaded(part, &reader->ledger, error));
    }
    return GS_OK;
}

static gs_status take_options(gs_scan *plan, const gs_reader *reader, const char *stream,
                              const gs_read_options *options, gs_error *error)
{
    if (options->host || reader)
        plan->host = options->host ? *options->host : reader->host;
    plan->opened = gs_clock_now();
    plan->dialect = options->dialect;
    plan->on_bad_cell = options->on_bad_cell;
    plan->row_limit = options->has_row_limit ? options->row_limit : INT64_MAX;
    plan->is_projected = options->columns != NULL;
    if (plan->row_limit < 0)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the number of rows to read is negative");
    if (options->separator && (options->separator & 0x80 || strchr("\"\r\n", options->separator)))
        return gs_fail(error, GS_ERROR_ARGUMENT, "a separator is one ASCII character, and no quote or line end");
    plan->hides_bad_cells = options->hides_bad_cells;
    plan->date_order = options->date_order;
    GS_TRY(gs_date_order_resolve(&plan->date_order, error));
    GS_TRY(gs_host_threads(&plan->threads, &plan->host, error));
    GS_TRY(gs_string_copy(&plan->stream, stream, error));
    GS_TRY(gs_string_copy(&plan->encoding, options->encoding, error));
    if (options->on_bad_cell != GS_BAD_CELL_NULL || !reader || !stream)
        return GS_OK;
    char *folder;
    GS_TRY(gs_path_join(&folder, reader->root, "etl-rejects", error));
    gs_status status = gs_path_inside(&plan->rejects_path, folder, stream, ".jsonl", error);
    free(folder);
    return status;
}

/* Leaves `schemas` without a catalog if that has no schema for the stream. */
static gs_status find_in_catalog(gs_declarations *schemas, gs_shape *shape, gs_strings *keys, gs_catalog **catalog,
                                 const char *root, const char *stream, gs_error *error)
{
    GS_TRY(gs_catalog_open(catalog, root, error));
    GS_TRY(gs_catalog_shape(shape, *catalog, stream, error));
    schemas->catalog = shape;
    schemas->keys = keys;
    return keys ? gs_catalog_keys(keys, gs_catalog_entry(*catalog, gs_text_of(stream)), error) : GS_OK;
}

static gs_status decide_columns(gs_scan *plan, const gs_reader *reader, const char *stream,
                                const gs_read_options *options, bool infer_text, gs_error *error)
{
    gs_schema given = {0};
    gs_catalog *catalog = NULL;
    gs_shape listed = {0};
    gs_strings keys = {0};
    gs_declarations schemas = {0};
    gs_status status = GS_OK;
    if (options->schema) {
        schemas.given = &given.shape;
        status = gs_schema_parse(&given, gs_text_of(options->schema), "the schema", error);
    }
    if (status == GS_OK && reader && stream) {
        bool is_wanted = options->catalog_types;
        status = find_in_catalog(&schemas, &listed, is_wanted ? NULL : &keys, &catalog, reader->root, stream, error);
        if (status == GS_ERROR_NOT_FOUND && is_wanted && gs_catalog_exists(catalog))
            gs_host_warn(&plan->host, "%s; its types are inferred", error->message);
        /* A read that did not ask for the catalog does not fail for its sake. */
        if (status == GS_ERROR_NOT_FOUND || (!is_wanted && status != GS_ERROR_MEMORY))
            status = GS_OK;
    }
    if (status == GS_OK)
        status = gs_plan_unite_columns(plan, options->catalog_types ? schemas : (gs_declarations){0}, options, error);
    if (status == GS_OK)
        status = gs_allocate(plan->columns, plan->names.count, error);
    for (size_t i = 0; status == GS_OK && i < plan->names.count; i++)
        status = gs_plan_declare_column(plan, i, schemas, options, infer_text, error);

    gs_strings_free(&keys);
    gs_shape_free(&listed);
    gs_catalog_close(catalog);
    gs_schema_free(&given);
    return status;
}

static gs_status open_plan(gs_scan *plan, const gs_reader *reader, const char *stream, const gs_read_options *options,
                           gs_table *table, bool infer_text, gs_error *error)
{
    atomic_init(&plan->references, 1);
    GS_TRY(take_options(plan, reader, stream, options, error));
    if (table) {
        GS_TRY(gs_allocate(plan->parts, 1, error));
        plan->parts[plan->part_count++] = (gs_part){.kind = GS_PART_TABLE, .stored = *table};
        *table = (gs_table){0};
    } else {
        GS_TRY(add_files(plan, reader, stream, options, error));
    }
    return decide_columns(plan, reader, stream, options, infer_text, error);
}

gs_status gs_plan_open(gs_scan **plan, const gs_reader *reader, const char *stream, const gs_read_options *options,
                       gs_table *table, bool infer_text, gs_error *error)
{
    static const gs_read_options defaults;
    gs_status status = gs_allocate(*plan, 1, error);
    if (status == GS_OK)
        status = open_plan(*plan, reader, stream, options ? options : &defaults, table, infer_text, error);
    if (table)
        gs_table_free(table);
    if (status != GS_OK) {
        gs_scan_free(*plan);
        *plan = NULL;
    }
    return status;
}

gs_status gs_plan_view(gs_scan **view, gs_scan *whole, const gs_part *part, gs_error *error)
{
    struct {
        gs_scan plan;
        gs_part part;
    } *made;
    GS_TRY(gs_allocate(made, 1, error));
    /* Not the count of references, which other threads may be changing. */
    size_t shared = offsetof(gs_scan, whole);
    memcpy((char *)&made->plan + shared, (char *)whole + shared, sizeof *whole - shared);
    atomic_init(&made->plan.references, 1);
    atomic_fetch_add(&whole->references, 1);
    made->plan.whole = whole;
    made->plan.parts = &made->part;
    made->plan.part_count = part != NULL;
    if (part)
        made->part = *part;
    *view = &made->plan;
    return GS_OK;
}

void gs_scan_free(gs_scan *scan)
{
    if (!scan || atomic_fetch_sub(&scan->references, 1) > 1)
        return;
    if (scan->whole) {
        gs_scan_free(scan->whole);
        free(scan);
        return;
    }
    for (size_t i = 0; i < scan->part_count; i++) {
        free(scan->parts[i].path);
        gs_pin_free(&scan->parts[i].pin);
        free(scan->parts[i].places);
        gs_names_free(&scan->parts[i].text_columns);
        gs_names_free(&scan->parts[i].json_columns);
        gs_strings_free(&scan->parts[i].csv.names);
        gs_table_free(&scan->parts[i].stored);
    }
    for (size_t i = 0; scan->columns && i < scan->names.count; i++) {
        gs_stats_free(&scan->columns[i].stats);
        gs_buffer_free(&scan->columns[i].schema);
    }
    free(scan->parts);
    free(scan->columns);
    free(scan->stream);
    free(scan->encoding);
    free(scan->rejects_path);
    gs_names_free(&scan->names);
    gs_type_free(&scan->type);
    free(scan);
}
