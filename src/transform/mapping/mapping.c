#include "transform/mapping/mapping.h"

#include "base/memory.h"
#include "base/utf8.h"

#define ROW_PREFIX "rec."

#define refuse(error, ...) gs_fail(error, GS_ERROR_ARGUMENT, __VA_ARGS__)

/* Ends the key under which a lookup has the entry for a number or a boolean. UTF-8 has no such byte. */
#define NOT_TEXT '\xff'

static gs_status compile_rule(gs_mapping *mapping, gs_map_rule *rule, const gs_json *value, gs_error *error);

static void write_path(gs_buffer *path, const gs_mapping *mapping, const gs_map_rule *rule)
{
    if (!rule->parent)
        return;
    write_path(path, mapping, rule->parent);
    if (rule->parent->kind == GS_MAP_PICK || rule->parent->kind == GS_MAP_LOOKUP)
        return;
    if (rule->target == GS_NO_INDEX)
        gs_buffer_printf(path, "[%zu]", rule->position);
    else
        gs_buffer_printf(path, "%s%s", rule->parent->parent ? "." : "", gs_mapping_word(mapping, rule->target).data);
}

gs_status gs_mapping_locate(gs_error *error, gs_status status, const gs_mapping *mapping, const gs_map_rule *rule)
{
    if (status == GS_OK || !rule->parent)
        return gs_error_locate(error, status, "mapping");
    gs_buffer path = {0};
    write_path(&path, mapping, rule);
    gs_error_locate(error, status, "mapping, at %s", GS_QUOTE(gs_buffer_text(&path)));
    gs_buffer_free(&path);
    return status;
}

static gs_map_rule *add_rule(gs_mapping *mapping, gs_map_rule *parent)
{
    gs_map_rule *rule = &mapping->rules[mapping->rule_count++];
    *rule = (gs_map_rule){.parent = parent, .position = parent ? parent->size++ : 0, .span = 1};
    rule->target = rule->source = rule->id_field = GS_NO_INDEX;
    return rule;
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

/* Makes a rule read a field. */
static gs_status set_field(gs_mapping *mapping, gs_map_rule *rule, const gs_json *name, const char *role,
                           gs_error *error)
{
    GS_TRY(add_word(&rule->source, mapping, name, role, error));
    rule->kind = GS_MAP_FIELD;
    rule->is_dotted = strchr(gs_mapping_word(mapping, rule->source).data, '.') != NULL;
    return GS_OK;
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
static gs_status add_picked_field(gs_mapping *mapping, gs_map_rule *pick, const gs_json *name, gs_names *taken,
                                  gs_error *error)
{
    size_t word;
    GS_TRY(add_word(&word, mapping, name, pick->picks_objects ? "each of target_fields" : "target_fields", error));
    size_t count = taken->count;
    GS_TRY(gs_names_add(NULL, taken, gs_json_text(name), error));
    if (taken->count > count) {
        gs_map_rule *field = add_rule(mapping, pick);
        field->kind = GS_MAP_TAKEN;
        field->source = word;
    }
    return GS_OK;
}

static gs_status add_picked_fields(gs_mapping *mapping, gs_map_rule *pick, const gs_json *names, gs_error *error)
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

static gs_status add_ids(gs_mapping *mapping, gs_map_rule *pick, const gs_json *ids, gs_error *error)
{
    gs_map_rule *field = add_rule(mapping, pick);
    if (gs_json_is(ids, GS_JSON_STRING) && gs_text_starts_with(gs_json_text(ids), GS_TEXT(ROW_PREFIX))) {
        gs_json name = *ids;
        name.text += strlen(ROW_PREFIX);
        name.size -= (uint32_t)strlen(ROW_PREFIX);
        return set_field(mapping, field, &name, "filter_ids", error);
    }
    field->value = ids;
    return set_field(mapping, field, ids, "filter_ids", error);
}

static gs_status compile_pick(gs_mapping *mapping, gs_map_rule *rule, const gs_json *holder, gs_error *error)
{
    /* hotglue's mappings may hold a partition_key_value, over which the row's own value wins. */
    static const char *const known[] = {"objects",       "id_field", "filter_ids",          "target_fields",
                                        "partition_key", "is_list",  "partition_key_value", NULL};
    GS_TRY(check_options(holder, "pick", known, error));
    const gs_json *options = gs_json_get(holder, "pick"), *partition = gs_json_get(options, "partition_key");
    rule->kind = GS_MAP_PICK;
    GS_TRY(add_option(&rule->source, mapping, options, "objects", error));
    GS_TRY(add_option(&rule->id_field, mapping, options, "id_field", error));
    GS_TRY(add_ids(mapping, rule, gs_json_get(options, "filter_ids"), error));
    gs_map_rule *field = add_rule(mapping, rule);
    if (partition && partition->kind != GS_JSON_NULL && !gs_json_is_string(partition, ""))
        GS_TRY(set_field(mapping, field, partition, "partition_key", error));
    GS_TRY(read_flag(&rule->takes_all, options, "is_list", error));
    return add_picked_fields(mapping, rule, gs_json_get(options, "target_fields"), error);
}

/* A key such as "True", "true" or "1.50" also stands for that boolean or number, however a row writes it. */
static gs_status add_entries(gs_map_rule *lookup, gs_json_parser *parser, gs_buffer *text, gs_error *error)
{
    GS_JSON_EACH_MEMBER (key, lookup->value) {
        if (key->flags & GS_JSON_BARE_KEY && gs_text_is(gs_json_text(key), "null"))
            return refuse(error, "a key of map cannot be null");
        GS_TRY(gs_json_index_add(&lookup->entries, gs_json_text(key), key + 1, error));
        const gs_json *value;
        gs_error problem;
        if (key->flags & GS_JSON_SURROGATE)
            continue;
        gs_status status = gs_json_parse(&value, parser, gs_json_text(key), GS_JSON_OR_PYTHON, &problem);
        if (status == GS_ERROR_MEMORY)
            return gs_fail_memory(error);
        if (status != GS_OK ||
            (value->kind != GS_JSON_BOOLEAN && value->kind != GS_JSON_INTEGER && value->kind != GS_JSON_NUMBER))
            continue;
        text->size = 0;
        gs_key_append_json(text, value);
        gs_buffer_append_char(text, NOT_TEXT);
        GS_TRY(gs_buffer_check(text, error));
        GS_TRY(gs_json_index_add(&lookup->entries, gs_buffer_text(text), key + 1, error));
    }
    return GS_OK;
}

const gs_json *gs_map_rule_entry(const gs_map_rule *lookup, gs_buffer *key, bool is_text)
{
    const gs_json *entry = NULL;
    if (!is_text) {
        size_t size = key->size;
        gs_buffer_append_char(key, NOT_TEXT);
        entry = gs_json_index_find(&lookup->entries, gs_buffer_text(key));
        key->size = size;
    }
    return entry ? entry : gs_json_index_find(&lookup->entries, gs_buffer_text(key));
}

static gs_status compile_lookup(gs_mapping *mapping, gs_map_rule *rule, const gs_json *holder, gs_error *error)
{
    static const char *const known[] = {"src", "map", NULL};
    GS_TRY(check_options(holder, "lookup", known, error));
    const gs_json *options = gs_json_get(holder, "lookup");
    rule->kind = GS_MAP_LOOKUP;
    GS_TRY(set_field(mapping, add_rule(mapping, rule), gs_json_get(options, "src"), "src", error));
    rule->value = gs_json_get(options, "map");
    if (!gs_json_is(rule->value, GS_JSON_OBJECT))
        return refuse(error, rule->value ? "map must be an object" : "map is missing");
    gs_json_parser parser = {0};
    gs_buffer text = {0};
    gs_status status = add_entries(rule, &parser, &text, error);
    gs_buffer_free(&text);
    gs_json_parser_free(&parser);
    return status;
}

/* Beside other keys, "lookup" is the name of a field unless it has the options of one. */
static bool is_lookup(const gs_json *value)
{
    const gs_json *options = gs_json_get(value, "lookup");
    return options && (value->size == 1 || (gs_json_get(options, "src") && gs_json_get(options, "map")));
}

static gs_status compile_pick_regex(gs_mapping *mapping, gs_map_rule *rule, const gs_json *holder, gs_error *error)
{
    static const char *const known[] = {"regex_field", "return_as_cf", NULL};
    GS_TRY(check_options(holder, "pickregex", known, error));
    const gs_json *options = gs_json_get(holder, "pickregex");
    rule->kind = GS_MAP_PICK_REGEX;
    GS_TRY(add_option(&rule->source, mapping, options, "regex_field", error));
    return read_flag(&rule->as_custom_fields, options, "return_as_cf", error);
}

static gs_status compile_parts(gs_mapping *mapping, gs_map_rule *rule, const gs_json *value, gs_error *error)
{
    rule->kind = value->kind == GS_JSON_ARRAY ? GS_MAP_LIST : GS_MAP_OBJECT;
    GS_JSON_EACH_ITEM (item, value)
        GS_TRY(compile_rule(mapping, add_rule(mapping, rule), item, error));
    GS_JSON_EACH_MEMBER (key, value) {
        gs_map_rule *member = add_rule(mapping, rule);
        GS_TRY(
            gs_mapping_locate(error, add_word(&member->target, mapping, key, "a field's name", error), mapping, rule));
        GS_TRY(compile_rule(mapping, member, key + 1, error));
    }
    rule->span = (size_t)(mapping->rules + mapping->rule_count - rule);
    return GS_OK;
}

static gs_status compile_rule(gs_mapping *mapping, gs_map_rule *rule, const gs_json *value, gs_error *error)
{
    gs_status status = GS_OK;
    if (value->kind == GS_JSON_STRING) {
        status = set_field(mapping, rule, value, "a field's name", error);
    } else if (gs_json_get(value, "pick")) {
        status = compile_pick(mapping, rule, value, error);
    } else if (gs_json_get(value, "pickregex")) {
        status = compile_pick_regex(mapping, rule, value, error);
    } else if (is_lookup(value)) {
        status = compile_lookup(mapping, rule, value, error);
    } else if (gs_json_get(value, "const") && value->size == 1) {
        rule->kind = GS_MAP_CONST;
        rule->value = gs_json_get(value, "const");
    } else if (value->kind == GS_JSON_ARRAY || value->kind == GS_JSON_OBJECT) {
        return compile_parts(mapping, rule, value, error);
    } else if (value->kind != GS_JSON_NULL) {
        status = refuse(error, "a source must be a field's name, an object, a list or null");
    }
    rule->span += rule->size;
    return gs_mapping_locate(error, status, mapping, rule);
}

static void adapt_to_a_row(gs_map_rule *rule)
{
    if (rule->kind == GS_MAP_FIELD && rule->value)
        rule->kind = GS_MAP_CONST;
    rule->takes_all = true;
    rule->keeps_null = rule->kind == GS_MAP_PICK || rule->kind == GS_MAP_CONST;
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

gs_status gs_mapping_compile(gs_mapping *mapping, gs_text text, gs_json_dialect dialect, gs_mapping_use use,
                             gs_error *error)
{
    gs_buffer_append_text(&mapping->text, text);
    GS_TRY(gs_buffer_check(&mapping->text, error));
    gs_status status = parse(&mapping->root, &mapping->parser, gs_buffer_text(&mapping->text), dialect, error);
    GS_TRY(gs_error_locate(error, status, "mapping"));
    GS_TRY(gs_allocate(mapping->rules, mapping->root->span, error));
    GS_TRY(compile_parts(mapping, add_rule(mapping, NULL), mapping->root, error));
    for (size_t i = 0; use == GS_MAPPING_OF_ROW && i < mapping->rule_count; i++)
        adapt_to_a_row(&mapping->rules[i]);
    return GS_OK;
}

void gs_mapping_free(gs_mapping *mapping)
{
    for (size_t i = 0; i < mapping->rule_count; i++)
        gs_json_index_free(&mapping->rules[i].entries);
    free(mapping->rules);
    gs_names_free(&mapping->words);
    gs_buffer_free(&mapping->text);
    gs_json_parser_free(&mapping->parser);
    *mapping = (gs_mapping){0};
}

gs_status gs_path_parse_text(const gs_json **object, gs_json_parser *parser, gs_text text, gs_error *error)
{
    gs_error problem;
    gs_status status = gs_text_starts_with(gs_text_trim(text), GS_TEXT("{"))
                           ? gs_json_parse(object, parser, text, GS_JSON_OR_PYTHON, &problem)
                           : GS_ERROR_DATA;
    if (status != GS_OK)
        *object = NULL;
    return status == GS_ERROR_MEMORY ? gs_fail_memory(error) : GS_OK;
}

gs_status gs_mapping_tables(gs_strings *names, const char *json, gs_error *error)
{
    gs_mapping mapping = {0};
    gs_names tables = {0};
    *names = (gs_strings){0};
    gs_status status = gs_mapping_compile(&mapping, gs_text_of(json), GS_JSON_STRICT, GS_MAPPING_OF_TABLE, error);
    for (size_t i = 0; i < mapping.rule_count && status == GS_OK; i++)
        if (mapping.rules[i].kind == GS_MAP_PICK)
            status = gs_names_add(NULL, &tables, gs_mapping_word(&mapping, mapping.rules[i].source), error);
    for (size_t i = 0; i < tables.count && status == GS_OK; i++)
        status = gs_strings_add(names, tables.items[i], error);
    if (status != GS_OK)
        gs_strings_free(names);
    gs_names_free(&tables);
    gs_mapping_free(&mapping);
    return status;
}
