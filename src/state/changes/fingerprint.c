#include "state/changes/fingerprint.h"

#include "base/memory.h"
#include "base/simd/siphash.h"
#include "text/json/write.h"

/* Rows are written side by side, a column at a time, so that the type is looked at once for all of them. */
#define BLOCK_ROWS ((int64_t)4 * GS_SIPHASH_TEXTS)

typedef struct printer {
    gs_table *prints;
    size_t *order;
    size_t *key_columns;
    gs_buffer *labels; /* ,"name": for each column. */
} printer;

static gs_status format_rows(gs_formatter *rows, size_t count, const printer *p, const gs_slice *slice, int64_t first,
                             gs_error *error)
{
    for (size_t i = 0; i < count; i++)
        rows[i].text.size = 0;
    for (const size_t *column = p->order; column < p->order + slice->type->child_count; column++) {
        gs_status status = gs_canonical_write_column(rows, &count, gs_buffer_text(&p->labels[*column]),
                                                     gs_slice_cell(slice, *column, first), error);
        if (status != GS_OK)
            return gs_slice_locate(error, status, slice, *column, first + (int64_t)count);
    }
    for (gs_formatter *row = rows; row < rows + count; row++) {
        if (row->text.size == 0)
            gs_buffer_append_char(&row->text, ',');
        gs_buffer_append_char(&row->text, '}');
        GS_TRY(gs_buffer_check(&row->text, error));
        row->text.data[0] = '{'; /* In place of the first comma. */
    }
    return GS_OK;
}

/* Sets GS_SIPHASH_TEXTS digests, even if fewer rows are left. */
static void digest_rows(gs_digest *digests, const gs_formatter *rows, size_t left)
{
    gs_siphash_kernel *kernel = *gs_siphash_kernels();
    gs_text texts[GS_SIPHASH_TEXTS];
    for (size_t i = 0; i < GS_SIPHASH_TEXTS; i++)
        texts[i] = gs_buffer_text(&rows[i < left ? i : 0].text);
    if (kernel) {
        uint64_t words[GS_SIPHASH_TEXTS][2];
        kernel(words, texts);
        memcpy(digests, words, sizeof words);
    }
    for (size_t i = 0; !kernel && i < GS_SIPHASH_TEXTS; i += 2)
        gs_siphash_pair(&digests[i], texts[i], texts[i + 1]);
}

static gs_status build_prints(gs_builder *prints, gs_formatter *rows, const printer *p, const gs_slice *slice,
                              gs_error *error)
{
    for (int64_t first = 0; first < slice->count; first += BLOCK_ROWS) {
        size_t count = slice->count - first < BLOCK_ROWS ? (size_t)(slice->count - first) : BLOCK_ROWS;
        gs_digest digests[BLOCK_ROWS];
        GS_TRY(format_rows(rows, count, p, slice, first, error));
        for (size_t i = 0; i < count; i += GS_SIPHASH_TEXTS)
            digest_rows(digests + i, rows + i, count - i);
        for (size_t i = 0; i < count; i++) {
            char hex[GS_DIGEST_HEX_SIZE];
            gs_digest_to_hex(hex, digests[i], true);
            gs_builder_append_text(prints, (gs_text){hex, sizeof hex});
        }
    }
    return GS_OK;
}

static gs_status print_slice(void *context, gs_slice *slice, gs_error *error)
{
    const printer *p = context;
    gs_builder *builder = &slice->other;
    size_t key_count = p->prints->type.child_count - 1;
    if (!builder->type)
        GS_TRY(gs_builder_init(builder, &p->prints->type, error));
    gs_formatter rows[BLOCK_ROWS] = {0};
    gs_status status = build_prints(&builder->children[key_count], rows, p, slice, error);
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        gs_formatter_free(&rows[i]);
    GS_TRY(status);
    for (size_t i = 0; i < key_count; i++)
        for (int64_t row = 0; row < slice->count; row++)
            gs_builder_append_cell(&builder->children[i], gs_slice_cell(slice, p->key_columns[i], row));
    gs_builder_end_nested(builder, (size_t)slice->count);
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

gs_status gs_fingerprint_rows(gs_table *prints, gs_input *batch, gs_key key, const char *column, const gs_host *host,
                              gs_error *error)
{
    printer p = {.prints = prints};
    gs_type type = {0};
    gs_walk walk = {.host = host, .type = &type, .context = &p, .work = print_slice, .into = prints, .input = *batch};
    *batch = (gs_input){0};
    gs_status status = gs_type_copy_plain(&type, &walk.input.type, NULL, error);
    if (status == GS_OK)
        status = prepare(&p, &type, key, column, error);
    status = gs_walk_finish(&walk, status, error);
    for (size_t i = 0; p.labels && i < type.child_count; i++)
        gs_buffer_free(&p.labels[i]);
    free(p.labels);
    free(p.order);
    free(p.key_columns);
    gs_type_free(&type);
    return status;
}
