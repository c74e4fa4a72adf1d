/* The public calls that make and simplify schemas. */
#include "gluestick/schema.h"

#include <inttypes.h>

#include "arrow/cell_format.h"
#include "arrow/json_column.h"
#include "arrow/stream.h"
#include "base/host.h"
#include "base/memory.h"
#include "catalog/document.h"
#include "catalog/schema/write.h"

/* The host is asked whether to stop after this many cells. */
#define CELLS_BETWEEN_CHECKS 65536

gs_status gs_schema_of_value(char **schema, const char *value, gs_error *error)
{
    gs_document document = {0};
    gs_stats stats = {.lists_all_fields = true};
    gs_status status = gs_document_parse(&document, gs_text_of(value), "the value", error);
    if (status == GS_OK)
        status = gs_stats_add(&stats, document.root, error);
    if (status == GS_OK) {
        gs_buffer out = {0};
        gs_schema_write_inferred(&out, &stats);
        status = gs_buffer_take_string(schema, &out, error);
    }
    gs_stats_free(&stats);
    gs_document_free(&document);
    return status;
}

/* All that describing one table holds. */
typedef struct description {
    gs_schema_options options;
    gs_input input;
    gs_stats records;
    gs_buffer formatted;
    gs_json_parser parser;
} description;

/* `are_enough` tells whether the types leave nothing to be learnt from the rows. */
static gs_status add_types(bool *are_enough, description *s, gs_error *error)
{
    *are_enough = true;
    for (size_t i = 0, guess = 0; i < s->input.type.child_count; i++) {
        const gs_type *column = &s->input.type.children[i];
        gs_stats *field;
        GS_TRY(gs_stats_field(&field, &s->records, gs_text_of(gs_type_name(column)), &guess, error));
        if (gs_type_holds(column, GS_KIND_JSON))
            *are_enough = false;
        else if (s->options.objects_as_text && gs_kind_is_nested(gs_type_values(column)->kind))
            field->kinds = GS_HAS(GS_JSON_STRING);
        else
            GS_TRY(gs_stats_from_type(field, column, error));
    }
    return GS_OK;
}

static gs_status add_cell(description *s, gs_stats *field, gs_cell cell, gs_error *error)
{
    const gs_json *value;
    s->formatted.size = 0;
    GS_TRY(gs_cell_write_json(&s->formatted, cell, false, error));
    GS_TRY(gs_buffer_check(&s->formatted, error));
    GS_TRY(gs_json_parse(&value, &s->parser, gs_buffer_text(&s->formatted), GS_JSON_OR_PYTHON, error));
    if (!s->options.objects_as_text || !(GS_HAS(value->kind) & GS_HAS_CONTAINERS))
        return gs_stats_add(field, value, error);
    gs_stats_add_value(field, GS_JSON_STRING);
    return GS_OK;
}

/* Adds the input's next `count` cells of a column. The first is in row `first_row` of the table. */
static gs_status add_column(description *s, size_t column, int64_t first_row, int64_t count, gs_error *error)
{
    const gs_input *input = &s->input;
    for (int64_t row = 0; row < count; row++) {
        if (row % CELLS_BETWEEN_CHECKS == 0)
            GS_TRY(gs_host_check(s->options.host, error));
        gs_cell record = gs_cell_at(&input->type, gs_shared_array(input->batch), input->taken + row);
        gs_status status = add_cell(s, gs_stats_field_at(&s->records, column), gs_cell_field(record, column), error);
        if (status != GS_OK)
            return gs_error_locate_cell(error, status, first_row + row, gs_type_name(&input->type.children[column]));
    }
    return GS_OK;
}

static gs_status add_rows(description *s, gs_error *error)
{
    for (int64_t first_row = 0, ready;; first_row += ready) {
        GS_TRY(gs_input_peek(&ready, &s->input, error));
        if (ready == 0)
            return GS_OK;
        for (size_t i = 0; i < s->input.type.child_count; i++)
            if (gs_type_holds(&s->input.type.children[i], GS_KIND_JSON))
                GS_TRY(add_column(s, i, first_row, ready, error));
        s->input.taken += ready;
    }
}

static gs_status describe_rows(char **schema, description *s, struct ArrowArrayStream *rows, gs_error *error)
{
    bool types_are_enough;
    GS_TRY(gs_input_open_table(&s->input, rows, error));
    GS_TRY(add_types(&types_are_enough, s, error));
    if (!types_are_enough)
        GS_TRY(add_rows(s, error));
    gs_buffer out = {0};
    gs_schema_write_stream(&out, (gs_stream_schema){.loose_arrays = s->options.loose_arrays}, &s->records);
    return gs_buffer_take_string(schema, &out, error);
}

gs_status gs_schema_of_rows(char **schema, struct ArrowArrayStream *rows, const gs_schema_options *options,
                            gs_error *error)
{
    description s = {.options = options ? *options : (gs_schema_options){0},
                     .records = {.kinds = GS_HAS(GS_JSON_OBJECT), .lists_all_fields = true}};
    gs_status status = describe_rows(schema, &s, rows, error);
    gs_json_parser_free(&s.parser);
    gs_buffer_free(&s.formatted);
    gs_stats_free(&s.records);
    gs_input_close(&s.input);
    return status;
}

gs_status gs_schema_unwrap(char **plain, const char *schema, gs_error *error)
{
    gs_schema parsed = {0};
    gs_status status = gs_schema_parse(&parsed, gs_text_of(schema), "the schema", error);
    if (status == GS_OK) {
        gs_buffer out = {0};
        gs_schema_write_unwrapped(&out, &parsed.shape);
        status = gs_buffer_take_string(plain, &out, error);
    }
    gs_schema_free(&parsed);
    return status;
}

static gs_status add_type(gs_names *names, const gs_json *name, size_t branch, gs_error *error)
{
    if (name->kind != GS_JSON_STRING)
        return gs_fail(error, GS_ERROR_DATA, "the type of branch %zu is neither a name nor a list of names", branch);
    return gs_names_add(NULL, names, gs_json_text(name), error);
}

static gs_status gather_types(gs_names *names, const gs_json *branches, gs_error *error)
{
    if (branches->kind != GS_JSON_ARRAY)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the branches are a list of schemas");
    size_t index = 0;
    GS_JSON_EACH_ITEM (branch, branches) {
        const gs_json *type = gs_json_get(branch, "type");
        if (type && type->kind != GS_JSON_ARRAY)
            GS_TRY(add_type(names, type, index, error));
        GS_JSON_EACH_ITEM (name, type)
            GS_TRY(add_type(names, name, index, error));
        index++;
    }
    return GS_OK;
}

gs_status gs_schema_combine_types(gs_strings *types, const char *branches, gs_error *error)
{
    gs_document document = {0};
    gs_names names = {0};
    gs_strings found = {0};
    gs_status status = gs_document_parse(&document, gs_text_of(branches), "the branches", error);
    if (status == GS_OK)
        status = gather_types(&names, document.root, error);
    for (size_t i = 0; status == GS_OK && i < names.count; i++)
        status = gs_strings_add(&found, names.items[i], error);
    gs_names_free(&names);
    gs_document_free(&document);
    if (status != GS_OK) {
        gs_strings_free(&found);
        return status;
    }
    gs_strings_sort(&found);
    *types = found;
    return GS_OK;
}
