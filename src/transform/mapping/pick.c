/* "pick" over columns: a left join with a lookup table. */
#include "arrow/cell_format.h"
#include "base/memory.h"
#include "text/json/write.h"
#include "transform/mapping/step.h"

/* What the rows of a column give. */
typedef enum shape { SINGLES, LISTS, BOTH } shape;

typedef struct gs_pick {
    gs_lookup lookup;
    const gs_type *table;
    gs_cell *rows;
    size_t *taken; /* The columns to take from them. */
    size_t taken_count;
    shape shape;
} gs_pick;

void gs_pick_free(gs_pick *pick)
{
    if (!pick)
        return;
    gs_lookup_free(&pick->lookup);
    free(pick->rows);
    free(pick->taken);
    free(pick);
}

static gs_status open_table(gs_pick *pick, const gs_map_rule *rule, const gs_table *table, const gs_mapping *mapping,
                            const gs_host *host, gs_error *error)
{
    size_t ids, partitions = GS_NO_INDEX, partition = rule[GS_PICK_PARTITION].source;
    pick->table = &table->type;
    GS_TRY(gs_type_find_column(&ids, pick->table, gs_mapping_word(mapping, rule->id_field).data, error));
    if (partition != GS_NO_INDEX)
        GS_TRY(gs_type_find_column(&partitions, pick->table, gs_mapping_word(mapping, partition).data, error));
    GS_TRY(gs_allocate(pick->taken, rule->size, error));
    for (const gs_map_rule *taken = rule + GS_PICK_FIRST_TAKEN; taken < rule + rule->span; taken++)
        GS_TRY(gs_type_find_column(&pick->taken[pick->taken_count++], pick->table,
                                   gs_mapping_word(mapping, taken->source).data, error));
    GS_TRY(gs_table_list_rows(&pick->rows, table, error));
    return gs_lookup_add_table(&pick->lookup, table, ids, partitions, host, error);
}

gs_status gs_pick_open(gs_step *step, const gs_table *table, const gs_mapping *mapping, const gs_host *host,
                       gs_error *error)
{
    GS_TRY(gs_allocate(step->pick, 1, error));
    gs_status status = open_table(step->pick, step->rule, table, mapping, host, error);
    return gs_error_locate(error, status, "table %s", GS_QUOTE(gs_mapping_word(mapping, step->rule->source)));
}

static shape choose_shape(const gs_step *step, const gs_step_stats *known)
{
    const gs_pick *pick = step->pick;
    gs_kind ids = gs_type_values(&step->parts->type)->kind;
    if (ids == GS_KIND_LIST)
        return LISTS;
    if (ids != GS_KIND_JSON && !(step->rule->takes_all && pick->lookup.has_repeats))
        return SINGLES;
    /* A list takes a value just as it takes a list of that one value, unless the value is a list itself. */
    gs_kind value =
        step->rule->picks_objects ? GS_KIND_STRUCT : gs_type_values(&pick->table->children[*pick->taken])->kind;
    if (step->rule->parent->kind == GS_MAP_LIST && value != GS_KIND_LIST && value != GS_KIND_JSON)
        return LISTS;
    return !known || (known->has_lists && known->has_singles) ? BOTH : known->has_lists ? LISTS : SINGLES;
}

gs_status gs_pick_value_type(gs_type *type, const gs_step *step, gs_error *error)
{
    const gs_pick *pick = step->pick;
    if (!step->rule->picks_objects)
        return gs_items_widen(type, &pick->table->children[*pick->taken], error);
    GS_TRY(gs_type_nest(type, GS_KIND_STRUCT, pick->taken_count, error));
    for (size_t i = 0; i < pick->taken_count; i++)
        GS_TRY(gs_type_copy_plain(&type->children[i], &pick->table->children[pick->taken[i]], NULL, error));
    return GS_OK;
}

gs_status gs_pick_choose_type(gs_step *step, const gs_step_stats *known, gs_error *error)
{
    gs_pick *pick = step->pick;
    gs_type *type = &step->type;
    pick->shape = choose_shape(step, known);
    if (pick->shape == BOTH) {
        step->is_open = true;
        *type = GS_TYPE_JSON;
        return GS_OK;
    }
    if (pick->shape == LISTS) {
        GS_TRY(gs_type_nest_list(type, error));
        type = type->children;
    }
    return gs_pick_value_type(type, step, error);
}

static gs_status search_cell(gs_lookup *lookup, gs_cell id, gs_error *error)
{
    if (gs_cell_is_nothing(id))
        return GS_OK;
    GS_TRY(gs_key_append_cell(&lookup->key, id, error));
    return gs_lookup_search(lookup, error);
}

static gs_status search(bool *are_list, gs_lookup *lookup, gs_cell ids, gs_json_parser *parser, gs_error *error)
{
    if (gs_cell_is_null(ids))
        return GS_OK;
    if ((*are_list = ids.type->kind == GS_KIND_LIST)) {
        for (gs_span items = gs_cell_span(ids); items.start < items.end; items.start++)
            GS_TRY(search_cell(lookup, gs_cell_item(ids, items.start), error));
        return GS_OK;
    }
    *are_list = ids.type->kind == GS_KIND_JSON && gs_text_starts_with(gs_text_trim(gs_cell_text(ids)), GS_TEXT("["));
    if (!*are_list)
        return search_cell(lookup, ids, error);
    const gs_json *list;
    GS_TRY(gs_json_parse(&list, parser, gs_cell_text(ids), GS_JSON_STRICT, error));
    GS_JSON_EACH_ITEM (id, list) {
        if (id->kind == GS_JSON_NULL)
            continue;
        gs_key_append_json(&lookup->key, id);
        GS_TRY(gs_lookup_search(lookup, error));
    }
    return GS_OK;
}

static void append_row(gs_builder *builder, const gs_step *step, gs_cell row)
{
    const gs_pick *pick = step->pick;
    if (!step->rule->picks_objects) {
        gs_builder_append_cell(builder, gs_cell_field(row, *pick->taken));
        return;
    }
    for (size_t i = 0; i < pick->taken_count; i++)
        gs_builder_append_cell(&builder->children[i], gs_cell_field(row, pick->taken[i]));
    gs_builder_end_nested(builder, 1);
}

static gs_status write_row(gs_buffer *out, const gs_step *step, gs_cell row, gs_error *error)
{
    const gs_pick *pick = step->pick;
    if (!step->rule->picks_objects)
        return gs_cell_write_json(out, gs_cell_field(row, *pick->taken), false, error);
    gs_buffer_append_char(out, '{');
    for (size_t i = 0; i < pick->taken_count; i++) {
        gs_json_write_key(out, gs_text_of(gs_type_name(&pick->table->children[pick->taken[i]])));
        GS_TRY(gs_cell_write_json(out, gs_cell_field(row, pick->taken[i]), false, error));
    }
    gs_buffer_append_char(out, '}');
    return GS_OK;
}

static gs_status append_as_json(gs_step *step, gs_picked picked, gs_error *error)
{
    gs_buffer *out = &step->builder.bytes;
    size_t start = out->size;
    for (size_t i = 0; i < picked.count; i++) {
        if (picked.is_list)
            gs_buffer_append_char(out, i == 0 ? '[' : ',');
        GS_TRY(write_row(out, step, step->pick->rows[picked.rows[i]], error));
    }
    if (picked.is_list)
        gs_buffer_append_char(out, ']');
    gs_builder_end_text(&step->builder, start);
    return GS_OK;
}

gs_status gs_pick_append(gs_step *step, const gs_cell *parts, gs_error *error)
{
    gs_pick *pick = step->pick;
    bool ids_are_list = false;
    gs_picked picked;
    pick->lookup.found.size = 0;
    GS_TRY(gs_lookup_start_partition(&pick->lookup, step->part_count > 1 ? &parts[1] : NULL, error));
    GS_TRY(search(&ids_are_list, &pick->lookup, parts[0], &step->parser.outer, error));
    GS_TRY(gs_lookup_finish(&picked, &pick->lookup, ids_are_list, step->rule->takes_all, error));
    bool is_null = picked.count == 0 || (!picked.is_list && !step->rule->picks_objects &&
                                         gs_cell_is_nothing(gs_cell_field(pick->rows[*picked.rows], *pick->taken)));
    if (is_null) {
        gs_builder_append_nulls(&step->builder, 1);
        return GS_OK;
    }
    if (step->stats)
        *(picked.is_list ? &step->stats->has_lists : &step->stats->has_singles) = true;
    if (pick->shape == BOTH)
        return append_as_json(step, picked, error);
    for (size_t i = 0; i < picked.count; i++)
        append_row(pick->shape == LISTS ? step->builder.children : &step->builder, step, pick->rows[picked.rows[i]]);
    if (pick->shape == LISTS)
        gs_builder_end_nested(&step->builder, 1);
    return GS_OK;
}
