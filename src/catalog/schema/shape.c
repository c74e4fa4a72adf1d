#include "catalog/schema/shape.h"

#include "base/memory.h"
#include "catalog/schema/pattern.h"
#include "catalog/schema/reference.h"

/* References that refer to others twice over double at each level. */
#define MOST_INLINED_SCHEMAS 1000000
/* Choices side by side multiply. Past these, an alternative is left empty, and so takes any value as it is. */
#define MOST_CHOICES 32
#define MOST_SCHEMAS_IN_ALTERNATIVES 200000

const char *const gs_limit_names[] = {"enum",      "const",     "minimum",  "maximum",
                                      "minLength", "maxLength", "minItems", "maxItems"};
const char *const gs_json_kind_names[] = {"null", "boolean", "integer", "number", "string", "array", "object"};
const char *const gs_format_names[] = {"", "time", "date", "date-time", "singer.decimal"};

/* The one branch of an anyOf or oneOf that the alternative being compiled takes. */
typedef struct choice {
    const gs_json *branches, *taken;
    const struct choice *earlier;
} choice;

/* A shape that is being filled from one schema and its branches. */
typedef struct target {
    gs_shape *shape;
    const choice *choices;
    const gs_json *open_choice; /* The first list of branches that none has been taken of. */
} target;

typedef struct compiler {
    const gs_json *root;
    unsigned open_choice_count; /* That enclose the schema at hand. Their alternatives will compile it again. */
    const gs_json *enclosing[GS_MAX_DEPTH];
    size_t depth;
    size_t schema_count;
    unsigned choice_depth; /* How many alternatives enclose the schema at hand. */
    size_t alternatives_schema_count;
    gs_error *error;
} compiler;

static gs_status merge(compiler *c, target *to, const gs_json *schema, bool is_typed);
static gs_status compile(compiler *c, gs_shape *shape, const gs_json *schema, const choice *choices);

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
    return compile(c, *part, schema, NULL);
}

static gs_status allocate_shapes(gs_shapes *shapes, size_t count, gs_error *error)
{
    GS_TRY(gs_allocate(shapes->items, count, error));
    shapes->count = count;
    return GS_OK;
}

static gs_status merge_patterns(compiler *c, gs_shape *shape, const gs_json *patterns)
{
    if (!gs_json_is(patterns, GS_JSON_OBJECT) || shape->patterns)
        return GS_OK;
    GS_TRY(gs_allocate(shape->patterns, patterns->size, c->error));
    GS_TRY(allocate_shapes(&shape->patterned, patterns->size, c->error));
    size_t index = 0;
    GS_JSON_EACH_MEMBER (key, patterns) {
        gs_key_pattern_compile(&shape->patterns[index], gs_json_text(key));
        GS_TRY(compile(c, &shape->patterned.items[index++], key + 1, NULL));
    }
    return GS_OK;
}

/* Draft 4 has a list of `items` and then `additionalItems`; 2020-12 has `prefixItems` and then `items`. */
static gs_status merge_items(compiler *c, gs_shape *shape, const gs_json *schema)
{
    const gs_json *items = gs_json_get(schema, "items");
    bool is_list = gs_json_is(items, GS_JSON_ARRAY);
    const gs_json *first = is_list ? items : gs_json_get(schema, "prefixItems");
    if (gs_json_is(first, GS_JSON_ARRAY) && first->size > 0) {
        if (shape->first_items.count > 0)
            return GS_OK;
        shape->lists_items = is_list;
        GS_TRY(allocate_shapes(&shape->first_items, first->size, c->error));
        size_t index = 0;
        GS_JSON_EACH_ITEM (item, first)
            GS_TRY(compile(c, &shape->first_items.items[index++], item, NULL));
    }
    return merge_part(c, &shape->items, is_list ? gs_json_get(schema, "additionalItems") : items);
}

static gs_status add_property(gs_shape **property, gs_shape *shape, gs_text name, gs_error *error)
{
    *property = gs_names_item(&shape->names, &shape->properties, sizeof(gs_shape), name);
    return *property ? GS_OK : gs_fail_memory(error);
}

static gs_status merge_contents(compiler *c, gs_shape *shape, const gs_json *schema)
{
    const gs_json *properties = gs_json_get(schema, "properties");
    const gs_json *others = gs_json_get(schema, "additionalProperties");
    shape->has_properties |= gs_json_is(properties, GS_JSON_OBJECT);
    shape->is_closed |= gs_json_is(others, GS_JSON_BOOLEAN) && !(others->flags & GS_JSON_TRUE);
    GS_JSON_EACH_MEMBER (key, properties) {
        gs_shape *property;
        GS_TRY(add_property(&property, shape, gs_json_text(key), c->error));
        GS_TRY(compile(c, property, key + 1, NULL));
    }
    /* The other members of a schema are those that its own patterns do not match, and only the first are kept. */
    const gs_json *patterns = gs_json_get(schema, "patternProperties");
    if (!patterns || !shape->patterns)
        GS_TRY(merge_part(c, &shape->others, others));
    GS_TRY(merge_patterns(c, shape, patterns));
    return merge_items(c, shape, schema);
}

static bool is_null_branch(const gs_json *branch)
{
    return is_only_null(gs_json_get(branch, "type"));
}

static size_t count_alternatives(const gs_json *branches)
{
    size_t count = 0;
    GS_JSON_EACH_ITEM (branch, branches)
        count += !is_null_branch(branch);
    return count;
}

static gs_status merge_choice(compiler *c, target *to, const gs_json *branches, bool is_typed)
{
    const choice *made = to->choices;
    while (made && made->branches != branches)
        made = made->earlier;
    bool is_open = !made && count_alternatives(branches) > 1;
    if (is_open && !to->open_choice)
        to->open_choice = branches;
    GS_JSON_EACH_ITEM (branch, branches)
        if (made && gs_json_get(branch, "format")) /* A format beside such branches only sums them up. */
            to->shape->format = GS_FORMAT_NONE;
    c->open_choice_count += is_open;
    GS_JSON_EACH_ITEM (branch, branches)
        if (!made || branch == made->taken || is_null_branch(branch))
            GS_TRY(merge(c, to, branch, is_typed));
    c->open_choice_count -= is_open;
    return GS_OK;
}

/* Returns, in `is_leaf`, whether the schema has no branches. */
static gs_status merge_branches(bool *is_leaf, compiler *c, target *to, const gs_json *schema, bool is_typed)
{
    const gs_json *reference = gs_json_get(schema, "$ref");
    const gs_json *lists[] = {gs_json_get(schema, "anyOf"), gs_json_get(schema, "oneOf"), gs_json_get(schema, "allOf")};
    *is_leaf = !gs_json_is(reference, GS_JSON_STRING);
    if (!*is_leaf)
        GS_TRY(merge(c, to, gs_reference_resolve(c->root, gs_json_text(reference)), is_typed));
    for (size_t i = 0; i < GS_COUNT(lists); i++)
        *is_leaf &= !gs_json_is(lists[i], GS_JSON_ARRAY) || lists[i]->size == 0;
    GS_TRY(merge_choice(c, to, lists[0], is_typed));
    GS_TRY(merge_choice(c, to, lists[1], is_typed));
    GS_JSON_EACH_ITEM (branch, lists[2]) /* Under allOf, a branch with no type leaves the type to the others. */
        GS_TRY(merge(c, to, branch, true));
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
static gs_status merge(compiler *c, target *to, const gs_json *schema, bool is_typed)
{
    gs_shape *shape = to->shape;
    bool is_leaf = true;
    const gs_json *type = NULL;
    if (gs_json_is(schema, GS_JSON_OBJECT) && !encloses(c, schema)) {
        if (c->depth == GS_MAX_DEPTH)
            return gs_fail(c->error, GS_ERROR_LIMIT, "the schema is nested more than %d deep", GS_MAX_DEPTH);
        c->alternatives_schema_count += c->choice_depth > 0;
        if (c->choice_depth == 0 && ++c->schema_count > MOST_INLINED_SCHEMAS)
            return gs_fail(c->error, GS_ERROR_LIMIT, "the schema has more than %d parts once references are inlined",
                           MOST_INLINED_SCHEMAS);
        type = gs_json_get(schema, "type");
        if (!shape->outer)
            shape->outer = schema;
        c->enclosing[c->depth++] = schema;
        merge_type_and_format(shape, schema);
        GS_TRY(merge_contents(c, shape, schema));
        GS_TRY(merge_branches(&is_leaf, c, to, schema, is_typed || type));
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

static gs_status compile(compiler *c, gs_shape *shape, const gs_json *schema, const choice *choices)
{
    target to = {.shape = shape, .choices = choices};
    GS_TRY(merge(c, &to, schema, false));
    shape->checked_kinds =
        shape->has_limits || to.open_choice || shape->alternatives.count > 0
            ? ~0u
            : ~gs_shape_kinds(shape) | (gs_format_is_temporal(shape->format) ? GS_HAS(GS_JSON_STRING) : 0);
    if (!to.open_choice || c->open_choice_count > 0 || shape->alternatives.count > 0)
        return GS_OK;
    if (c->choice_depth == MOST_CHOICES || c->alternatives_schema_count > MOST_SCHEMAS_IN_ALTERNATIVES) {
        shape->allows_any_text = shape->format != GS_FORMAT_NONE;
        return allocate_shapes(&shape->alternatives, 1, c->error);
    }
    GS_TRY(allocate_shapes(&shape->alternatives, count_alternatives(to.open_choice), c->error));
    gs_shape *alternative = shape->alternatives.items;
    c->choice_depth++;
    GS_JSON_EACH_ITEM (branch, to.open_choice) {
        if (is_null_branch(branch))
            continue;
        if (c->alternatives_schema_count <= MOST_SCHEMAS_IN_ALTERNATIVES)
            GS_TRY(compile(c, alternative, schema, &(choice){to.open_choice, branch, choices}));
        bool is_plain = gs_shape_kinds(alternative) & GS_HAS(GS_JSON_STRING) && alternative->format != shape->format;
        shape->allows_any_text |= is_plain || alternative->allows_any_text;
        alternative++;
    }
    c->choice_depth--;
    return GS_OK;
}

gs_status gs_shape_compile(gs_shape *shape, const gs_json *schema, gs_error *error)
{
    if (!gs_json_is(schema, GS_JSON_OBJECT))
        return gs_fail(error, GS_ERROR_ARGUMENT, "a schema is a JSON object");
    compiler c = {.root = schema, .error = error};
    return compile(&c, shape, schema, NULL);
}

gs_status gs_shape_set_property(gs_shape *shape, gs_text name, const gs_json *schema, gs_error *error)
{
    gs_shape *property;
    GS_TRY(add_property(&property, shape, name, error));
    gs_shape_free(property);
    return gs_shape_compile(property, schema, error);
}

const gs_shape *gs_shape_other_member(bool *is_known, const gs_shape *shape, gs_text name)
{
    *is_known = false;
    for (size_t i = 0; i < shape->patterned.count; i++) {
        gs_key_match match = gs_key_pattern_match(&shape->patterns[i], name);
        *is_known |= match != GS_KEY_DIFFERS;
        if (match == GS_KEY_MATCHES)
            return &shape->patterned.items[i];
    }
    return *is_known ? NULL : shape->others;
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

static void free_shapes(gs_shapes *shapes)
{
    for (size_t i = 0; i < shapes->count; i++)
        gs_shape_free(&shapes->items[i]);
    free(shapes->items);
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
    for (size_t i = 0; i < shape->patterned.count; i++)
        gs_key_pattern_free(&shape->patterns[i]);
    free(shape->patterns);
    free_shapes(&shape->patterned);
    free_shapes(&shape->alternatives);
    free_shapes(&shape->first_items);
    free_part(&shape->items);
    free_part(&shape->others);
    *shape = (gs_shape){0};
}

gs_status gs_schema_parse(gs_schema *schema, gs_text text, const char *what, gs_error *error)
{
    GS_TRY(gs_document_parse(&schema->document, text, what, error));
    return gs_shape_compile(&schema->shape, schema->document.root, error);
}

void gs_schema_free(gs_schema *schema)
{
    gs_shape_free(&schema->shape);
    gs_document_free(&schema->document);
}
