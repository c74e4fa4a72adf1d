#include "catalog/shape.h"

#include "base/memory.h"

/* References that refer to others twice over double at each level. */
#define MOST_INLINED_SCHEMAS 1000000

const char *const gs_limit_names[] = {"enum",      "const",     "minimum",  "maximum",
                                      "minLength", "maxLength", "minItems", "maxItems"};
const char *const gs_json_kind_names[] = {"null", "boolean", "integer", "number", "string", "array", "object"};
const char *const gs_format_names[] = {"", "time", "date", "date-time", "singer.decimal"};

typedef struct compiler {
    const gs_json *root;
    const gs_json *enclosing[GS_MAX_DEPTH];
    size_t depth;
    size_t schema_count;
    gs_error *error;
} compiler;

static gs_status merge(compiler *c, gs_shape *shape, const gs_json *schema, bool is_typed);

/* Compares a key with a step of a JSON Pointer, in which ~0 is "~" and ~1 is "/". */
static bool step_matches(gs_text step, gs_text key)
{
    size_t matched = 0;
    for (size_t i = 0; i < step.size; i++, matched++) {
        char c = step.data[i];
        if (c == '~' && i + 1 < step.size)
            c = step.data[++i] == '1' ? '/' : '~';
        if (matched == key.size || key.data[matched] != c)
            return false;
    }
    return matched == key.size;
}

static const gs_json *follow_step(const gs_json *from, gs_text step)
{
    GS_JSON_EACH_MEMBER (key, from)
        if (step_matches(step, gs_json_text(key)))
            return key + 1;
    size_t index = 0;
    for (size_t i = 0; i < step.size; i++)
        index = gs_is_digit(step.data[i]) && i < 9 ? 10 * index + (size_t)(step.data[i] - '0') : SIZE_MAX / 16;
    GS_JSON_EACH_ITEM (item, from)
        if (index-- == 0)
            return item;
    return NULL;
}

/* NULL for a reference that is not local or leads nowhere. */
static const gs_json *resolve(const gs_json *root, gs_text reference)
{
    if (!gs_text_is(reference, "#") && !gs_text_starts_with(reference, GS_TEXT("#/")))
        return NULL;
    const char *at = reference.data + 1, *end = reference.data + reference.size;
    while (at < end) {
        const char *step = ++at;
        while (at < end && *at != '/')
            at++;
        root = follow_step(root, gs_text_between(step, at));
    }
    return root;
}

static void add_kind(gs_shape *shape, const gs_json *name)
{
    for (unsigned kind = 0; kind < GS_COUNT(gs_json_kind_names); kind++) {
        if (gs_json_is_string(name, gs_json_kind_names[kind])) {
            if (!(shape->kinds & GS_HAS(kind)))
                shape->kind_order[shape->kind_count++] = (uint8_t)kind;
            shape->kinds |= GS_HAS(kind);
            return;
        }
    }
    shape->has_open_branch = true; /* "any", and whatever else is no type. */
}

static bool is_only_null(const gs_json *type)
{
    return type && gs_json_is_string(type->kind == GS_JSON_ARRAY && type->size == 1 ? type + 1 : type, "null");
}

static void merge_type_and_format(gs_shape *shape, const gs_json *schema)
{
    const gs_json *type = gs_json_get(schema, "type");
    shape->kinds_are_a_list |= gs_json_is(type, GS_JSON_ARRAY);
    if (gs_json_is(type, GS_JSON_STRING))
        add_kind(shape, type);
    GS_JSON_EACH_ITEM (name, type)
        add_kind(shape, name);
    for (gs_format format = shape->format + 1; format < GS_COUNT(gs_format_names); format++)
        if (gs_json_is_string(gs_json_get(schema, "format"), gs_format_names[format]))
            shape->format = format;
}

static gs_status merge_part(compiler *c, gs_shape **part, const gs_json *schema)
{
    if (!gs_json_is(schema, GS_JSON_OBJECT))
        return GS_OK;
    if (!*part)
        GS_TRY(gs_allocate(*part, 1, c->error));
    return merge(c, *part, schema, false);
}

static gs_status merge_contents(compiler *c, gs_shape *shape, const gs_json *schema)
{
    const gs_json *properties = gs_json_get(schema, "properties");
    const gs_json *others = gs_json_get(schema, "additionalProperties");
    shape->has_properties |= gs_json_is(properties, GS_JSON_OBJECT);
    shape->is_closed |= gs_json_is(others, GS_JSON_BOOLEAN) && !(others->flags & GS_JSON_TRUE);
    GS_JSON_EACH_MEMBER (key, properties) {
        size_t index = gs_names_find(&shape->names, gs_json_text(key));
        if (index == GS_NO_INDEX && !gs_buffer_append_zeros(&shape->properties, sizeof(gs_shape)))
            return gs_fail_memory(c->error);
        GS_TRY(gs_names_add(&index, &shape->names, gs_json_text(key), c->error));
        GS_TRY(merge(c, gs_shape_property_at(shape, index), key + 1, false));
    }
    GS_TRY(merge_part(c, &shape->others, others));
    return merge_part(c, &shape->items, gs_json_get(schema, "items"));
}

/* Returns, in `is_leaf`, whether the schema has no branches. */
static gs_status merge_branches(bool *is_leaf, compiler *c, gs_shape *shape, const gs_json *schema, bool is_typed)
{
    static const char *const keywords[] = {"anyOf", "oneOf", "allOf"};
    const gs_json *reference = gs_json_get(schema, "$ref");
    *is_leaf = !gs_json_is(reference, GS_JSON_STRING);
    if (!*is_leaf)
        GS_TRY(merge(c, shape, resolve(c->root, gs_json_text(reference)), is_typed));
    for (size_t i = 0; i < GS_COUNT(keywords); i++) {
        const gs_json *branches = gs_json_get(schema, keywords[i]);
        GS_JSON_EACH_ITEM (branch, branches) {
            *is_leaf = false;
            /* Under allOf, a branch with no type leaves the type to the others. */
            GS_TRY(merge(c, shape, branch, is_typed || i == 2));
        }
    }
    return GS_OK;
}

static bool encloses(const compiler *c, const gs_json *schema)
{
    for (size_t i = 0; i < c->depth; i++)
        if (c->enclosing[i] == schema)
            return true;
    return false;
}

static void find_limits(gs_shape *shape)
{
    shape->has_limits = false;
    for (gs_limit limit = 0; limit < GS_LIMIT_COUNT; limit++) {
        const gs_json *value = shape->sole ? gs_shape_keyword(shape, gs_text_of(gs_limit_names[limit])) : NULL;
        bool is_sound = !value || limit == GS_LIMIT_CONST ? value != NULL
                        : limit == GS_LIMIT_ENUM          ? value->kind == GS_JSON_ARRAY && value->size > 0
                        : limit > GS_LIMIT_MAXIMUM
                            ? value->kind == GS_JSON_INTEGER && value->text[0] != '-'
                            : GS_HAS(value->kind) & GS_HAS_NUMBERS && !(value->flags & GS_JSON_INFINITE);
        shape->limits[limit] = is_sound ? value : NULL;
        shape->has_limits |= is_sound;
    }
}

/* `is_typed` says that an enclosing schema has given the type, so the lack of one here allows nothing more. */
static gs_status merge(compiler *c, gs_shape *shape, const gs_json *schema, bool is_typed)
{
    bool is_leaf = true;
    const gs_json *type = NULL;
    if (gs_json_is(schema, GS_JSON_OBJECT) && !encloses(c, schema)) {
        if (c->depth == GS_MAX_DEPTH)
            return gs_fail(c->error, GS_ERROR_LIMIT, "the schema is nested more than %d deep", GS_MAX_DEPTH);
        if (++c->schema_count > MOST_INLINED_SCHEMAS)
            return gs_fail(c->error, GS_ERROR_LIMIT, "the schema has more than %d parts once references are inlined",
                           MOST_INLINED_SCHEMAS);
        type = gs_json_get(schema, "type");
        if (!shape->outer)
            shape->outer = schema;
        c->enclosing[c->depth++] = schema;
        merge_type_and_format(shape, schema);
        GS_TRY(merge_contents(c, shape, schema));
        GS_TRY(merge_branches(&is_leaf, c, shape, schema, is_typed || type));
        c->depth--;
    } else {
        schema = NULL;
    }
    if (is_leaf && !is_only_null(type)) {
        shape->has_open_branch |= !type && !is_typed;
        shape->sole = shape->branch_count++ == 0 ? schema : NULL;
        find_limits(shape);
    }
    return GS_OK;
}

gs_status gs_shape_compile(gs_shape *shape, const gs_json *schema, gs_error *error)
{
    if (!gs_json_is(schema, GS_JSON_OBJECT))
        return gs_fail(error, GS_ERROR_ARGUMENT, "a schema is a JSON object");
    compiler c = {.root = schema, .error = error};
    return merge(&c, shape, schema, false);
}

const gs_json *gs_shape_keyword(const gs_shape *shape, gs_text keyword)
{
    const gs_json *value = gs_json_find(shape->outer, keyword);
    return value || shape->sole == shape->outer ? value : gs_json_find(shape->sole, keyword);
}

static void free_part(gs_shape **part)
{
    if (*part)
        gs_shape_free(*part);
    free(*part);
    *part = NULL;
}

void gs_shape_keep_only_properties(gs_shape *shape)
{
    shape->outer = shape->sole = NULL;
    shape->is_closed = false;
    free_part(&shape->others);
    find_limits(shape);
}

void gs_shape_free(gs_shape *shape)
{
    for (size_t i = 0; i < shape->names.count; i++)
        gs_shape_free(gs_shape_property_at(shape, i));
    gs_names_free(&shape->names);
    gs_buffer_free(&shape->properties);
    free_part(&shape->items);
    free_part(&shape->others);
    *shape = (gs_shape){0};
}
