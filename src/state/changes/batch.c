#include "state/changes/batch.h"

#include "base/memory.h"
#include "state/changes/fingerprint.h"
#include "state/changes/pending.h"

static gs_status print_rows(gs_printed_batch *b, gs_input *input, const char *target, gs_error *error)
{
    int64_t ready;
    GS_TRY(gs_input_peek(&ready, input, error));
    gs_status status = ready > 0 ? gs_key_check(b->key, &input->type, "the batch", "a key", error) : GS_OK;
    for (size_t i = 0; i < b->key.count; i++)
        if (strcmp(b->key.names[i], GS_HASH_COLUMN) == 0 || strcmp(b->key.names[i], GS_OWN_HASH_COLUMN) == 0)
            status = gs_fail(error, GS_ERROR_ARGUMENT, "a key cannot be named \"%s\", as the fingerprints are",
                             b->key.names[i]);
    if (status == GS_OK)
        status = gs_fingerprint_rows(&b->table, input, b->key, GS_HASH_COLUMN, b->options->host, error);
    if (status == GS_OK)
        status = gs_prints_read(&b->prints, &b->table, &b->table.type, b->key, b->options->host, error);
    return gs_error_locate(error, status, "%s", target);
}

gs_status gs_printed_batch_open(gs_printed_batch *b, const char *folder, const char *name,
                                struct ArrowArrayStream *rows, bool keeps_rows, const gs_snapshot_options *options,
                                gs_error *error)
{
    static const gs_snapshot_options defaults;
    char *target = NULL;
    gs_input input = {0};
    *b = (gs_printed_batch){.options = options ? options : &defaults};
    b->key = (gs_key){b->options->keys, b->options->key_count};
    keeps_rows |= !b->options->legacy_rows;
    gs_status status = keeps_rows ? gs_table_collect(&b->rows, rows, error) : gs_input_open_table(&input, rows, error);
    if (status == GS_OK && keeps_rows)
        status = gs_table_open(&input, &b->rows, error);
    if (status == GS_OK)
        status = gs_string_printf(&b->name, error, "%s" GS_HASH_SUFFIX, name);
    if (status == GS_OK)
        status = gs_stored_target(&target, folder, b->name, b->options->use_csv, error);
    if (status == GS_OK)
        status = print_rows(b, &input, target, error);
    gs_input_close(&input);
    free(target);
    return status;
}

gs_status gs_printed_batch_legacy(gs_legacy_print **prints, const gs_printed_batch *b, const uint8_t *wanted,
                                  gs_error *error)
{
    const gs_snapshot_options *options = b->options;
    GS_TRY(gs_allocate(*prints, b->prints.count, error));
    if (!options->legacy_rows)
        return gs_legacy_fingerprints(*prints, &b->rows, wanted, options->host, error);
    struct ArrowArrayStream rows;
    gs_table given = {0};
    GS_TRY(options->legacy_rows(&rows, options->legacy_rows_context, error));
    gs_status status = gs_table_collect(&given, &rows, error);
    if (status == GS_OK && given.row_count != b->prints.count)
        status = gs_fail(error, GS_ERROR_ARGUMENT, "the batch changed while it was being read");
    if (status == GS_OK)
        status = gs_legacy_fingerprints(*prints, &given, wanted, options->host, error);
    gs_table_free(&given);
    return status;
}

void gs_printed_batch_free(gs_printed_batch *b)
{
    gs_table_free(&b->rows);
    gs_table_free(&b->table);
    gs_prints_free(&b->prints);
    free(b->name);
}
