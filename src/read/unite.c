/* Uniting the columns of a stream's parts by name. */
#include "base/host.h"
#include "base/memory.h"
#include "catalog/schema/shape.h"
#include "parquet/logical.h"
#include "parquet/port.h"
#include "read/plan.h"

typedef struct uniter {
    gs_scan *plan;
    const gs_shape *catalog;
    gs_names folded;    /* The catalog's names, folded. */
    gs_buffer variants; /* For each of those, the index of its one variant, or GS_NO_INDEX if it has several. */
    gs_names wanted;    /* The columns to keep, if the plan is projected. */
    gs_buffer scratch;
    const gs_part *typed; /* The last Parquet file whose type a port gave, */
    gs_footer footer;     /* and its footer. */
} uniter;

gs_status gs_part_open_rows(gs_input *input, const gs_scan *plan, const gs_part *part, const char *const *columns,
                            size_t column_count, gs_error *error)
{
    *input = (gs_input){0};
    if (part->kind == GS_PART_TABLE)
        return gs_table_open(input, &part->stored, error);
    gs_parquet_read_options options = {.columns = columns, .column_count = column_count};
    options.batch_bytes = plan->is_lean ? GS_PARQUET_PASSING_BYTES : 0;
    GS_TRY(gs_parquet_require_port(&plan->host, part->path, error));
    gs_footer footer;
    gs_status status = gs_footer_read(&footer, part->pin.path, error);
    if (status == GS_OK && part->group_end > (int64_t)footer.group_count)
        status = gs_fail(error, GS_ERROR_ARGUMENT, "%s has no such partition", part->path);
    if (status == GS_OK && part->group_end > 0) {
        options.groups = footer.groups + part->group_start;
        options.group_count = (size_t)(part->group_end - part->group_start);
    }
    if (status == GS_OK)
        status = gs_parquet_read(input, part->pin.path, &footer, options, &plan->host, error);
    gs_footer_free(&footer);
    return status;
}

static gs_status fold_catalog_names(uniter *u, gs_error *error)
{
    for (size_t i = 0; u->catalog && i < u->catalog->names.count; i++) {
        size_t index;
        GS_TRY(gs_names_add(&index, &u->folded, gs_fold_name(&u->scratch, u->catalog->names.items[i]), error));
        if (index < u->variants.size / sizeof i)
            ((size_t *)(void *)u->variants.data)[index] = GS_NO_INDEX;
        else
            gs_buffer_append(&u->variants, &i, sizeof i);
        GS_TRY(gs_buffer_check(&u->variants, error));
    }
    return GS_OK;
}

/* The catalog's name for a header cell, unless another cell of `header` already has that. */
static gs_text as_in_catalog(uniter *u, gs_text name, const gs_names *header)
{
    if (!u->catalog || gs_shape_property(u->catalog, name))
        return name;
    size_t index = gs_names_find(&u->folded, gs_fold_name(&u->scratch, name));
    if (index != GS_NO_INDEX)
        index = ((const size_t *)(const void *)u->variants.data)[index];
    if (index == GS_NO_INDEX || gs_names_find(header, u->catalog->names.items[index]) != GS_NO_INDEX)
        return name;
    return u->catalog->names.items[index];
}

/* Adds a header cell under a name of its own, made as the frame library would make it. */
static gs_status add_distinct(gs_names *names, uniter *u, gs_text name, const gs_names *header, gs_error *error)
{
    const gs_dialect_rules *dialect = gs_dialect_rules_of(u->plan->dialect);
    gs_buffer *made = &u->scratch;
    made->size = 0;
    gs_buffer_append_text(made, name);
    if (name.size == 0 && dialect->unnamed_prefix)
        gs_buffer_printf(made, "%s%zu", dialect->unnamed_prefix, names->count);
    size_t stem = made->size;
    for (size_t copy = 0; !made->failed && (gs_names_find(names, gs_buffer_text(made)) != GS_NO_INDEX ||
                                            (copy > 0 && gs_names_find(header, gs_buffer_text(made)) != GS_NO_INDEX));
         copy++) {
        /* Counting on from here keeps a header of one repeated name from taking quadratic time. */
        size_t number = copy < 100 ? copy : names->count + copy;
        made->size = stem;
        gs_buffer_printf(made, "%s%zu", dialect->repeat_infix, dialect->first_repeat + number);
    }
    GS_TRY(gs_buffer_check(made, error));
    return gs_names_add(NULL, names, gs_buffer_text(made), error);
}

static gs_status read_csv_names(gs_names *names, uniter *u, gs_part *part, gs_error *error)
{
    GS_TRY(gs_csv_read_header(&part->csv, &u->folded, &u->plan->host, error));
    const gs_strings *cells = &part->csv.names;
    gs_names header = {0};
    gs_status status = gs_names_add_all(&header, (const char *const *)cells->items, cells->count, error);
    for (size_t i = 0; i < cells->count - part->csv.blank_count && status == GS_OK; i++)
        status = part->csv.is_loaded && header.count == cells->count /* These are the tap's own, an empty one too. */
                     ? gs_names_add(NULL, names, header.items[i], error)
                     : add_distinct(names, u, as_in_catalog(u, gs_text_of(cells->items[i]), &header), &header, error);
    gs_names_free(&header);
    return status;
}

/* The files of a stream mostly have one schema, and asking a port for it takes a third as long as a small file's rows.
 */
static gs_status read_parquet_type(uniter *u, gs_part *part, gs_error *error)
{
    gs_footer footer;
    gs_input input = {0};
    GS_TRY(gs_parquet_require_port(&u->plan->host, part->path, error));
    gs_status status = gs_footer_read(&footer, part->pin.path, error);
    if (status == GS_OK && u->typed && gs_parquet_types_agree(&footer, &u->footer)) {
        gs_footer_free(&footer);
        part->is_adapted = u->typed->is_adapted;
        return gs_type_copy(&part->stored.type, &u->typed->stored.type, NULL, error);
    }
    gs_footer_free(&u->footer);
    u->footer = footer;
    u->typed = part;
    if (status == GS_OK)
        status = gs_parquet_read(&input, part->pin.path, &footer, (gs_parquet_read_options){0}, &u->plan->host, error);
    part->is_adapted = input.is_adapted;
    part->stored.type = input.type;
    input.type = (gs_type){0};
    gs_input_close(&input);
    return status;
}

static gs_status read_stored_names(gs_names *names, uniter *u, gs_part *part, gs_error *error)
{
    const gs_type *type = &part->stored.type;
    if (part->kind == GS_PART_PARQUET)
        GS_TRY(read_parquet_type(u, part, error));
    return gs_type_list_names(names, type, error);
}

static gs_status place_columns(uniter *u, gs_part *part, const gs_names *names, gs_error *error)
{
    gs_scan *plan = u->plan;
    part->place_count = plan->names.count + names->count;
    GS_TRY(gs_allocate(part->places, part->place_count, error));
    for (size_t column = 0; column < part->place_count; column++)
        part->places[column] = GS_NO_INDEX;
    for (size_t place = 0; place < names->count; place++) {
        size_t column;
        if (plan->is_projected && gs_names_find(&u->wanted, names->items[place]) == GS_NO_INDEX)
            continue;
        GS_TRY(gs_names_add(&column, &plan->names, names->items[place], error));
        part->places[column] = place;
    }
    if (plan->names.count > GS_MAX_COLUMNS)
        return gs_fail(error, GS_ERROR_LIMIT, "%s: the stream has more than the limit of %d columns", part->path,
                       GS_MAX_COLUMNS);
    return GS_OK;
}

static gs_status unite(uniter *u, const gs_read_options *options, gs_error *error)
{
    gs_scan *plan = u->plan;
    GS_TRY(fold_catalog_names(u, error));
    GS_TRY(gs_names_add_all(&u->wanted, options->columns, options->column_count, error));

    for (gs_part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
        gs_names names = {0};
        gs_status status = part->kind == GS_PART_CSV ? read_csv_names(&names, u, part, error)
                                                     : read_stored_names(&names, u, part, error);
        if (status == GS_OK)
            status = place_columns(u, part, &names, error);
        gs_names_free(&names);
        GS_TRY(status);
    }
    for (size_t i = 0; i < u->wanted.count && plan->part_count > 0; i++)
        if (gs_names_find(&plan->names, u->wanted.items[i]) == GS_NO_INDEX)
            return gs_fail(error, GS_ERROR_ARGUMENT, "%s has no column %s",
                           plan->parts->path ? plan->parts->path : "the frame", GS_QUOTE(u->wanted.items[i]));
    return GS_OK;
}

gs_status gs_plan_unite_columns(gs_scan *plan, gs_declarations declared, const gs_read_options *options,
                                gs_error *error)
{
    uniter u = {.plan = plan, .catalog = declared.catalog};
    gs_status status = unite(&u, options, error);
    gs_names_free(&u.folded);
    gs_names_free(&u.wanted);
    gs_buffer_free(&u.variants);
    gs_buffer_free(&u.scratch);
    gs_footer_free(&u.footer);
    return status;
}
