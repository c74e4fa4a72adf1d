/* "pick" over columns: a left join with a lookup table. */
#include <inttypes.h>

#include "arrow/table.h"
#include "base/host.h"
#include "base/memory.h"
#include "transform/mapping/plan.h"

struct gs_pick {
    size_t ids, partition; /* Columns of the plan, or GS_NO_INDEX. */
    bool gives_list;
    gs_lookup_index index;
    gs_cell *rows;  /* Of the table. */
    size_t *fields; /* The columns to take from them. */
    gs_buffer key, found;
};

void gs_pick_free(gs_pick *pick)
{
    if (!pick)
        return;
    gs_lookup_free(&pick->index);
    gs_buffer_free(&pick->key);
    gs_buffer_free(&pick->found);
    free(pick->rows);
    free(pick->fields);
    free(pick);
}

/* `partition` is NULL if the pick has none. */
static gs_status start_key(gs_buffer *key, const gs_cell *partition, gs_error *error)
{
    key->size = 0;
    if (!partition)
        return GS_OK;
    if (!gs_cell_is_missing(*partition))
        GS_TRY(gs_lookup_spell_cell(key, *partition, error));
    gs_lookup_end_partition(key);
    return GS_OK;
}

static gs_status index_row(gs_pick *pick, gs_cell row, size_t id_column, size_t partition_column, gs_error *error)
{
    gs_cell id = gs_cell_field(row, id_column);
    if (gs_cell_is_missing(id))
        return gs_lookup_add(&pick->index, NULL, error);
    gs_cell partition = partition_column == GS_NO_INDEX ? id : gs_cell_field(row, partition_column);
    GS_TRY(start_key(&pick->key, partition_column == GS_NO_INDEX ? NULL : &partition, error));
    GS_TRY(gs_lookup_spell_cell(&pick->key, id, error));
    return gs_lookup_add(&pick->index, &pick->key, error);
}

static gs_status find_column(size_t *column, const gs_plan_table *table, gs_text name, gs_error *error)
{
    *column = gs_type_find(&table->rows.type, name.data);
    if (*column != SIZE_MAX)
        return GS_OK;
    return gs_fail(error, GS_ERROR_ARGUMENT, "table %s has no column %s", GS_QUOTE_STRING(table->name), GS_QUOTE(name));
}

static gs_status index_table(gs_pick *pick, const gs_rule *rule, const gs_plan_table *table,
                             const gs_mapping_plan *plan, gs_error *error)
{
    size_t ids, partition = GS_NO_INDEX;
    GS_TRY(find_column(&ids, table, gs_mapping_word(&plan->mapping, rule->id_field), error));
    if (rule->partition != GS_NO_INDEX)
        GS_TRY(find_column(&partition, table, gs_mapping_word(&plan->mapping, rule->partition), error));
    GS_TRY(gs_table_list_rows(&pick->rows, &table->rows, error));
    for (int64_t row = 0; row < table->rows.row_count; row++) {
        if (row % GS_ROWS_BETWEEN_CHECKS == 0)
            GS_TRY(gs_host_check(plan->host, error));
        gs_status status = index_row(pick, pick->rows[row], ids, partition, error);
        if (status != GS_OK)
            return gs_error_locate(error, status, "table %s, row %" PRId64, GS_QUOTE_STRING(table->name), row);
    }
    return GS_OK;
}

static gs_status bind_fields(gs_step *step, const gs_plan_table *table, const gs_mapping *mapping, gs_error *error)
{
    const gs_rule *rule = step->rule;
    gs_pick *pick = step->pick;
    gs_type *type = &step->type;
    if (pick->gives_list) {
        GS_TRY(gs_items_start_list(type, error));
        type = type->children;
    }
    if (rule->picks_objects)
        GS_TRY(gs_type_nest(type, GS_KIND_STRUCT, rule->size, error));
    GS_TRY(gs_allocate(pick->fields, rule->size, error));
    for (size_t i = 0; i < rule->size; i++) {
        GS_TRY(find_column(&pick->fields[i], table, gs_mapping_word(mapping, rule[1 + i].source), error));
        const gs_type *field = &table->rows.type.children[pick->fields[i]];
        GS_TRY(rule->picks_objects ? gs_type_copy_plain(&type->children[i], field, NULL, error)
                                   : gs_items_widen(type, field, error));
    }
    return GS_OK;
}

gs_status gs_pick_bind(gs_step *step, const gs_mapping_plan *plan, bool needs_sources, gs_error *error)
{
    const gs_rule *rule = step->rule;
    const gs_plan_table *table = NULL;
    for (size_t i = 0; i < plan->table_count; i++)
        if (gs_text_is(gs_mapping_word(&plan->mapping, rule->table), plan->tables[i].name))
            table = &plan->tables[i];
    if (!table || table->rows.row_count == 0)
        return GS_OK;

    size_t ids = gs_mapping_plan_source(plan, rule->source), partition = gs_mapping_plan_source(plan, rule->partition);
    size_t absent = gs_pick_absent_column(rule, ids != GS_NO_INDEX, partition != GS_NO_INDEX);
    if (absent != GS_NO_INDEX && needs_sources)
        return gs_fail(error, GS_ERROR_ARGUMENT, "there is no column %s",
                       GS_QUOTE(gs_mapping_word(&plan->mapping, absent)));
    if (absent != GS_NO_INDEX)
        return GS_OK;

    GS_TRY(gs_allocate(step->pick, 1, error));
    step->kind = GS_STEP_PICK;
    bool has_lists = ids != GS_NO_INDEX && gs_type_values(plan->columns[ids].type)->kind == GS_KIND_LIST;
    *step->pick = (gs_pick){.ids = ids, .partition = partition, .gives_list = rule->is_list || has_lists};
    GS_TRY(bind_fields(step, table, &plan->mapping, error));
    return index_table(step->pick, rule, table, plan, error);
}

/* These add an id to the key, note its row and take the id off again. */

static gs_status note_cell(gs_pick *pick, gs_cell id, gs_error *error)
{
    if (gs_cell_is_missing(id))
        return GS_OK;
    size_t start = pick->key.size;
    GS_TRY(gs_lookup_spell_cell(&pick->key, id, error));
    gs_lookup_note(&pick->found, &pick->index, &pick->key);
    pick->key.size = start;
    return GS_OK;
}

static void note_json(gs_pick *pick, const gs_json *id)
{
    if (id->kind == GS_JSON_NULL)
        return;
    size_t start = pick->key.size;
    gs_lookup_spell_json(&pick->key, id);
    gs_lookup_note(&pick->found, &pick->index, &pick->key);
    pick->key.size = start;
}

static gs_status note_ids(gs_pick *pick, gs_cell ids, gs_json_parser *parser, gs_error *error)
{
    gs_kind kind = ids.type->kind;
    if ((kind != GS_KIND_LIST && kind != GS_KIND_JSON) || gs_cell_is_null(ids))
        return note_cell(pick, ids, error);
    if (kind == GS_KIND_LIST) {
        for (gs_span items = gs_cell_span(ids); items.start < items.end; items.start++)
            GS_TRY(note_cell(pick, gs_cell_item(ids, items.start), error));
        return GS_OK;
    }
    const gs_json *value;
    GS_TRY(gs_json_parse(&value, parser, gs_cell_text(ids), GS_JSON_STRICT, error));
    if (value->kind != GS_JSON_ARRAY)
        note_json(pick, value);
    else if (!pick->gives_list)
        return gs_fail(error, GS_ERROR_DATA, "the list of ids %s needs is_list", GS_QUOTE(gs_cell_text(ids)));
    GS_JSON_EACH_ITEM (id, value)
        note_json(pick, id);
    return GS_OK;
}

static void append_found(gs_builder *builder, const gs_step *step, gs_cell row)
{
    if (!step->rule->picks_objects) {
        gs_builder_append_cell(builder, gs_cell_field(row, step->pick->fields[0]));
        return;
    }
    for (size_t i = 0; i < step->rule->size; i++)
        gs_builder_append_cell(&builder->children[i], gs_cell_field(row, step->pick->fields[i]));
    gs_builder_end_nested(builder, 1);
}

static gs_cell cell_of(const gs_plan_column *column, int64_t row)
{
    return gs_cell_at(column->type, gs_shared_array(column->array), row);
}

gs_status gs_pick_append(gs_step *step, gs_mapping_plan *plan, int64_t row, gs_error *error)
{
    gs_pick *pick = step->pick;
    pick->found.size = pick->key.size = 0;
    if (pick->partition != GS_NO_INDEX) {
        gs_cell partition = cell_of(&plan->columns[pick->partition], row);
        GS_TRY(start_key(&pick->key, &partition, error));
    }
    if (pick->ids != GS_NO_INDEX) {
        GS_TRY(note_ids(pick, cell_of(&plan->columns[pick->ids], row), &plan->parser, error));
    } else {
        gs_buffer_append_text(&pick->key, gs_mapping_word(&plan->mapping, step->rule->source));
        gs_lookup_note(&pick->found, &pick->index, &pick->key);
    }
    if (pick->gives_list)
        gs_lookup_complete(&pick->found, &pick->index);
    GS_TRY(gs_buffer_check(&pick->found, error));

    const size_t *found = (const size_t *)(const void *)pick->found.data;
    size_t count = pick->found.size / sizeof *found;
    for (size_t i = 0; i < count; i++)
        append_found(pick->gives_list ? step->builder.children : &step->builder, step, pick->rows[found[i]]);
    if (count == 0)
        gs_builder_append_nulls(&step->builder, 1);
    else if (pick->gives_list)
        gs_builder_end_nested(&step->builder, 1);
    return GS_OK;
}
