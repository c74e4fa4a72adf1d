#include "read/plan.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "catalog/catalog.h"
#include "catalog/document.h"
#include "read/reader.h"

/* How the parts hold a column. */
typedef struct storage {
    const gs_type *first; /* The first Arrow type other than null, else that one, else NULL. */
    unsigned kinds;       /* A bit for each gs_kind, but for null. */
    bool is_in_csv;
    bool has_semicolons;
    bool is_uniform;
    bool has_one_zone;
} storage;

#define KIND(kind) (1u << GS_KIND_##kind)
#define NESTED_KINDS (KIND(LIST) | KIND(MAP) | KIND(STRUCT))

static storage find_storage(const gs_scan *plan, size_t column)
{
    storage found = {.is_uniform = true, .has_one_zone = true};
    for (const gs_part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
        size_t place = gs_part_place(part, column);
        if (place == GS_NO_INDEX)
            continue;
        if (part->kind == GS_PART_CSV) {
            found.is_in_csv = true;
            found.has_semicolons |= part->csv.separator == ';';
            continue;
        }
        const gs_type *type = &part->stored.type.children[place];
        if (found.kinds == 0)
            found.first = type;
        if (type->kind == GS_KIND_NULL)
            continue;
        found.kinds |= 1u << gs_type_values(type)->kind;
        found.is_uniform &= gs_type_equal(type, found.first);
        found.has_one_zone &= strcmp(type->zone ? type->zone : "", found.first->zone ? found.first->zone : "") == 0;
    }
    return found;
}

static gs_target declared_target(const gs_shape *shape, bool parse_nested)
{
    unsigned kinds = gs_shape_is_open(shape) ? 0 : shape->kinds & ~GS_HAS(GS_JSON_NULL);
    if (shape && shape->format == GS_FORMAT_DATE_TIME && !(kinds & ~GS_HAS(GS_JSON_STRING)))
        return GS_AS_DATETIME;
    if (kinds == 0 || shape->format == GS_FORMAT_DECIMAL)
        return GS_AS_TEXT;
    if (kinds == GS_HAS(GS_JSON_INTEGER))
        return GS_AS_INTEGER;
    if (!(kinds & ~GS_HAS_NUMBERS))
        return GS_AS_NUMBER;
    if (kinds == GS_HAS(GS_JSON_BOOLEAN))
        return GS_AS_BOOLEAN;
    return parse_nested && !(kinds & ~GS_HAS_CONTAINERS) ? GS_AS_NESTED : GS_AS_TEXT;
}

/* Whether a column of this Arrow type is already what it should become. */
static bool serves_as(gs_target target, const gs_type *type, bool must_be_text, bool infer_text)
{
    switch (target) {
    case GS_AS_TEXT:
        return type->kind == GS_KIND_TEXT ||
               (!must_be_text && (1u << type->kind) & (NESTED_KINDS | KIND(BYTES) | KIND(JSON)));
    case GS_AS_INTEGER:
        return (type->kind == GS_KIND_INT || type->kind == GS_KIND_UINT) && type->width == 8;
    case GS_AS_NUMBER:
        return type->kind == GS_KIND_FLOAT && type->width == 8;
    case GS_AS_BOOLEAN:
        return type->kind == GS_KIND_BOOLEAN;
    case GS_AS_DATETIME:
        return type->kind == GS_KIND_TIMESTAMP;
    case GS_AS_NESTED:
        return gs_kind_is_nested(type->kind);
    default:
        return !(infer_text && type->kind == GS_KIND_TEXT);
    }
}

/* For a column that no schema decides and that files store in different ways. */
static gs_target common_target(storage stored, bool infer_text)
{
    if (stored.kinds & (KIND(TEXT) | KIND(BYTES)))
        return infer_text ? GS_AS_INFERRED : GS_AS_TEXT;
    if (stored.kinds && !stored.is_in_csv && !(stored.kinds & ~(KIND(TIMESTAMP) | KIND(DATE))))
        return GS_AS_DATETIME;
    if (stored.kinds && !stored.is_in_csv && !(stored.kinds & ~NESTED_KINDS))
        return GS_AS_NESTED;
    return stored.kinds & KIND(DECIMAL) ? GS_AS_TEXT : GS_AS_INFERRED;
}

static void decide_column(gs_scan *plan, size_t index, gs_declarations declared, bool parse_nested, bool infer_text)
{
    gs_text name = plan->names.items[index];
    const gs_shape *shape = gs_shape_property(declared.given, name);
    if (!shape && declared.given)
        shape = declared.given->others;
    if (!shape)
        shape = gs_shape_property(declared.catalog, name);

    gs_column *column = &plan->columns[index];
    storage stored = find_storage(plan, index);
    gs_target target = shape || declared.catalog ? declared_target(shape, parse_nested) : GS_AS_INFERRED;
    bool must_be_text = !gs_shape_is_open(shape) && !(shape->kinds & GS_HAS_CONTAINERS);
    if (!stored.is_in_csv && stored.is_uniform && stored.first &&
        serves_as(target, stored.first, must_be_text, infer_text))
        target = GS_AS_STORED;
    else if (target == GS_AS_INFERRED)
        target = common_target(stored, infer_text);

    column->target = target;
    column->habits = plan->habits;
    column->containers = shape ? shape->kinds & GS_HAS_CONTAINERS : GS_HAS_CONTAINERS;
    column->needs_every_number = (target == GS_AS_NUMBER || target == GS_AS_INFERRED) && stored.has_semicolons;
    column->needs_survey = target == GS_AS_NESTED
                               ? plan->habits == GS_HABITS_POLARS
                               : target != GS_AS_STORED && target != GS_AS_TEXT && target != GS_AS_BOOLEAN;
}

static gs_status choose_type(gs_type *type, gs_scan *plan, size_t index, gs_error *error)
{
    gs_column *column = &plan->columns[index];
    const char *name = plan->names.items[index].data;
    storage stored = find_storage(plan, index);
    if (column->target == GS_AS_STORED) /* Other parts may need their nulls built. */
        return (plan->part_count > 1 ? gs_type_copy_plain : gs_type_copy)(type, stored.first, name, error);
    GS_TRY(gs_column_choose_type(type, column, error));
    if (type->kind == GS_KIND_TIMESTAMP && stored.kinds == KIND(TIMESTAMP) && !stored.is_in_csv &&
        stored.has_one_zone) {
        free(type->zone);
        GS_TRY(gs_string_copy(&type->zone, stored.first->zone, error));
    }
    return gs_string_copy(&type->name, name, error);
}

gs_status gs_plan_choose_types(gs_scan *plan, gs_error *error)
{
    gs_type_free(&plan->type);
    GS_TRY(gs_type_nest(&plan->type, GS_KIND_STRUCT, plan->names.count, error));
    for (size_t i = 0; i < plan->names.count; i++)
        GS_TRY(choose_type(&plan->type.children[i], plan, i, error));
    return GS_OK;
}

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
        bool is_parquet = gs_path_has_extension(part->path, ".parquet") && !(own && part->pin.size == 0);
        part->kind = is_parquet ? GS_PART_PARQUET : GS_PART_CSV;
        part->csv = (gs_csv_file){
            .path = part->path, .pin = &part->pin, .encoding = plan->encoding, .separator = options->separator};
    }
    return GS_OK;
}

static gs_status take_options(gs_scan *plan, const gs_reader *reader, const char *stream,
                              const gs_read_options *options, gs_error *error)
{
    if (reader)
        plan->host = reader->host;
    plan->habits = options->habits;
    plan->on_bad_cell = options->on_bad_cell;
    plan->row_limit = options->has_row_limit ? options->row_limit : INT64_MAX;
    plan->is_projected = options->columns != NULL;
    if (plan->row_limit < 0)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the number of rows to read is negative");
    if (options->separator && (options->separator & 0x80 || strchr("\"\r\n", options->separator)))
        return gs_fail(error, GS_ERROR_ARGUMENT, "a separator is one ASCII character, and no quote or line end");
    GS_TRY(gs_host_threads(&plan->threads, &plan->host, error));
    GS_TRY(gs_string_copy(&plan->encoding, options->encoding, error));
    if (options->on_bad_cell != GS_BAD_CELL_NULL || !reader || !stream)
        return GS_OK;
    char *folder;
    GS_TRY(gs_path_join(&folder, reader->root, "etl-rejects", error));
    gs_status status = gs_path_inside(&plan->rejects_path, folder, stream, ".jsonl", error);
    free(folder);
    return status;
}

static gs_status decide_columns(gs_scan *plan, const gs_reader *reader, const char *stream,
                                const gs_read_options *options, bool infer_text, gs_error *error)
{
    gs_document given_text = {0};
    gs_catalog *catalog = NULL;
    gs_shape given = {0}, listed = {0};
    gs_declarations declared = {0};
    gs_status status = GS_OK;
    if (options->schema) {
        declared.given = &given;
        status = gs_document_parse(&given_text, gs_text_of(options->schema), "the schema", error);
        if (status == GS_OK)
            status = gs_shape_compile(&given, given_text.root, error);
    }
    if (status == GS_OK && options->catalog_types && reader && stream) {
        status = gs_catalog_open(&catalog, reader->root, error);
        if (status == GS_OK)
            status = gs_catalog_shape(&listed, catalog, stream, error);
        if (status == GS_OK)
            declared.catalog = &listed;
        if (status == GS_ERROR_NOT_FOUND && gs_catalog_exists(catalog))
            gs_host_warn(&plan->host, "%s; its types are inferred", error->message);
        if (status == GS_ERROR_NOT_FOUND)
            status = GS_OK;
    }
    if (status == GS_OK)
        status = gs_plan_unite_columns(plan, declared, options, error);
    if (status == GS_OK)
        status = gs_allocate(plan->columns, plan->names.count, error);
    for (size_t i = 0; status == GS_OK && i < plan->names.count; i++)
        decide_column(plan, i, declared, options->parse_nested, infer_text);

    gs_shape_free(&listed);
    gs_shape_free(&given);
    gs_catalog_close(catalog);
    gs_document_free(&given_text);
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
        gs_strings_free(&scan->parts[i].csv.names);
        gs_table_free(&scan->parts[i].stored);
    }
    for (size_t i = 0; scan->columns && i < scan->names.count; i++)
        gs_json_stats_free(&scan->columns[i].found.seen);
    free(scan->parts);
    free(scan->columns);
    free(scan->encoding);
    free(scan->rejects_path);
    gs_names_free(&scan->names);
    gs_type_free(&scan->type);
    free(scan);
}
