#include "transform/mapping/mapping.h"

#include "gluestick/mapping.h"

#include "base/memory.h"
#include "base/utf8.h"

#define ROW_PREFIX "rec."

#define refuse(error, ...) gs_fail(error, GS_ERROR_ARGUMENT, __VA_ARGS__)

static gs_status compile_rule(gs_mapping *mapping, gs_rule *rule, const gs_json *value, gs_error *error);

static void write_path(gs_buffer *path, const gs_mapping *mapping, const gs_rule *rule)
{
    if (!rule->parent)
        return;
    write_path(path, mapping, rule->parent);
    if (rule->target == GS_NO_INDEX)
        gs_buffer_printf(path, "[%zu]", rule->position);
    else
        gs_buffer_printf(path, "%s%s", rule->parent->parent ? "." : "", gs_mapping_word(mapping, rule->target).data);
}

gs_status gs_mapping_locate(gs_error *error, gs_status status, const gs_mapping *mapping, const gs_rule *rule)
{
    if (status == GS_OK || !rule->parent)
        return gs_error_locate(error, status, "mapping");
    gs_buffer path = {0};
    write_path(&path, mapping, rule);
    gs_error_locate(error, status, "mapping, at %s", GS_QUOTE(gs_buffer_text(&path)));
    gs_buffer_free(&path);
    return status;
}

static gs_rule *add_rule(gs_mapping *mapping, gs_rule *parent)
{
    gs_rule *rule = &mapping->rules[mapping->rule_count++];
    *rule = (gs_rule){.parent = parent, .position = parent ? parent->size++ : 0, .span = 1};
    rule->target = rule->source = rule->table = rule->id_field = rule->partition = GS_NO_INDEX;
    return rule;
}

static void end_rule(const gs_mapping *mapping, gs_rule *rule, gs_rule_kind kind)
{
    rule->kind = kind;
    rule->span = (size_t)(mapping->rules + mapping->rule_count - rule);
}

/* `role` names the value in a message. */
static gs_status add_word(size_t *word, gs_mapping *mapping, const gs_json *value, const char *role, gs_error *error)
{
    if (!value)
        return refuse(error, "%s is missing", role);
    if (value->kind != GS_JSON_STRING || value->flags & GS_JSON_BARE_KEY)
        return refuse(error, "%s must be text", role);
    if (value->flags & GS_JSON_SURROGATE || (value->size > 0 && memchr(value->text, 0, value->size)))
        return refuse(error, "%s cannot be %s", role, GS_QUOTE(gs_json_text(value)));
    return gs_names_add(word, &mapping->words, gs_json_text(value), error);
}

static gs_status add_option(size_t *word, gs_mapping *mapping, const gs_json *options, const char *name,
                            gs_error *error)
{
    return add_word(word, mapping, gs_json_get(options, name), name, error);
}

static gs_status read_flag(bool *flag, const gs_json *options, const char *name, gs_error *error)
{
    const gs_json *value = gs_json_get(options, name);
    if (value && value->kind != GS_JSON_BOOLEAN && value->kind != GS_JSON_NULL)
        return refuse(error, "%s must be true or false", name);
    *flag = value && value->flags & GS_JSON_TRUE;
    return GS_OK;
}

/* `holder` is the object with the key `verb`. `known` ends with NULL. */
static gs_status check_options(const gs_json *holder, const char *verb, const char *const *known, gs_error *error)
{
    const gs_json *options = gs_json_get(holder, verb);
    if (holder->size > 1)
        return refuse(error, "%s must be the only key of its object", verb);
    if (!gs_json_is(options, GS_JSON_OBJECT))
        return refuse(error, "%s must be an object of options", verb);
    GS_JSON_EACH_MEMBER (key, options) {
        const char *const *name = known;
        while (*name && !gs_json_is_string(key, *name))
            name++;
        if (!*name)
            return refuse(error, "%s has no option %s", verb, GS_QUOTE(gs_json_text(key)));
    }
    return GS_OK;
}

/* A name that is already among `taken` adds nothing. */
static gs_status add_picked_field(gs_mapping *mapping, gs_rule *pick, const gs_json *name, gs_names *taken,
                                  gs_error *error)
{
    size_t word;
    GS_TRY(add_word(&word, mapping, name, pick->picks_objects ? "each of target_fields" : "target_fields", error));
    GS_TRY(gs_names_add(NULL, taken, gs_json_text(name), error));
    if (taken->count > pick->size) {
        gs_rule *field = add_rule(mapping, pick);
        field->kind = GS_RULE_FIELD;
        field->target = field->source = word;
    }
    return GS_OK;
}

static gs_status add_picked_fields(gs_mapping *mapping, gs_rule *pick, const gs_json *names, gs_error *error)
{
    pick->picks_objects = gs_json_is(names, GS_JSON_ARRAY);
    if (pick->picks_objects && names->size == 0)
        return refuse(error, "target_fields is empty");
    gs_names taken = {0};
    gs_status status = pick->picks_objects ? GS_OK : add_picked_field(mapping, pick, names, &taken, error);
    GS_JSON_EACH_ITEM (name, names)
        if (status == GS_OK)
            status = add_picked_field(mapping, pick, name, &taken, error);
    gs_names_free(&taken);
    return status;
}

static gs_status compile_pick(gs_mapping *mapping, gs_rule *rule, const gs_json *holder, gs_error *error)
{
    /* hotglue's mappings may hold a partition_key_value, over which the row's own value wins. */
    static const char *const known[] = {"objects",       "id_field", "filter_ids",          "target_fields",
                                        "partition_key", "is_list",  "partition_key_value", NULL};
    GS_TRY(check_options(holder, "pick", known, error));
    const gs_json *options = gs_json_get(holder, "pick"), *partition = gs_json_get(options, "partition_key");
    GS_TRY(add_option(&rule->table, mapping, options, "objects", error));
    GS_TRY(add_option(&rule->id_field, mapping, options, "id_field", error));
    GS_TRY(add_option(&rule->source, mapping, options, "filter_ids", error));
    gs_text ids = gs_mapping_word(mapping, rule->source);
    rule->ids_are_bare = !gs_text_starts_with(ids, GS_TEXT(ROW_PREFIX));
    if (!rule->ids_are_bare)
        GS_TRY(gs_names_add(&rule->source, &mapping->words, gs_text_from(ids, strlen(ROW_PREFIX)), error));
    if (partition && partition->kind != GS_JSON_NULL && !gs_json_is_string(partition, ""))
        GS_TRY(add_option(&rule->partition, mapping, options, "partition_key", error));
    GS_TRY(read_flag(&rule->is_list, options, "is_list", error));
    GS_TRY(add_picked_fields(mapping, rule, gs_json_get(options, "target_fields"), error));
    end_rule(mapping, rule, GS_RULE_PICK);
    return GS_OK;
}

static gs_status compile_pick_regex(gs_mapping *mapping, gs_rule *rule, const gs_json *holder, gs_error *error)
{
    static const char *const known[] = {"regex_field", "return_as_cf", NULL};
    GS_TRY(check_options(holder, "pickregex", known, error));
    const gs_json *options = gs_json_get(holder, "pickregex");
    rule->kind = GS_RULE_PICK_REGEX;
    GS_TRY(add_option(&rule->source, mapping, options, "regex_field", error));
    return read_flag(&rule->as_custom_fields, options, "return_as_cf", error);
}

static gs_status compile_object(gs_mapping *mapping, gs_rule *rule, const gs_json *object, gs_error *error)
{
    GS_JSON_EACH_MEMBER (key, object) {
        gs_rule *member = add_rule(mapping, rule);
        GS_TRY(
            gs_mapping_locate(error, add_word(&member->target, mapping, key, "a field's name", error), mapping, rule));
        GS_TRY(compile_rule(mapping, member, key + 1, error));
    }
    end_rule(mapping, rule, GS_RULE_OBJECT);
    return GS_OK;
}

static gs_status compile_rule(gs_mapping *mapping, gs_rule *rule, const gs_json *value, gs_error *error)
{
    gs_status status = GS_OK;
    if (value->kind == GS_JSON_STRING) {
        rule->kind = GS_RULE_FIELD;
        status = add_word(&rule->source, mapping, value, "a field's name", error);
    } else if (value->kind == GS_JSON_ARRAY) {
        GS_JSON_EACH_ITEM (item, value)
            GS_TRY(compile_rule(mapping, add_rule(mapping, rule), item, error));
        end_rule(mapping, rule, GS_RULE_LIST);
    } else if (gs_json_get(value, "pick")) {
        status = compile_pick(mapping, rule, value, error);
    } else if (gs_json_get(value, "pickregex")) {
        status = compile_pick_regex(mapping, rule, value, error);
    } else if (value->kind == GS_JSON_OBJECT) {
        return compile_object(mapping, rule, value, error);
    } else if (value->kind != GS_JSON_NULL) {
        status = refuse(error, "a source must be a field's name, an object, a list or null");
    }
    return gs_mapping_locate(error, status, mapping, rule);
}

static gs_status parse(const gs_json **root, gs_json_parser *parser, gs_text text, gs_json_dialect dialect,
                       gs_error *error)
{
    if (gs_utf8_valid_size(text) < text.size)
        return refuse(error, "the text is not UTF-8");
    gs_status status = gs_json_parse(root, parser, text, dialect, error);
    if (status == GS_ERROR_DATA)
        return error->status = GS_ERROR_ARGUMENT;
    GS_TRY(status);
    return (*root)->kind == GS_JSON_OBJECT ? GS_OK : refuse(error, "expected an object of names and their sources");
}

gs_status gs_mapping_compile(gs_mapping *mapping, gs_text text, gs_json_dialect dialect, gs_error *error)
{
    gs_json_parser parser = {0};
    const gs_json *root = NULL;
    gs_status status = parse(&root, &parser, text, dialect, error);
    gs_error_locate(error, status, "mapping");
    if (status == GS_OK)
        status = gs_allocate(mapping->rules, root->span, error);
    if (status == GS_OK)
        status = compile_object(mapping, add_rule(mapping, NULL), root, error);
    gs_json_parser_free(&parser);
    return status;
}

void gs_mapping_free(gs_mapping *mapping)
{
    free(mapping->rules);
    gs_names_free(&mapping->words);
    *mapping = (gs_mapping){0};
}

gs_status gs_mapping_tables(gs_strings *names, const char *json, gs_error *error)
{
    gs_mapping mapping = {0};
    gs_names tables = {0};
    *names = (gs_strings){0};
    gs_status status = gs_mapping_compile(&mapping, gs_text_of(json), GS_JSON_STRICT, error);
    for (size_t i = 0; i < mapping.rule_count && status == GS_OK; i++)
        if (mapping.rules[i].kind == GS_RULE_PICK)
            status = gs_names_add(NULL, &tables, gs_mapping_word(&mapping, mapping.rules[i].table), error);
    for (size_t i = 0; i < tables.count && status == GS_OK; i++)
        status = gs_strings_add(names, tables.items[i], error);
    if (status != GS_OK)
        gs_strings_free(names);
    gs_names_free(&tables);
    gs_mapping_free(&mapping);
    return status;
}
