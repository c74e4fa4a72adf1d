/* Settling a column's type. The tap's own definition stands where the values fit it. Otherwise it is widened, since
 * a reader would stop at those values or change them. */
#include "catalog/declaration.h"
#include "catalog/document.h"
#include "catalog/schema/write.h"
#include "singer/load/load.h"

#define STRINGS GS_HAS(GS_JSON_STRING)

typedef struct settling {
    gs_load *load;
    gs_loaded_stream *stream;
    gs_loaded_column *column;
    const char *name;
    gs_schema schema;
} settling;

unsigned gs_string_bits(gs_text text, unsigned known)
{
    const unsigned of_precision = GS_FACT_BITS(GS_FACT_PAST_MICROS | GS_FACT_PAST_NANOS | GS_FACT_FAR_TIME);
    gs_datetime time;
    if (known & GS_FACT_BITS(GS_FACT_NOT_DATETIME) ||
        ((known & of_precision) == of_precision && gs_datetime_parse(&time, text, GS_ORDER_UNKNOWN) == GS_DATETIME_OK &&
         !time.shows))
        return STRINGS;
    gs_stats stats = {0};
    gs_stats_add_datetime(&stats, text);
    /* Which of day and month comes first may be clear in this sync and not in the next, so such dates stay text. */
    if (stats.facts & (GS_FACT_DAY_FIRST | GS_FACT_MONTH_FIRST | GS_FACT_EITHER_ORDER))
        stats.facts = GS_FACT_NOT_DATETIME;
    return STRINGS | GS_FACT_BITS(stats.facts);
}

unsigned gs_number_bits(gs_text text, gs_json_kind kind, unsigned known)
{
    gs_stats stats = {.facts = known >> GS_FACT_SHIFT};
    gs_stats_add_number(&stats, text, GS_ALL_PLACES);
    return GS_HAS(kind) | (GS_FACT_BITS(stats.facts) & ~known);
}

/* At the first line that had one of the bits. */
static void warn(const settling *s, unsigned bits, const char *message)
{
    gs_singer_reader *reader = &s->load->reader;
    reader->line = reader->counts.line_count;
    for (bits &= s->column->shown; bits; bits &= bits - 1)
        if (s->column->first_lines[__builtin_ctz(bits)] < reader->line)
            reader->line = s->column->first_lines[__builtin_ctz(bits)];
    gs_problem(reader, GS_PROBLEM_WARNING, &s->stream->stream, s->name, "%s", message);
}

static gs_stats stats_of(unsigned bits)
{
    return (gs_stats){.kinds = bits & GS_KIND_BITS, .facts = bits >> GS_FACT_SHIFT};
}

static unsigned find_misfits(const gs_declaration *declared, unsigned bits)
{
    unsigned misfits = 0;
    for (; bits; bits &= bits - 1) {
        gs_declaration widened = *declared;
        gs_stats alone = stats_of(bits & -bits);
        misfits |= gs_declaration_widen(&widened, &alone) ? bits & -bits : 0;
    }
    return misfits;
}

/* What the stream's earlier files may hold. */
static unsigned bits_allowed_by(const gs_shape *shape)
{
    gs_declaration declared = gs_shape_declaration(shape);
    bool has_any_text =
        declared.kinds & STRINGS && (declared.format != GS_FORMAT_DATE_TIME || declared.allows_any_text);
    return declared.kinds | GS_FACT_BITS(declared.kinds & GS_HAS(GS_JSON_NUMBER) ? GS_FACT_FRACTION : 0) |
           GS_FACT_BITS(has_any_text ? GS_FACT_NOT_DATETIME : 0);
}

static gs_status write_definition(gs_buffer *out, const gs_declaration *declared, gs_error *error)
{
    unsigned kinds = declared->kinds ? declared->kinds : STRINGS;
    out->size = 0;
    gs_buffer_append_text(out, kinds & STRINGS ? GS_TEXT("{\"type\":[\"string\",") : GS_TEXT("{\"type\":["));
    for (unsigned kind = 0; kind <= GS_JSON_OBJECT; kind++)
        if (kinds & ~STRINGS & GS_HAS(kind))
            gs_buffer_printf(out, "\"%s\",", gs_json_kind_names[kind]);
    gs_buffer_append_text(out, GS_TEXT("\"null\"]"));
    if (declared->format && !declared->allows_any_text)
        gs_buffer_printf(out, ",\"format\":\"%s\"", gs_format_names[declared->format]);
    gs_buffer_append_char(out, '}');
    return gs_buffer_check(out, error);
}

/* Text, as written, wherever a type would change a value. */
static gs_value_kind choose_storage(gs_declaration declared, const gs_stats *stats)
{
    declared.prefers_digits = true;
    gs_value_kind kind = gs_choose_type(stats, &declared, gs_dialect_rules_of(GS_DIALECT_ARROW)).kind;
    if (kind == GS_VALUE_DATETIME)
        return stats->facts & (GS_FACT_PAST_MICROS | GS_FACT_PAST_NANOS | GS_FACT_NULL_WORD) ? GS_VALUE_TEXT : kind;
    return kind == GS_VALUE_INTEGER || kind == GS_VALUE_DOUBLE || kind == GS_VALUE_BOOLEAN ? kind : GS_VALUE_TEXT;
}

/* A field that the tap gave no type keeps the one that it had, so that its type does not depend on the sync. */
static gs_status read_definition(settling *s, const gs_shape *in_catalog, gs_error *error)
{
    gs_buffer *definition = &s->column->definition;
    if (!s->column->is_typed && !gs_shape_is_open(in_catalog)) {
        definition->size = 0;
        gs_schema_write_plain(definition, in_catalog);
    }
    GS_TRY(gs_buffer_check(definition, error));
    if (definition->size == 0)
        return GS_OK;
    return gs_schema_parse(&s->schema, gs_buffer_text(definition), "a field's schema", error);
}

static gs_status settle_column(settling *s, const gs_shape *in_catalog, gs_error *error)
{
    gs_loaded_column *column = s->column;
    if (column->definition.size == 0 && s->stream->schema_line.size > 0)
        warn(s, GS_KIND_BITS, "the SCHEMA lacks this field, so it is added to the catalog");
    GS_TRY(read_definition(s, in_catalog, error));

    gs_declaration declared = gs_shape_declaration(&s->schema.shape);
    unsigned earlier = s->stream->has_earlier_files ? bits_allowed_by(in_catalog) : 0;
    if (s->stream->has_others_files && in_catalog && gs_shape_is_open(in_catalog))
        earlier = STRINGS | GS_FACT_BITS(GS_FACT_NOT_DATETIME);
    unsigned misfits = find_misfits(&declared, column->shown | earlier);
    if (declared.kinds && misfits)
        warn(s, misfits,
             misfits & column->shown
                 ? "the value does not fit the field's last type, so the catalog gets a wider one"
                 : "earlier files have another type for the field, so the catalog gets one that fits both");
    gs_stats all = stats_of(column->shown | earlier), own = stats_of(column->shown);
    /* Earlier values were never meant to meet the later bounds, or the later types of what they hold. */
    bool is_outdated = column->was_redefined && (s->schema.shape.has_limits || own.kinds & GS_HAS_CONTAINERS);
    if (gs_declaration_widen(&declared, &all) || is_outdated || column->definition.size == 0)
        GS_TRY(write_definition(&column->definition, &declared, error));

    column->storage = choose_storage(declared, &own);
    if (gs_declared_kind(&declared) == GS_VALUE_DATETIME && !declared.allows_any_text && own.facts & GS_FACT_NULL_WORD)
        warn(s, GS_FACT_BITS(GS_FACT_NULL_WORD), "targets refuse an empty or zero date-time, so it is read as null");
    return GS_OK;
}

gs_status gs_load_settle_types(gs_load *load, gs_loaded_stream *stream, const gs_catalog *catalog, gs_error *error)
{
    gs_shape listed = {0};
    gs_status status = gs_catalog_shape(&listed, catalog, stream->stream.tally.name, error);
    if (status == GS_ERROR_NOT_FOUND)
        status = GS_OK;
    for (size_t i = 0; status == GS_OK && i < stream->names.count; i++) {
        gs_text name = stream->names.items[i];
        settling s = {.load = load, .stream = stream, .column = gs_loaded_column_at(stream, i), .name = name.data};
        status = settle_column(&s, gs_shape_property(&listed, name), error);
        gs_schema_free(&s.schema);
    }
    gs_shape_free(&listed);
    return status;
}
