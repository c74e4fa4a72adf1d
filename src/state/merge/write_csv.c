/* Writing a merge's result as CSV, with the stored text as it was. */
#include "state/merge/rows.h"
#include "state/merge/write.h"
#include "write/formats.h"

/* Fills a zeroed type with the result's columns, as the stored rows or the batch have them. The rows of each then keep
 * their form, whatever the other's types. */
static gs_status take_own_types(gs_type *type, const gs_type *own, const gs_merge_plan *plan, gs_error *error)
{
    gs_names names = {0};
    gs_status status = gs_type_list_names(&names, own, error);
    if (status == GS_OK)
        status = gs_type_nest(type, GS_KIND_STRUCT, plan->type.child_count, error);
    for (size_t i = 0; i < plan->type.child_count && status == GS_OK; i++) {
        const char *name = gs_type_name(&plan->type.children[i]);
        size_t place = gs_names_find(&names, gs_text_of(name));
        const gs_type *column = place == GS_NO_INDEX ? NULL : gs_type_values(&own->children[place]);
        /* The file would hold the key 7.0 as such, and a later "7" would then be another. */
        bool is_text =
            !column || (column->kind == GS_KIND_FLOAT && gs_is_key_column(&plan->type.children[i], plan->options));
        status =
            gs_type_copy_plain(&type->children[i], is_text ? &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64) : column, name, error);
    }
    gs_names_free(&names);
    return status;
}

static gs_status write_stored(const gs_draft *draft, const char *target, const gs_merge_plan *plan,
                              const gs_export_options *options, gs_error *error)
{
    gs_type type = {0};
    gs_input input;
    struct ArrowArrayStream rows;
    gs_status status = gs_stored_rows(&input, plan->stored, (gs_key){0}, error);
    if (status == GS_OK)
        status = take_own_types(&type, &input.type, plan, error);
    if (status == GS_OK)
        status = gs_merged_rows(&rows, plan, &type, &input, 0, false, error);
    if (status == GS_OK)
        status = gs_input_open(&input, &rows, error);
    if (status == GS_OK)
        status = gs_write_csv(draft, target, &input, options, error);
    gs_input_close(&input);
    gs_type_free(&type);
    return status;
}

static gs_status write_added(const gs_draft *draft, const char *target, const gs_merge_plan *plan,
                             const gs_export_options *options, gs_error *error)
{
    gs_type type = {0};
    gs_table added = {0};
    gs_input input = {0};
    gs_status status = take_own_types(&type, &plan->batch.type, plan, error);
    if (status == GS_OK)
        status = gs_table_filter(&added, &plan->batch, &type, plan->keep, options->host, error);
    if (status == GS_OK)
        status = gs_table_open(&input, &added, error);
    if (status == GS_OK)
        status = gs_write_csv_rows(draft, target, &input, options, error);
    gs_input_close(&input);
    gs_table_free(&added);
    gs_type_free(&type);
    return status;
}

gs_status gs_write_merged_csv(const gs_draft *draft, const char *target, const gs_merge_plan *plan, gs_error *error)
{
    gs_export_options options = {.host = plan->options->host, .dialect = plan->options->dialect};
    GS_TRY(write_stored(draft, target, plan, &options, error));
    return write_added(draft, target, plan, &options, error);
}
