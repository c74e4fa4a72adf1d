#include "singer/map/steps.h"

#include "gluestick/mapping.h"

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "text/json/write.h"
#include "text/number/number.h"

#define EVERY_STREAM GS_TEXT("*")
#define HASH_KEY "GLUESTICK_HASH_KEY"

static gs_status assign(gs_assignments *list, gs_text name, gs_text value, gs_error *error)
{
    size_t index;
    GS_TRY(gs_strings_add(&list->values, value, error));
    GS_TRY(gs_names_add(&index, &list->names, name, error));
    if (list->values.count > list->names.count) {
        free(list->values.items[index]);
        list->values.items[index] = list->values.items[--list->values.count];
    }
    return GS_OK;
}

static void free_assignments(gs_assignments *list)
{
    gs_names_free(&list->names);
    gs_strings_free(&list->values);
}

static bool is_name(gs_text text)
{
    return text.size > 0 && gs_utf8_valid_size(text) == text.size && !memchr(text.data, 0, text.size);
}

gs_status gs_steps_add_constant(gs_steps *steps, gs_text name, gs_text value, gs_error *error)
{
    if (!is_name(name) || (value.size > 0 && !is_name(value)))
        return gs_fail(error, GS_ERROR_ARGUMENT, "the constant %s needs a name and a value in UTF-8", GS_QUOTE(name));
    if (value.size > GS_MAX_CELL_BYTES)
        return gs_error_locate(error, gs_fail_long_cell(error, ""), "the constant %s", GS_QUOTE(name));
    return assign(&steps->constants, name, value, error);
}

static gs_status add_rename(gs_steps *steps, gs_text old_name, gs_text new_name, gs_error *error)
{
    if (!is_name(old_name) || !is_name(new_name))
        return gs_fail(error, GS_ERROR_ARGUMENT, "%s cannot be renamed to %s", GS_QUOTE(old_name), GS_QUOTE(new_name));
    return assign(&steps->renames, old_name, new_name, error);
}

static gs_status add_pattern(gs_steps *steps, gs_text text, bool hashes, gs_error *error)
{
    if (!is_name(text) || !memchr(text.data, '.', text.size) || text.data[0] == '.' || text.data[text.size - 1] == '.')
        return gs_fail(error, GS_ERROR_ARGUMENT, "the field to %s is %s, not STREAM.FIELD or *.FIELD",
                       hashes ? "hash" : "drop", GS_QUOTE(text));
    gs_field_pattern *pattern = gs_buffer_append_zeros(&steps->patterns, sizeof *pattern);
    if (!pattern)
        return gs_fail_memory(error);
    pattern->hashes = hashes;
    return gs_text_copy(&pattern->text, text, error);
}

static gs_status set_depth(gs_steps *steps, gs_text text, gs_error *error)
{
    int64_t depth;
    if (gs_int64_parse(&depth, text) != GS_NUMBER_OK || depth < 0)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the depth to flatten is %s, not a whole number", GS_QUOTE(text));
    steps->flatten_depth = depth < GS_MAX_DEPTH ? (int)depth : GS_MAX_DEPTH;
    return GS_OK;
}

static gs_status add_mapping(gs_steps *steps, gs_text stream, const gs_json *mapping, gs_error *error)
{
    gs_buffer text = {0};
    gs_strings tables = {0};
    gs_json_write(&text, mapping);
    gs_buffer_append_char(&text, '\0');
    gs_status status = gs_buffer_check(&text, error);
    if (status == GS_OK)
        status = gs_mapping_tables(&tables, text.data, error);
    if (status == GS_OK)
        status = assign(&steps->mappings, stream, gs_text_of(text.data), error);
    gs_strings_free(&tables);
    gs_buffer_free(&text);
    return gs_error_locate(error, status, "the mapping of %s", GS_QUOTE(stream));
}

static gs_status add_mappings(gs_steps *steps, const gs_json *mappings, gs_error *error)
{
    bool are_objects = mappings->kind == GS_JSON_OBJECT;
    GS_JSON_EACH_MEMBER (stream, mappings)
        are_objects &= stream[1].kind == GS_JSON_OBJECT;
    if (!are_objects)
        return gs_fail(error, GS_ERROR_ARGUMENT,
                       "the mappings must have the form {\"stream\": {\"target field\": \"source field\"}}");
    GS_JSON_EACH_MEMBER (stream, mappings)
        GS_TRY(add_mapping(steps, gs_json_text(stream), stream + 1, error));
    return GS_OK;
}

/* A number's digits serve as text, since a YAML project file makes one of `tenant: 42`. */
static bool is_text(const gs_json *value)
{
    return value->kind == GS_JSON_STRING || value->kind == GS_JSON_INTEGER || value->kind == GS_JSON_NUMBER;
}

static gs_status add_configured(gs_steps *steps, gs_text step, const gs_json *value, gs_error *error)
{
    if (gs_text_is(step, "map"))
        return add_mappings(steps, value, error);
    if (gs_text_is(step, "flatten"))
        return set_depth(steps, is_text(value) ? gs_json_text(value) : GS_TEXT(""), error);
    bool is_list = gs_text_is(step, "drop") || gs_text_is(step, "hash");
    if (!is_list && !gs_text_is(step, "set") && !gs_text_is(step, "as"))
        return gs_fail(error, GS_ERROR_ARGUMENT, "there is no step %s; there are map, set, drop, hash, flatten and as",
                       GS_QUOTE(step));
    bool is_valid = value->kind == (is_list ? GS_JSON_ARRAY : GS_JSON_OBJECT);
    for (const gs_json *part = value + 1; part < value + value->span; part++)
        is_valid &= is_text(part);
    if (!is_valid)
        return gs_fail(error, GS_ERROR_ARGUMENT, "%s must be %s of text", GS_QUOTE(step),
                       is_list ? "a list" : "an object");
    GS_JSON_EACH_ITEM (item, value)
        GS_TRY(add_pattern(steps, gs_json_text(item), gs_text_is(step, "hash"), error));
    GS_JSON_EACH_MEMBER (name, value)
        GS_TRY((gs_text_is(step, "set") ? gs_steps_add_constant : add_rename)(steps, gs_json_text(name),
                                                                              gs_json_text(name + 1), error));
    return GS_OK;
}

static gs_status add_config(gs_steps *steps, const gs_json *config, gs_error *error)
{
    if (config->kind != GS_JSON_OBJECT)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the config must be a JSON object of steps");
    GS_JSON_EACH_MEMBER (step, config)
        GS_TRY(gs_error_locate(error, add_configured(steps, gs_json_text(step), step + 1, error), "the config"));
    return GS_OK;
}

static gs_status add_document(gs_steps *steps, const char *text, const char *what,
                              gs_status (*add)(gs_steps *, const gs_json *, gs_error *), gs_error *error)
{
    gs_document document = {0};
    gs_status status = gs_document_parse(&document, gs_text_of(text), what, error);
    if (status == GS_OK)
        status = add(steps, document.root, error);
    gs_document_free(&document);
    return status;
}

gs_status gs_steps_add_mappings(gs_steps *steps, const char *mappings, gs_error *error)
{
    return add_document(steps, mappings, "the mappings", add_mappings, error);
}

static gs_status add_step(gs_steps *steps, gs_text step, const char *value, gs_error *error)
{
    if (gs_text_is(step, "config"))
        return add_document(steps, value, "the config", add_config, error);
    if (gs_text_is(step, "map"))
        return gs_steps_add_mappings(steps, value, error);
    if (gs_text_is(step, "flatten"))
        return set_depth(steps, gs_text_of(value), error);
    if (gs_text_is(step, "drop") || gs_text_is(step, "hash"))
        return add_pattern(steps, gs_text_of(value), gs_text_is(step, "hash"), error);
    bool sets = gs_text_is(step, "set");
    if (!sets && !gs_text_is(step, "as"))
        return gs_fail(error, GS_ERROR_ARGUMENT, "there is no step %s", GS_QUOTE(step));
    const char *equals = strchr(value, '=');
    if (!equals || equals == value)
        return gs_fail(error, GS_ERROR_ARGUMENT, "--%s is %s, not %s", step.data, GS_QUOTE_STRING(value),
                       sets ? "NAME=VALUE" : "OLD=NEW");
    return (sets ? gs_steps_add_constant : add_rename)(steps, gs_text_between(value, equals), gs_text_of(equals + 1),
                                                       error);
}

gs_status gs_steps_open(gs_steps *steps, const gs_pair *given, size_t count, const gs_host *host, gs_error *error)
{
    *steps = (gs_steps){.host = host, .hasher = gs_hasher_new(gs_setting(HASH_KEY, NULL))};
    for (size_t i = 0; i < count; i++)
        GS_TRY(add_step(steps, gs_text_of(given[i].key), given[i].value, error));
    const char *key = getenv(HASH_KEY);
    if (key && !*key && gs_steps_pattern_count(steps) > 0) /* As a runner leaves a secret that it lacks. */
        gs_host_warn(host, HASH_KEY " is empty, so any hash is a plain SHA-256");
    return GS_OK;
}

void gs_steps_free(gs_steps *steps)
{
    for (size_t i = 0; i < gs_steps_pattern_count(steps); i++) {
        free(gs_steps_pattern(steps, i)->text);
        gs_names_free(&gs_steps_pattern(steps, i)->streams);
    }
    gs_buffer_free(&steps->patterns);
    free_assignments(&steps->constants);
    free_assignments(&steps->renames);
    free_assignments(&steps->mappings);
    free_assignments(&steps->outputs);
    gs_names_free(&steps->streams);
    gs_names_free(&steps->used_renames);
    gs_names_free(&steps->used_mappings);
}

/* The value under the stream's name, in the tap's form or its files', else under "*", else NULL. */
static gs_status find_for_stream(const char **value, gs_names *used, const gs_assignments *list, const char *stream,
                                 gs_error *error)
{
    size_t index = gs_names_find(&list->names, gs_text_of(stream));
    for (size_t i = 0; i < list->names.count && index == GS_NO_INDEX; i++)
        if (gs_path_compare_names(list->names.items[i], gs_text_of(stream)) == 0)
            index = i;
    if (index == GS_NO_INDEX)
        index = gs_names_find(&list->names, EVERY_STREAM);
    *value = index == GS_NO_INDEX ? NULL : list->values.items[index];
    return *value ? gs_names_add(NULL, used, list->names.items[index], error) : GS_OK;
}

gs_status gs_steps_find_mapping(const char **mapping, gs_steps *steps, const char *stream, gs_error *error)
{
    GS_TRY(gs_names_add(NULL, &steps->streams, gs_text_of(stream), error));
    return find_for_stream(mapping, &steps->used_mappings, &steps->mappings, stream, error);
}

/* One stream's ACTIVATE_VERSION would delete the other's rows, and their schemas would take turns. */
static gs_status claim_name(gs_steps *steps, const char *name, const char *stream, gs_error *error)
{
    size_t index = gs_names_find(&steps->outputs.names, gs_text_of(name));
    if (index != GS_NO_INDEX && strcmp(steps->outputs.values.items[index], stream) != 0)
        return gs_fail(error, GS_ERROR_ARGUMENT, "the streams %s and %s would both be called %s",
                       GS_QUOTE_STRING(steps->outputs.values.items[index]), GS_QUOTE_STRING(stream),
                       GS_QUOTE_STRING(name));
    return assign(&steps->outputs, gs_text_of(name), gs_text_of(stream), error);
}

gs_status gs_steps_name_stream(char **name, gs_steps *steps, const char *stream, gs_error *error)
{
    const char *given;
    GS_TRY(find_for_stream(&given, &steps->used_renames, &steps->renames, stream, error));
    const char *star = given ? strchr(given, '*') : NULL;
    GS_TRY(star ? gs_string_printf(name, error, "%.*s%s%s", (int)(star - given), given, stream, star + 1)
                : gs_string_copy(name, given ? given : stream, error));
    return claim_name(steps, *name, stream, error);
}

gs_text gs_field_pattern_path(const gs_field_pattern *pattern, const char *stream)
{
    gs_text text = gs_text_of(pattern->text);
    gs_text name = gs_text_starts_with(text, GS_TEXT("*.")) ? EVERY_STREAM : gs_text_of(stream);
    bool applies = text.size > name.size && text.data[name.size] == '.' &&
                   gs_path_compare_names((gs_text){text.data, name.size}, name) == 0;
    return applies ? gs_text_from(text, name.size + 1) : (gs_text){0};
}

static void warn_of_absent_streams(const gs_steps *steps, const gs_names *named, const gs_names *used, const char *what)
{
    for (const gs_text *name = named->items; name && name < named->items + named->count; name++) {
        if (gs_names_find(used, *name) != GS_NO_INDEX)
            continue;
        gs_error absence;
        gs_suggestion suggestion = {.typed = *name};
        for (size_t i = 0; i < steps->streams.count; i++)
            gs_suggestion_offer(&suggestion, steps->streams.items[i].data);
        gs_error_set(&absence, GS_ERROR_NOT_FOUND, "there is no stream %s", GS_QUOTE(*name));
        gs_suggestion_add_to(&absence, &suggestion, "");
        gs_host_warn(steps->host, "%s is not used: %s", what, absence.message);
    }
}

void gs_steps_warn_of_unused(const gs_steps *steps)
{
    for (size_t i = 0; i < gs_steps_pattern_count(steps); i++) {
        const gs_field_pattern *pattern = gs_steps_pattern(steps, i);
        if (pattern->streams.count == 0)
            gs_host_warn(steps->host, "no stream declares %s, which was to be %s", GS_QUOTE_STRING(pattern->text),
                         pattern->hashes ? "hashed" : "dropped");
    }
    warn_of_absent_streams(steps, &steps->renames.names, &steps->used_renames, "a new name");
    warn_of_absent_streams(steps, &steps->mappings.names, &steps->used_mappings, "a mapping");
}
