/* gs_type to and from ArrowSchema. */
#include "arrow/types/adapt.h"
#include "arrow/types/metadata.h"
#include "arrow/types/type.h"
#include "base/memory.h"

typedef struct format {
    const char *text; /* One that ends with ":" is followed by parameters. */
    gs_kind kind;
    gs_layout layout;
    int32_t width;
    int64_t ticks_per_second;
} format;

#define FIXED GS_LAYOUT_FIXED
static const format formats[] = {
    {"vu", GS_KIND_TEXT, GS_LAYOUT_VIEWS, 0, 0},
    {"u", GS_KIND_TEXT, GS_LAYOUT_OFFSETS_32, 0, 0},
    {"U", GS_KIND_TEXT, GS_LAYOUT_OFFSETS_64, 0, 0},
    {"n", GS_KIND_NULL, FIXED, 0, 0},
    {"b", GS_KIND_BOOLEAN, FIXED, 0, 0},
    {"l", GS_KIND_INT, FIXED, 8, 0},
    {"i", GS_KIND_INT, FIXED, 4, 0},
    {"s", GS_KIND_INT, FIXED, 2, 0},
    {"c", GS_KIND_INT, FIXED, 1, 0},
    {"L", GS_KIND_UINT, FIXED, 8, 0},
    {"I", GS_KIND_UINT, FIXED, 4, 0},
    {"S", GS_KIND_UINT, FIXED, 2, 0},
    {"C", GS_KIND_UINT, FIXED, 1, 0},
    {"g", GS_KIND_FLOAT, FIXED, 8, 0},
    {"f", GS_KIND_FLOAT, FIXED, 4, 0},
    {"e", GS_KIND_FLOAT, FIXED, 2, 0},
    {"tss:", GS_KIND_TIMESTAMP, FIXED, 8, 1},
    {"tsm:", GS_KIND_TIMESTAMP, FIXED, 8, 1000},
    {"tsu:", GS_KIND_TIMESTAMP, FIXED, 8, GS_MICROS_PER_SECOND},
    {"tsn:", GS_KIND_TIMESTAMP, FIXED, 8, GS_NANOS_PER_SECOND},
    {"tdD", GS_KIND_DATE, FIXED, 4, 0},
    {"tdm", GS_KIND_DATE, FIXED, 8, 1000},
    {"tts", GS_KIND_TIME, FIXED, 4, 1},
    {"ttm", GS_KIND_TIME, FIXED, 4, 1000},
    {"ttu", GS_KIND_TIME, FIXED, 8, GS_MICROS_PER_SECOND},
    {"ttn", GS_KIND_TIME, FIXED, 8, GS_NANOS_PER_SECOND},
    {"tDs", GS_KIND_DURATION, FIXED, 8, 1},
    {"tDm", GS_KIND_DURATION, FIXED, 8, 1000},
    {"tDu", GS_KIND_DURATION, FIXED, 8, GS_MICROS_PER_SECOND},
    {"tDn", GS_KIND_DURATION, FIXED, 8, GS_NANOS_PER_SECOND},
    {"d:", GS_KIND_DECIMAL, FIXED, 0, 0},
    {"vz", GS_KIND_BYTES, GS_LAYOUT_VIEWS, 0, 0},
    {"z", GS_KIND_BYTES, GS_LAYOUT_OFFSETS_32, 0, 0},
    {"Z", GS_KIND_BYTES, GS_LAYOUT_OFFSETS_64, 0, 0},
    {"w:", GS_KIND_BYTES, FIXED, 0, 0},
    {"+l", GS_KIND_LIST, GS_LAYOUT_OFFSETS_32, 0, 0},
    {"+L", GS_KIND_LIST, GS_LAYOUT_OFFSETS_64, 0, 0},
    {"+w:", GS_KIND_LIST, FIXED, 0, 0},
    {"+m", GS_KIND_MAP, GS_LAYOUT_OFFSETS_32, 0, 0},
    {"+s", GS_KIND_STRUCT, FIXED, 0, 0},
};

/* Each is read as the ordinary format that has the same buffers and children, or nearly. */
static const struct {
    const char *text, *ordinary;
    gs_foreign foreign;
} foreign_formats[] = {
    {"+vl", "+l", GS_FOREIGN_LIST_VIEW}, {"+vL", "+L", GS_FOREIGN_LIST_VIEW}, {"+r", "+s", GS_FOREIGN_RUN_END},
    {"tiM", "w:4", GS_FOREIGN_INTERVAL}, {"tiD", "w:8", GS_FOREIGN_INTERVAL}, {"tin", "w:16", GS_FOREIGN_INTERVAL},
};
#undef FIXED

#define OMITS_NULLS "gluestick.nulls"
#define IS_OPTIONAL "gluestick.optional"
#define HOLDS_DECIMALS "gluestick.decimals"

static const char *parameters_of(const char *text)
{
    const char *colon = strchr(text, ':');
    return colon ? colon + 1 : NULL;
}

/* Reads the next of the numbers in "38,2,128". */
static int32_t take_number(const char **at, int32_t otherwise)
{
    char *end;
    long number = strtol(*at, &end, 10);
    if (end == *at)
        return otherwise;
    *at = *end == ',' ? end + 1 : end;
    return (int32_t)number;
}

static gs_status parse_format(gs_type *type, const char *text, gs_error *error)
{
    for (size_t i = 0; i < GS_COUNT(foreign_formats); i++) {
        if (strcmp(text, foreign_formats[i].text) == 0) {
            type->foreign = foreign_formats[i].foreign;
            text = foreign_formats[i].ordinary;
        }
    }
    const char *parameters = parameters_of(text);
    gs_text head = parameters ? gs_text_between(text, parameters) : gs_text_of(text);
    const format *found = formats;
    while (found < formats + GS_COUNT(formats) && !gs_text_is(head, found->text))
        found++;
    if (found == formats + GS_COUNT(formats))
        return gs_fail(error, GS_ERROR_DATA, "column %s has the Arrow type %s, which is not supported",
                       GS_QUOTE_STRING(gs_type_name(type)), GS_QUOTE_STRING(text));

    type->kind = found->kind;
    type->layout = found->layout;
    type->width = found->width;
    type->ticks_per_second = found->ticks_per_second;
    if (!parameters)
        return GS_OK;
    if (type->kind == GS_KIND_TIMESTAMP)
        return *parameters ? gs_string_copy(&type->zone, parameters, error) : GS_OK;
    if (type->kind == GS_KIND_DECIMAL) {
        type->precision = take_number(&parameters, 0);
        type->scale = take_number(&parameters, 0);
        type->width = take_number(&parameters, 128) / 8;
    } else {
        type->width = take_number(&parameters, 0);
    }
    return GS_OK;
}

/* What gs_type has a member for is taken out of the metadata, so that the member alone decides. */
static gs_status read_metadata(gs_type *type, const char *metadata, gs_error *error)
{
    GS_TRY(gs_metadata_copy(&type->metadata, metadata, error));
    type->omits_nulls = type->kind == GS_KIND_STRUCT && gs_metadata_get(metadata, OMITS_NULLS).data;
    type->holds_decimals = type->kind == GS_KIND_TEXT && gs_metadata_get(metadata, HOLDS_DECIMALS).data;
    type->is_optional = gs_metadata_get(metadata, IS_OPTIONAL).data;
    GS_TRY(gs_metadata_set(&type->metadata, IS_OPTIONAL, (gs_text){0}, error));
    GS_TRY(gs_metadata_set(&type->metadata, OMITS_NULLS, (gs_text){0}, error));
    GS_TRY(gs_metadata_set(&type->metadata, HOLDS_DECIMALS, (gs_text){0}, error));

    gs_text extension = gs_metadata_get(metadata, GS_EXTENSION_NAME);
    if (!extension.data)
        return GS_OK;
    if (type->foreign || type->kind == GS_KIND_DICTIONARY || type->kind == GS_KIND_NULL)
        return gs_fail(error, GS_ERROR_DATA, "column %s has the Arrow extension type %s, which is not supported",
                       GS_QUOTE_STRING(gs_type_name(type)), GS_QUOTE(extension));
    if (gs_text_is(extension, "arrow.json") && type->kind == GS_KIND_TEXT) {
        type->kind = GS_KIND_JSON;
    } else if (gs_text_is(extension, "arrow.uuid") && type->kind == GS_KIND_BYTES) {
        type->foreign = GS_FOREIGN_UUID;
    } else if (gs_text_is(extension, "arrow.bool8") && type->kind == GS_KIND_INT) {
        type->foreign = GS_FOREIGN_BOOL8;
    } else {
        type->storage = type->kind;
        type->kind = GS_KIND_EXTENSION;
        return GS_OK;
    }
    GS_TRY(gs_metadata_set(&type->metadata, GS_EXTENSION_NAME, (gs_text){0}, error));
    return gs_metadata_set(&type->metadata, GS_EXTENSION_PARAMETERS, (gs_text){0}, error);
}

static gs_status import_tree(gs_type *type, const struct ArrowSchema *schema, int depth, gs_error *error)
{
    if (depth > GS_MAX_DEPTH)
        return gs_fail(error, GS_ERROR_LIMIT, "a column is nested more than %d deep", GS_MAX_DEPTH);
    GS_TRY(gs_string_copy(&type->name, schema->name, error));
    GS_TRY(parse_format(type, schema->format, error));
    type->flags = schema->flags & ~ARROW_FLAG_NULLABLE;
    if (schema->dictionary) {
        type->is_unsigned_index = type->kind == GS_KIND_UINT;
        GS_TRY(gs_type_nest(type, GS_KIND_DICTIONARY, 1, error));
    } else if (schema->n_children > 0) {
        GS_TRY(gs_type_nest(type, type->kind, (size_t)schema->n_children, error));
    }
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(import_tree(&type->children[i], schema->dictionary ? schema->dictionary : schema->children[i], depth + 1,
                           error));
    return read_metadata(type, schema->metadata, error);
}

gs_status gs_type_import_foreign(gs_type *type, const struct ArrowSchema *schema, gs_error *error)
{
    return import_tree(type, schema, 0, error);
}

gs_status gs_type_import(gs_type *type, const struct ArrowSchema *schema, gs_error *error)
{
    gs_type given = {0};
    gs_status status = import_tree(&given, schema, 0, error);
    if (status == GS_OK)
        status = gs_type_adapt(type, &given, error);
    gs_type_free(&given);
    return status;
}

static gs_status write_format(char **text, const gs_type *type, gs_error *error)
{
    gs_kind kind = gs_type_storage(type);
    if (kind == GS_KIND_DICTIONARY)
        kind = type->is_unsigned_index ? GS_KIND_UINT : GS_KIND_INT;
    for (const format *f = formats; f < formats + GS_COUNT(formats); f++) {
        if (f->kind != kind || f->layout != type->layout || f->ticks_per_second != type->ticks_per_second ||
            (f->width && f->width != type->width))
            continue;
        if (kind == GS_KIND_DECIMAL && type->width == 16)
            return gs_string_printf(text, error, "d:%d,%d", type->precision, type->scale);
        if (kind == GS_KIND_DECIMAL)
            return gs_string_printf(text, error, "d:%d,%d,%d", type->precision, type->scale, 8 * type->width);
        if (kind != GS_KIND_TIMESTAMP && parameters_of(f->text))
            return gs_string_printf(text, error, "%s%d", f->text, type->width);
        return gs_string_printf(text, error, "%s%s", f->text, type->zone ? type->zone : "");
    }
    return gs_fail(error, GS_ERROR_ARGUMENT, "column %s has no Arrow type", GS_QUOTE_STRING(gs_type_name(type)));
}

static gs_status write_metadata(char **metadata, const gs_type *type, gs_error *error)
{
    GS_TRY(gs_metadata_copy(metadata, type->metadata, error));
    if (type->is_optional)
        GS_TRY(gs_metadata_set(metadata, IS_OPTIONAL, GS_TEXT("true"), error));
    if (type->omits_nulls)
        return gs_metadata_set(metadata, OMITS_NULLS, GS_TEXT("omit"), error);
    if (type->holds_decimals)
        return gs_metadata_set(metadata, HOLDS_DECIMALS, GS_TEXT("true"), error);
    if (type->kind != GS_KIND_JSON)
        return GS_OK;
    GS_TRY(gs_metadata_set(metadata, GS_EXTENSION_NAME, GS_TEXT("arrow.json"), error));
    return gs_metadata_set(metadata, GS_EXTENSION_PARAMETERS, GS_TEXT(""), error);
}

static void release_schema(struct ArrowSchema *schema)
{
    struct ArrowSchema *children = schema->private_data;
    for (int64_t i = 0; i < schema->n_children + (schema->dictionary != NULL); i++)
        if (children[i].release)
            children[i].release(&children[i]);
    free(children);
    free(schema->children);
    free((void *)schema->format);
    free((void *)schema->name);
    free((void *)schema->metadata);
    schema->release = NULL;
}

static gs_status export_tree(struct ArrowSchema *schema, const gs_type *type, gs_error *error)
{
    *schema = (struct ArrowSchema){.flags = type->flags | ARROW_FLAG_NULLABLE, .release = release_schema};
    GS_TRY(write_format((char **)&schema->format, type, error));
    GS_TRY(gs_string_copy((char **)&schema->name, gs_type_name(type), error));
    GS_TRY(write_metadata((char **)&schema->metadata, type, error));
    if (type->child_count == 0)
        return GS_OK;

    struct ArrowSchema *children;
    GS_TRY(gs_allocate(children, type->child_count, error));
    schema->private_data = children;
    if (type->kind == GS_KIND_DICTIONARY) {
        schema->dictionary = children;
        return export_tree(children, type->children, error);
    }
    GS_TRY(gs_allocate(schema->children, type->child_count, error));
    schema->n_children = (int64_t)type->child_count;
    for (size_t i = 0; i < type->child_count; i++) {
        schema->children[i] = &children[i];
        GS_TRY(export_tree(&children[i], &type->children[i], error));
    }
    if (gs_type_storage(type) == GS_KIND_MAP) { /* Arrow forbids null entries and keys. */
        children->flags &= ~ARROW_FLAG_NULLABLE;
        children->children[0]->flags &= ~ARROW_FLAG_NULLABLE;
    }
    return GS_OK;
}

gs_status gs_type_export(struct ArrowSchema *schema, const gs_type *type, gs_error *error)
{
    gs_status status = export_tree(schema, type, error);
    if (status != GS_OK)
        release_schema(schema);
    return status;
}
