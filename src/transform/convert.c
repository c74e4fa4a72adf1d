/* Converting the columns of a host's frame. */
#include "gluestick/transform.h"

#include "arrow/table.h"
#include "base/memory.h"
#include "read/reader.h"

/* Arrow counts zoned ticks in UTC, and so does this library those without a zone. Only the label changes. */
static gs_status label_as_utc(gs_type *table, gs_error *error)
{
    for (size_t i = 0; i < table->child_count; i++) {
        gs_type *column = &table->children[i];
        if (column->kind != GS_KIND_TIMESTAMP)
            continue;
        free(column->zone);
        GS_TRY(gs_string_copy(&column->zone, "UTC", error));
    }
    return GS_OK;
}

gs_status gs_convert_columns(struct ArrowArrayStream *converted, struct ArrowArrayStream *rows, const gs_host *host,
                             const gs_read_options *options, gs_error *error)
{
    struct ArrowArrayStream cast;
    GS_TRY(gs_cast(&cast, rows, &(gs_reader){.host = host ? *host : (gs_host){0}}, NULL, options, false, error));
    gs_table table = {0};
    gs_status status = gs_table_collect(&table, &cast, error);
    if (status == GS_OK)
        status = label_as_utc(&table.type, error);
    if (status == GS_OK)
        status = gs_table_stream(converted, &table, error);
    gs_table_free(&table);
    return status;
}
