#include "state/snapshot/stored_csv.h"

#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "read/reader.h"
#include "text/json/write.h"

#define MOST_INT64_DIGITS 18

static gs_status check_last_line(const gs_stored *stored, gs_error *error)
{
    int fd;
    char last = 0;
    GS_TRY(gs_file_open_to_read(&fd, stored->path, error));
    bool is_whole = pread(fd, &last, 1, stored->found.st_size - 1) == 1 && last == '\n';
    close(fd);
    return is_whole ? GS_OK : gs_fail(error, GS_ERROR_DATA, "%s was cut short while it was written", stored->path);
}

static gs_status scan(gs_stored *stored, const char *schema, const gs_snapshot_options *options, gs_error *error)
{
    gs_reader reader = {.host = stored->host ? *stored->host : (gs_host){0}};
    gs_read_options reading = {.habits = options->habits,
                               .schema = schema,
                               .paths = (const char *const *)&stored->path,
                               .path_count = 1,
                               .separator = ',',
                               .encoding = options->encoding};
    gs_scan_free(stored->scan);
    GS_TRY(gs_scan_open(&stored->scan, &reader, NULL, &reading, error));
    return gs_stored_take_type(stored, error);
}

/* How some keys are spelled. */
typedef struct spellings {
    bool has_point; /* 7.0 */
    bool has_other; /* Neither that nor 7. */
} spellings;

static void note_spelling(spellings *seen, gs_text key)
{
    bool has_point = gs_text_ends_with(key, GS_TEXT(".0"));
    gs_text number = {key.data, key.size - 2 * (size_t)has_point};
    gs_text digits = gs_text_from(number, gs_text_starts_with(number, GS_TEXT("-")));
    bool is_integer =
        digits.size > 0 && digits.size <= MOST_INT64_DIGITS && (digits.data[0] != '0' || number.size == 1);
    for (size_t i = 0; i < digits.size && is_integer; i++)
        is_integer = digits.data[i] >= '0' && digits.data[i] <= '9';
    seen->has_point |= has_point;
    seen->has_other |= !is_integer;
}

/* Reads a text column of the input, up to the first other spelling. */
static gs_status survey_keys(spellings *seen, gs_input *input, const char *name, const gs_host *host, gs_error *error)
{
    size_t column = gs_type_find(&input->type, name);
    gs_status status = GS_OK;
    for (bool goes_on = true; goes_on && status == GS_OK;) {
        struct ArrowArray batch = {0};
        if ((status = gs_host_check(host, error)) == GS_OK)
            status = gs_input_take(&batch, input, INT64_MAX, error);
        for (int64_t row = 0; batch.release && row < batch.length && !seen->has_other; row++) {
            gs_cell cell = gs_cell_at(&input->type.children[column], batch.children[column], row);
            if (!gs_cell_is_null(cell))
                note_spelling(seen, gs_cell_text(cell));
        }
        goes_on = batch.release && !seen->has_other;
        gs_array_release(&batch);
    }
    return status;
}

static bool has_decimal_point(const gs_table *batch, size_t column)
{
    for (size_t i = 0; i < gs_table_batch_count(batch); i++) {
        const struct ArrowArray *rows = gs_shared_array(gs_table_batch(batch, i));
        for (int64_t row = 0; row < rows->length; row++) {
            gs_cell cell = gs_cell_field(gs_cell_at(&batch->type, rows, row), column);
            if (!gs_cell_is_null(cell) && memchr(gs_cell_text(cell).data, '.', gs_cell_text(cell).size))
                return true;
        }
    }
    return false;
}

/* pandas writes the integer 7 as 7.0 if its column has a gap. Such a key is the batch's "7", unless a point in one of
 * the batch's keys, or any stored key that is no integer, shows that the column is one of text. */
static gs_status holds_pandas_integers(bool *holds, const gs_stored *stored, const gs_table *batch, size_t column,
                                       gs_error *error)
{
    const char *name = gs_type_name(&batch->type.children[column]);
    spellings seen = {0};
    gs_input input;
    *holds = false;
    if (has_decimal_point(batch, column))
        return GS_OK;
    gs_status status = gs_stored_rows(&input, stored, (gs_key){&name, 1}, error);
    if (status == GS_OK)
        status = survey_keys(&seen, &input, name, stored->host, error);
    gs_input_close(&input);
    *holds = seen.has_point && !seen.has_other;
    return status;
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
    while (count > 0 && strcmp(names[count - 1], name) != 0)
        count--;
    return count > 0;
}

/* The JSON Schema type to read a stored column with, or NULL to infer one. Inference would make 1.5 of the text "1.50",
 * and round a decimal. `column` is its place in the batch. */
static gs_status choose_type(const char **type, gs_stored *stored, const char *name, const gs_table *batch,
                             size_t column, const gs_snapshot_options *options, gs_error *error)
{
    if (column == GS_NO_INDEX || !gs_table_has_values(batch, column)) {
        *type = options->use_csv ? "string" : NULL;
        return options->use_csv ? gs_names_add(NULL, &stored->untyped, gs_text_of(name), error) : GS_OK;
    }
    gs_kind kind = gs_type_values(&batch->type.children[column])->kind;
    bool is_inferred = kind == GS_KIND_BOOLEAN || kind == GS_KIND_INT || kind == GS_KIND_UINT || kind == GS_KIND_FLOAT;
    bool is_key = is_among(name, options->keys, options->key_count) ||
                  is_among(name, options->replace_by, options->replace_by_count);
    bool is_integer = false;
    if (is_key && kind == GS_KIND_TEXT)
        GS_TRY(holds_pandas_integers(&is_integer, stored, batch, column, error));
    *type = is_inferred ? NULL : is_integer ? "integer" : "string";
    return GS_OK;
}

static gs_status write_schema(gs_buffer *schema, gs_stored *stored, const gs_table *batch, const gs_names *given,
                              const gs_snapshot_options *options, gs_error *error)
{
    gs_buffer_append_string(schema, "{\"properties\":{");
    for (size_t i = 0; i < stored->table.type.child_count; i++) {
        const char *type, *name = gs_type_name(&stored->table.type.children[i]);
        GS_TRY(choose_type(&type, stored, name, batch, gs_names_find(given, gs_text_of(name)), options, error));
        if (type) {
            gs_json_write_key(schema, gs_text_of(name));
            gs_buffer_printf(schema, "{\"type\":\"%s\"}", type);
        }
    }
    gs_buffer_append(schema, "}}", sizeof "}}");
    return gs_buffer_check(schema, error);
}

gs_status gs_stored_open_csv(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options,
                             gs_error *error)
{
    if (stored->is_stranded)
        GS_TRY(check_last_line(stored, error));
    if (!batch)
        return scan(stored, NULL, options, error);
    GS_TRY(scan(stored, "{\"additionalProperties\":{\"type\":\"string\"}}", options, error));
    gs_buffer schema = {0};
    gs_names given = {0};
    gs_status status = gs_type_list_names(&given, &batch->type, error);
    if (status == GS_OK)
        status = write_schema(&schema, stored, batch, &given, options, error);
    if (status == GS_OK)
        status = scan(stored, schema.data, options, error);
    gs_names_free(&given);
    gs_buffer_free(&schema);
    return status;
}
