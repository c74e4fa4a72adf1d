/* Parquet, through the host's port. */
#include <stdlib.h>

#include "parquet/pandas.h"
#include "parquet/port.h"
#include "write/formats.h"
#include "write/keys.h"
#include "write/storable.h"

gs_status gs_write_parquet(const gs_draft *draft, const char *path, gs_input *input,
                           const gs_parquet_write_options *file, const gs_export_options *options, gs_error *error)
{
    struct ArrowArrayStream rows;
    GS_TRY(gs_storable_rows(&rows, input, options->stringify_objects, options->host, error));
    return gs_parquet_write(draft->path, path, &rows, file, options->host, error);
}

gs_status gs_export_parquet(const gs_draft *draft, const char *path, gs_input *input, const gs_strings *keys,
                            const gs_export_options *options, gs_error *error)
{
    gs_buffer list = {0};
    gs_names nullable = {0};
    char *names = NULL, *pandas = NULL;
    gs_keys_write(&list, keys);
    gs_status status = gs_buffer_take_string(&names, &list, error);
    for (size_t i = 0; i < options->nullable_count && status == GS_OK; i++)
        status = gs_names_add(NULL, &nullable, gs_text_of(options->nullable_columns[i]), error);
    if (status == GS_OK)
        status = gs_pandas_metadata_write(&pandas, &nullable, &input->type, error);
    gs_pair pairs[] = {{"key_properties", names}, {GS_PANDAS_KEY, pandas}};
    gs_parquet_write_options file = {pairs, pandas ? 2 : 1, .group_rows = options->row_group_size};
    if (status == GS_OK)
        status = gs_write_parquet(draft, path, input, &file, options, error);
    gs_names_free(&nullable);
    free(names);
    free(pandas);
    return status;
}
