#include "snapshot/fingerprint.h"

#include "base/memory.h"
#include "text/json_write.h"

typedef struct printer {
    gs_table *prints;
    size_t *order;
    size_t *key_columns;
    gs_buffer *labels; /* ,"name": for each column. */
} printer;

static gs_status spell_row(const printer *p, gs_slice *slice, int64_t row, gs_error *error)
{
    gs_buffer *text = &slice->speller.text;
    text->size = 0;
    for (size_t i = 0; i < slice->type->child_count; i++) {
        gs_cell cell = gs_slice_cell(slice, p->order[i], row);
        if (gs_cell_is_missing(cell))
            continue;
        gs_buffer_append_text(text, gs_buffer_text(&p->labels[p->order[i]]));
        gs_status status = gs_spell_value(&slice->speller, cell, error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, p->order[i], row);
    }
    gs_buffer_append_string(text, text->size > 0 ? "}" : "{}");
    GS_TRY(gs_buffer_check(text, error));
    text->data[0] = '{'; /* In place of the first comma. */
    return GS_OK;
}

static gs_status build_prints(gs_builder *builder, const printer *p, gs_slice *slice, gs_error *error)
{
    size_t key_count = builder->type->child_count - 1;
    for (int64_t row = 0; row < slice->count; row++) {
        char hex[GS_DIGEST_HEX_SIZE];
        GS_TRY(spell_row(p, slice, row, error));
        gs_digest_to_hex(hex, gs_siphash(gs_buffer_text(&slice->speller.text)), true);
        gs_builder_append_text(&builder->children[key_count], (gs_text){hex, sizeof hex});
        for (size_t i = 0; i < key_count; i++)
            gs_builder_append_cell(&builder->children[i], gs_slice_cell(slice, p->key_columns[i], row));
    }
    gs_builder_end_nested(builder, (size_t)slice->count);
    return GS_OK;
}

static gs_status print_slice(void *context, gs_slice *slice, gs_error *error)
{
    const printer *p = context;
    if (!slice->other.type)
        GS_TRY(gs_builder_init(&slice->other, &p->prints->type, error));
    GS_TRY(build_prints(&slice->other, p, slice, error));
    return gs_slice_become_other(slice, error);
}

static gs_status prepare(printer *p, const gs_type *type, gs_key key, const char *column, gs_error *error)
{
    GS_TRY(gs_sort_fields(&p->order, type, error));
    GS_TRY(gs_allocate(p->labels, type->child_count, error));
    for (size_t i = 0; i < type->child_count; i++) {
        gs_buffer_append_char(&p->labels[i], ',');
        gs_json_write_string(&p->labels[i], gs_text_of(gs_type_name(&type->children[i])));
        gs_buffer_append_char(&p->labels[i], ':');
        GS_TRY(gs_buffer_check(&p->labels[i], error));
    }

    gs_type *printed = &p->prints->type;
    GS_TRY(gs_key_type(printed, key, type, error));
    GS_TRY(gs_allocate(p->key_columns, printed->child_count, error));
    for (size_t i = 0; i < printed->child_count; i++)
        p->key_columns[i] = gs_type_find(type, gs_type_name(&printed->children[i]));
    return gs_type_add_column(printed, &GS_TYPE_TEXT(GS_LAYOUT_OFFSETS_64), column, error);
}

gs_status gs_fingerprint_rows(gs_table *prints, const gs_table *batch, gs_key key, const char *column,
                              const gs_host *host, gs_error *error)
{
    printer p = {.prints = prints};
    gs_type type = {0};
    gs_status status = gs_type_copy_plain(&type, &batch->type, NULL, error);
    if (status == GS_OK)
        status = prepare(&p, &type, key, column, error);
    if (status == GS_OK)
        status = gs_walk_table(
            (gs_walk){.host = host, .type = &type, .context = &p, .work = print_slice, .into = prints}, batch, error);
    for (size_t i = 0; p.labels && i < type.child_count; i++)
        gs_buffer_free(&p.labels[i]);
    free(p.labels);
    free(p.order);
    free(p.key_columns);
    gs_type_free(&type);
    return status;
}
