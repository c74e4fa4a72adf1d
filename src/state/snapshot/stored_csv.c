/* For a merge the file is read as text, so that it can be written back as it was. Types only serve to match keys, and
 * for the rows that the caller gets or that move to Parquet. */
#include "state/snapshot/stored_csv.h"

#include <unistd.h>

#include "arrow/json_column.h"
#include "base/files/file.h"
#include "base/files/path.h"
#include "base/memory.h"
#include "read/reader.h"
#include "state/convert.h"
#include "text/json/write.h"
#include "text/number/numeral.h"

static gs_status check_last_line(const gs_stored *stored, gs_error *error)
{
    int fd;
    char last = 0;
    GS_TRY(gs_file_open_to_read(&fd, stored->path, error));
    bool is_whole = pread(fd, &last, 1, stored->found.st_size - 1) == 1 && last == '\n';
    close(fd);
    return is_whole ? GS_OK
                    : gs_fail(error, GS_ERROR_DATA,
                              "%s was cut short while it was written; to go on with the rows that it has, remove its "
                              "last line, or else restore an earlier copy",
                              stored->path);
}

gs_status gs_csv_metadata_path(char **path, const char *target, gs_error *error)
{
    /* A name that no pattern for snapshots matches. */
    const char *name = gs_path_name(target), *end = name;
    for (const char *at = name; (at = strstr(at, ".snapshot.")); at++)
        end = at;
    return gs_string_printf(path, error, "%.*s.%.*s.csv-metadata", (int)(name - target), target, (int)(end - name),
                            name);
}

gs_status gs_stored_read_csv_metadata(gs_stored *stored, gs_error *error)
{
    char *hidden, *current = NULL;
    gs_buffer json = {0};
    GS_TRY(gs_csv_metadata_path(&hidden, stored->target, error));
    gs_status status = gs_publish_resolve(&current, hidden, stored->host, error);
    if (status == GS_OK && current)
        status = gs_file_read_whole(&json, current, error);
    if (status == GS_OK)
        status = gs_error_locate(error, gs_snapshot_metadata_read(&stored->metadata, gs_buffer_text(&json), error),
                                 "%s", hidden);
    if (stored->metadata.size != stored->found.st_size)
        gs_snapshot_metadata_free(&stored->metadata);
    gs_names_free(&stored->metadata.unique); /* An editor can change a key and keep the size. */
    gs_buffer_free(&json);
    free(current);
    free(hidden);
    return status == GS_ERROR_NOT_FOUND ? GS_OK : status;
}

static gs_status scan(gs_stored *stored, const char *schema, const gs_snapshot_options *options, gs_error *error)
{
    gs_reader reader = {.host = stored->host ? *stored->host : (gs_host){0}};
    gs_read_options reading = {.dialect = options->dialect,
                               .schema = schema,
                               .paths = (const char *const *)&stored->path,
                               .path_count = 1,
                               .separator = ',',
                               .encoding = gs_stored_encoding(stored, options)};
    GS_TRY(gs_scan_open(&stored->scan, &reader, NULL, &reading, error));
    return gs_stored_take_type(stored, error);
}

/* As any CSV file is read, but what was stored as text stays so. */
static gs_status scan_to_read(gs_stored *stored, const gs_snapshot_options *options, gs_error *error)
{
    gs_buffer schema = {0};
    gs_names_free(&stored->metadata.json); /* Scripts expect such cells as text, and parse them themselves. */
    gs_buffer_append_string(&schema, "{\"properties\":{");
    for (size_t i = 0; i < stored->metadata.text.count; i++) {
        gs_json_write_key(&schema, stored->metadata.text.items[i]);
        gs_buffer_append_string(&schema, "{\"type\":\"string\"}");
    }
    gs_buffer_append(&schema, "}}", sizeof "}}");
    gs_status status = gs_buffer_check(&schema, error);
    if (status == GS_OK)
        status = scan(stored, schema.data, options, error);
    gs_buffer_free(&schema);
    return status;
}

/* What a column's cells have shown. These stats have no parts to free. */
typedef struct column_stats {
    gs_stats values;
    bool has_values, has_zone;
    bool has_padding, has_other_keys; /* 0100; and what is neither that, 100 nor 100.0. */
} column_stats;

/* What a column may turn out to be, other than text. */
typedef struct candidate {
    gs_type *type;
    bool as_scalars, as_datetimes, as_nested, as_integer_keys;
    bool allows_trailing_zeros; /* 1.50 is a number here, and not a code or a version. */
    bool is_in_batch;
    bool meets_versions; /* A text key of the batch has a point, so a stored 7.0 may be no integer. */
    column_stats stats;
} candidate;

typedef struct inference {
    candidate *columns;
    const char **names;
    size_t count;
} inference;

/* Whether a program would have written a number like this. 12E3 and 12e34 are codes, but 1e22 and 1.5E-11 are not. */
static bool may_be_number(gs_text text, bool allows_trailing_zeros)
{
    gs_numeral n;
    if (!gs_numeral_split(&n, text))
        return gs_text_trim(text).size == text.size;
    if (n.suffix.size > 0)
        return !gs_is_digit(n.suffix.data[1]) || (n.suffix.data[0] == 'e' && n.whole.size == 1 && n.exponent >= 16);
    return allows_trailing_zeros || n.fraction.size < 2 || n.fraction.data[n.fraction.size - 1] != '0';
}

static void add_key(column_stats *stats, const candidate *column, gs_text key)
{
    gs_text digits = gs_key_digits(key);
    stats->has_other_keys |= digits.size == 0 || (column->meets_versions && gs_text_ends_with(key, GS_TEXT(".0")));
    stats->has_padding |= digits.size > 0 && digits.data != key.data + (key.data[0] == '-');
}

static gs_status add_cell(column_stats *stats, const candidate *column, gs_text text, gs_json_parser *parser,
                          gs_error *error)
{
    static const gs_declaration exact = {.has_places = true, .places = GS_ALL_PLACES};
    gs_stats *values = &stats->values;
    gs_datetime datetime;
    const gs_json *value;
    stats->has_values = true;
    if (column->as_datetimes && gs_datetime_parse(&datetime, text, GS_ORDER_UNKNOWN) == GS_DATETIME_OK) {
        gs_stats_add_datetime(values, text);
        stats->has_zone |= datetime.has_zone;
    } else if (column->as_nested &&
               (gs_text_starts_with(text, GS_TEXT("{")) || gs_text_starts_with(text, GS_TEXT("[")))) {
        gs_status status = gs_json_parse(&value, parser, text, GS_JSON_OR_PYTHON, error);
        if (status == GS_ERROR_MEMORY)
            return status;
        values->kinds |= GS_HAS(status == GS_OK ? GS_JSON_OBJECT : GS_JSON_STRING);
    } else if (column->as_scalars && may_be_number(text, column->allows_trailing_zeros)) {
        gs_stats_add_text(values, text, &exact, false);
    } else {
        values->kinds |= GS_HAS(GS_JSON_STRING);
    }
    return GS_OK;
}

static gs_status infer_slice(void *context, gs_slice *slice, gs_error *error)
{
    const inference *all = context;
    column_stats *stats = gs_buffer_append_zeros(&slice->results, all->count * sizeof *stats);
    if (!stats)
        return gs_fail_memory(error);
    for (size_t i = 0; i < all->count; i++, stats++) {
        const candidate *column = &all->columns[i];
        for (int64_t row = 0; row < slice->count; row++) {
            gs_cell cell = gs_slice_cell(slice, i, row);
            bool is_text = stats->values.kinds & GS_HAS(GS_JSON_STRING);
            if (is_text && (!column->as_integer_keys || stats->has_other_keys))
                break;
            if (column->as_integer_keys && !gs_cell_is_null(cell))
                add_key(stats, column, gs_cell_text(cell));
            if (!is_text && !gs_cell_is_null(cell))
                GS_TRY(add_cell(stats, column, gs_cell_text(cell), &slice->formatter.parser, error));
        }
    }
    return GS_OK;
}

static gs_status merge_stats(void *context, gs_slice *slice, gs_error *error)
{
    const inference *all = context;
    const column_stats *later = (const column_stats *)(const void *)slice->results.data;
    for (size_t i = 0; i < all->count; i++, later++) {
        column_stats *stats = &all->columns[i].stats;
        GS_TRY(gs_stats_merge(&stats->values, &later->values, error));
        stats->has_values |= later->has_values;
        stats->has_zone |= later->has_zone;
        stats->has_padding |= later->has_padding;
        stats->has_other_keys |= later->has_other_keys;
    }
    return GS_OK;
}

static bool has_decimal_point(const gs_table *batch, size_t column)
{
    GS_TABLE_EACH_ROW (row, batch) {
        gs_cell cell = gs_cell_field(row, column);
        gs_text text = cell.type->kind == GS_KIND_TEXT && !gs_cell_is_null(cell) ? gs_cell_text(cell) : GS_TEXT("");
        if (memchr(text.data, '.', text.size))
            return true;
    }
    return false;
}

/* `given` is the batch's column, or NULL if that has no values. */
static candidate list_candidates(gs_type *column, const gs_type *given, const gs_snapshot_metadata *metadata,
                                 const gs_snapshot_options *options)
{
    bool is_key = gs_is_key_column(column, options);
    candidate c = {.type = column, .as_integer_keys = is_key && !metadata->version};
    if (gs_names_have_column(&metadata->text, column))
        return c;
    c.as_nested = gs_names_have_column(&metadata->json, column) ||
                  (given && (given->kind == GS_KIND_JSON || gs_kind_is_nested(given->kind)));
    c.as_datetimes =
        !c.as_nested && gs_names_have_column(&metadata->datetimes, column) && (!given || gs_is_moment(given));
    c.as_scalars = !c.as_datetimes && (!given || c.as_nested || gs_is_number(given) || given->kind == GS_KIND_BOOLEAN);
    if (given && gs_is_number(given)) /* So that inf, or NA alone, is no word. */
        c.stats.values.kinds = GS_HAS(GS_JSON_INTEGER);
    c.allows_trailing_zeros = metadata->version || (given && given->kind == GS_KIND_DECIMAL) ||
                              (!is_key && (given || options->use_csv || options->as_merged));
    return c;
}

static gs_status choose_type(const candidate *c, gs_stored *stored, gs_dialect dialect, gs_error *error)
{
    static const gs_declaration datetimes = {.kinds = GS_HAS(GS_JSON_STRING), .format = GS_FORMAT_DATE_TIME};
    gs_text name = gs_text_of(gs_type_name(c->type));
    if (c->as_integer_keys && !c->stats.has_other_keys) {
        GS_TRY(gs_names_add(NULL, &stored->metadata.unpadded, name, error));
        stored->metadata.inherited_rows = INT64_MAX;
        stored->has_padded_keys |= c->stats.has_padding;
    }
    if (c->stats.values.kinds == GS_HAS(GS_JSON_OBJECT) && !c->stats.values.facts) {
        c->type->kind = GS_KIND_JSON;
        return gs_names_add(NULL, &stored->metadata.json, name, error);
    }
    /* Gaps stay nulls until a frame is made. */
    gs_dialect_rules rules = {.most_decimal_digits = gs_dialect_rules_of(dialect)->most_decimal_digits};
    bool is_datetime = c->as_datetimes && !c->stats.values.kinds;
    gs_type chosen =
        gs_type_of_values(gs_choose_type(&c->stats.values, is_datetime ? &datetimes : NULL, &rules), c->type);
    chosen.zone = c->stats.has_zone ? "UTC" : NULL;
    if (c->is_in_batch && !c->stats.has_values) /* The batch's type then holds, even if it has no values either. */
        chosen = (gs_type){0};
    else if (chosen.kind == GS_KIND_TEXT)
        return GS_OK;
    gs_type text = *c->type;
    gs_status status = gs_type_copy(c->type, &chosen, text.name, error);
    gs_type_free(&text);
    return status;
}

static gs_status infer_types(inference *all, gs_stored *stored, const gs_table *batch, const gs_names *given,
                             const gs_snapshot_options *options, gs_error *error)
{
    gs_type *type = &stored->table.type, projected = {0};
    GS_TRY(gs_allocate(all->columns, type->child_count, error));
    GS_TRY(gs_allocate(all->names, type->child_count, error));
    for (gs_type *column = type->children; column < type->children + type->child_count; column++) {
        size_t place = gs_names_find(given, gs_text_of(gs_type_name(column)));
        bool has_values = place != GS_NO_INDEX && gs_table_has_values(batch, place);
        candidate c = list_candidates(column, has_values ? gs_type_values(&batch->type.children[place]) : NULL,
                                      &stored->metadata, options);
        c.is_in_batch = place != GS_NO_INDEX;
        c.meets_versions = c.as_integer_keys && has_values && has_decimal_point(batch, place);
        if (c.as_scalars || c.as_datetimes || c.as_nested || c.as_integer_keys) {
            all->names[all->count] = gs_type_name(column);
            all->columns[all->count++] = c;
        }
    }
    gs_names_free(&stored->metadata.json); /* The cells decide. */
    if (all->count == 0)
        return GS_OK;

    gs_key columns = {all->names, all->count};
    gs_walk walk = gs_stored_walk(stored, &projected);
    walk.context = all;
    walk.work = infer_slice;
    walk.consume = merge_stats;
    gs_status status = gs_key_type(&projected, columns, type, error);
    if (status == GS_OK)
        status = gs_stored_rows(&walk.input, stored, columns, error);
    status = gs_walk_finish(&walk, status, error);
    gs_type_free(&projected);
    for (size_t i = 0; i < all->count && status == GS_OK; i++)
        status = choose_type(&all->columns[i], stored, options->dialect, error);
    return status;
}

gs_status gs_stored_open_csv(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options,
                             gs_error *error)
{
    if (stored->is_stranded)
        GS_TRY(check_last_line(stored, error));
    GS_TRY(gs_stored_read_csv_metadata(stored, error));
    if (!batch)
        return scan_to_read(stored, options, error);

    /* The columns start as plain text, whatever the metadata says of them. */
    gs_snapshot_metadata metadata = stored->metadata;
    stored->metadata = (gs_snapshot_metadata){.version = metadata.version};
    gs_status status = scan(stored, "{\"additionalProperties\":{\"type\":\"string\"}}", options, error);
    stored->metadata = metadata;
    GS_TRY(status);

    inference all = {0};
    gs_names given = {0};
    status = gs_type_list_names(&given, &batch->type, error);
    if (status == GS_OK)
        status = infer_types(&all, stored, batch, &given, options, error);
    if (status == GS_OK)
        status = gs_snapshot_metadata_apply(&stored->metadata, &stored->table.type, error);
    gs_names_free(&given);
    free(all.columns);
    free(all.names);
    return status;
}
