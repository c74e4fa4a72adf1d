/* Settling a column's type. The tap's own definition stands where the values fit it. Otherwise it is widened, since
 * a reader would stop at those values or change them. */
#include "catalog/document.h"
#include "catalog/schema.h"
#include "singer/load/load.h"

#define STRINGS GS_HAS(GS_JSON_STRING)
#define INTEGERS GS_HAS(GS_JSON_INTEGER)
#define FRACTIONS GS_HAS(GS_JSON_NUMBER)

typedef struct settling {
    gs_load *load;
    gs_loaded_stream *stream;
    gs_loaded_column *column;
    const char *name;
    gs_document document;
    gs_shape declared;
    unsigned earlier_traits; /* That the stream's earlier files may have. */
    unsigned kinds;          /* Without null. */
    gs_format format;
} settling;

static bool has(const settling *s, unsigned trait)
{
    return s->column->traits & GS_HAS(trait);
}

/* At the first line that had one of the traits. */
static void warn(const settling *s, unsigned traits, const char *message)
{
    gs_singer_reader *reader = &s->load->reader;
    reader->line = reader->counts.line_count;
    for (unsigned trait = 0; trait < GS_TRAIT_COUNT; trait++)
        if (traits & s->column->traits & GS_HAS(trait) && s->column->first_lines[trait] < reader->line)
            reader->line = s->column->first_lines[trait];
    gs_problem(reader, GS_PROBLEM_WARNING, &s->stream->stream, s->name, "%s", message);
}

/* The traits of the values that the declared type does not allow. */
static unsigned find_misfits(const settling *s)
{
    unsigned allowed = s->kinds | (s->kinds & GS_HAS_NUMBERS ? GS_HAS_NUMBERS : 0);
    unsigned misfits = GS_KIND_TRAITS & ~allowed;
    if ((s->kinds & GS_HAS_NUMBERS) == INTEGERS)
        misfits |= GS_HAS(GS_TRAIT_FRACTION);
    if (s->format == GS_FORMAT_DATE_TIME)
        misfits |= GS_HAS(GS_TRAIT_NO_TIME);
    return misfits & (s->column->traits | s->earlier_traits);
}

static unsigned traits_allowed_by(const gs_shape *shape)
{
    unsigned traits = gs_shape_is_open(shape) ? STRINGS : shape->kinds & ~GS_HAS(GS_JSON_NULL);
    if (traits & FRACTIONS)
        traits |= GS_HAS(GS_TRAIT_FRACTION);
    if (traits & STRINGS && shape->format != GS_FORMAT_DATE_TIME)
        traits |= GS_HAS(GS_TRAIT_NO_TIME);
    return traits;
}

static void widen(settling *s, unsigned misfits)
{
    s->kinds |= misfits & GS_KIND_TRAITS;
    if (misfits & GS_HAS(GS_TRAIT_FRACTION))
        s->kinds |= FRACTIONS;
    if (s->kinds & FRACTIONS)
        s->kinds &= ~INTEGERS;
    if (s->kinds == 0)
        s->kinds = STRINGS;
    if (s->format != GS_FORMAT_DECIMAL && (s->kinds != STRINGS || misfits & GS_HAS(GS_TRAIT_NO_TIME)))
        s->format = GS_FORMAT_NONE;
}

static gs_status write_definition(const settling *s, gs_error *error)
{
    gs_buffer *out = &s->column->definition;
    out->size = 0;
    gs_buffer_append_text(out, s->kinds & STRINGS ? GS_TEXT("{\"type\":[\"string\",") : GS_TEXT("{\"type\":["));
    for (unsigned kind = 0; kind <= GS_JSON_OBJECT; kind++)
        if (s->kinds & ~STRINGS & GS_HAS(kind))
            gs_buffer_printf(out, "\"%s\",", gs_json_kind_names[kind]);
    gs_buffer_append_text(out, GS_TEXT("\"null\"]"));
    if (s->format)
        gs_buffer_printf(out, ",\"format\":\"%s\"", gs_format_names[s->format]);
    gs_buffer_append_char(out, '}');
    return gs_buffer_check(out, error);
}

static bool is_mixed(unsigned kinds)
{
    return kinds & (kinds - 1) && kinds & ~GS_HAS_NUMBERS && kinds & ~GS_HAS_CONTAINERS;
}

static gs_storage choose_storage(const settling *s)
{
    if (s->format == GS_FORMAT_DECIMAL)
        return GS_STORE_TEXT;
    if (s->kinds == STRINGS && s->format == GS_FORMAT_DATE_TIME)
        return has(s, GS_TRAIT_PAST_TIMESTAMP) ? GS_STORE_TEXT : GS_STORE_TIMESTAMP;
    if (s->kinds == INTEGERS)
        return has(s, GS_TRAIT_PAST_INT64) ? GS_STORE_TEXT : GS_STORE_INT64;
    if (!(s->kinds & ~GS_HAS_NUMBERS))
        return has(s, GS_TRAIT_PAST_DOUBLE) ? GS_STORE_TEXT : GS_STORE_DOUBLE;
    return s->kinds == GS_HAS(GS_JSON_BOOLEAN) ? GS_STORE_BOOLEAN : GS_STORE_TEXT;
}

static gs_status read_definition(settling *s, const gs_shape *in_catalog, gs_error *error)
{
    gs_buffer *definition = &s->column->definition;
    if (definition->size == 0 && in_catalog)
        gs_schema_write_plain(definition, in_catalog);
    GS_TRY(gs_buffer_check(definition, error));
    if (definition->size == 0)
        return GS_OK;
    GS_TRY(gs_document_parse(&s->document, gs_buffer_text(definition), "a field's schema", error));
    GS_TRY(gs_shape_compile(&s->declared, s->document.root, error));
    s->format = s->declared.format;
    if (!gs_shape_is_open(&s->declared))
        s->kinds = s->declared.kinds & ~GS_HAS(GS_JSON_NULL);
    return GS_OK;
}

static gs_status settle_column(settling *s, const gs_shape *in_catalog, gs_error *error)
{
    gs_loaded_column *column = s->column;
    if (column->definition.size == 0 && s->stream->schema_line.size > 0)
        warn(s, GS_KIND_TRAITS, "the SCHEMA lacks this field, so it is added to the catalog");
    GS_TRY(read_definition(s, in_catalog, error));

    if (in_catalog && s->stream->has_earlier_files)
        s->earlier_traits = traits_allowed_by(in_catalog);
    bool is_typed = s->kinds != 0;
    unsigned misfits = find_misfits(s), scalars = GS_HAS(GS_JSON_BOOLEAN) | GS_HAS_NUMBERS;
    if (is_typed && misfits)
        warn(s, misfits,
             misfits & column->traits
                 ? "the value does not fit the field's last type, so the catalog gets a wider one"
                 : "earlier files have another type for the field, so the catalog gets one that fits both");
    /* Earlier values were never meant to meet the later bounds, or the later types of what they hold. */
    bool is_outdated = column->was_redefined && (s->declared.has_limits || column->traits & GS_HAS_CONTAINERS);
    if (misfits || is_outdated || column->definition.size == 0) {
        widen(s, misfits);
        GS_TRY(write_definition(s, error));
    }

    column->storage = s->kinds ? choose_storage(s) : GS_STORE_TEXT;
    if (is_mixed(s->kinds) && column->traits & scalars && s->format != GS_FORMAT_DECIMAL)
        warn(s, scalars, "the field has several types, so its numbers and booleans will be read as text");
    if (has(s, GS_TRAIT_EMPTY) && !s->load->parquet)
        warn(s, GS_HAS(GS_TRAIT_EMPTY),
             "empty strings are written as \"\", but CSV is read with them as null; Parquet keeps them");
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
        gs_shape_free(&s.declared);
        gs_document_free(&s.document);
    }
    gs_shape_free(&listed);
    return status;
}
