/* The {variables} of an output prefix. */
#include "gluestick/write.h"

#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "base/names.h"
#include "catalog/document.h"
#include "text/json/write.h"

/* Writes the key unless an earlier source has. */
static gs_status claim(bool *is_new, gs_buffer *out, gs_names *written, gs_text key, gs_error *error)
{
    size_t count = written->count;
    GS_TRY(gs_names_add(NULL, written, key, error));
    *is_new = written->count > count;
    if (*is_new)
        gs_json_write_key(out, key);
    return GS_OK;
}

static gs_status write_environment(gs_buffer *out, gs_names *written, const char *delimiter, gs_error *error)
{
    const char *tenant = gs_setting("TENANT", ""), *end = tenant + strlen(tenant);
    const char *cut = *delimiter ? strstr(tenant, delimiter) : NULL;
    const char *sub = cut ? cut + strlen(delimiter) : end, *sub_end = cut ? strstr(sub, delimiter) : NULL;
    const struct {
        const char *key, *setting;
        gs_text value;
    } variables[] = {
        {"tenant", NULL, gs_text_of(tenant)},
        {"tenant_id", NULL, gs_text_of(tenant)},
        {"root_tenant_id", NULL, gs_text_between(tenant, cut ? cut : end)},
        {"sub_tenant_id", NULL, gs_text_between(sub, sub_end ? sub_end : end)},
        {"env_id", "ENV_ID", {0}},
        {"flow_id", "FLOW", {0}},
        {"job_id", "JOB_ID", {0}},
        {"tap", "TAP", {0}},
        {"connector", "CONNECTOR_ID", {0}},
    };
    for (size_t i = 0; i < GS_COUNT(variables); i++) {
        const char *set = variables[i].setting ? getenv(variables[i].setting) : NULL;
        gs_text value = set ? gs_text_of(set) : variables[i].value;
        GS_TRY(claim(&(bool){0}, out, written, gs_text_of(variables[i].key), error));
        if (value.data)
            gs_json_write_string(out, value);
        else
            gs_buffer_append_text(out, GS_TEXT("null"));
    }
    return GS_OK;
}

static gs_status write_members(gs_buffer *out, gs_names *written, const gs_json *object, gs_error *error)
{
    GS_JSON_EACH_MEMBER (key, object) {
        bool is_new;
        GS_TRY(claim(&is_new, out, written, gs_json_text(key), error));
        if (is_new && !gs_json_write(out, key + 1))
            return gs_fail(error, GS_ERROR_DATA, "the variable %s is an infinity", GS_QUOTE(gs_json_text(key)));
    }
    return GS_OK;
}

static gs_status read_tenant_config(gs_document *config, gs_error *error)
{
    char *path;
    GS_TRY(gs_path_join(&path, gs_setting("ROOT", gs_root(NULL)), "snapshots/tenant-config.json", error));
    gs_status status = gs_document_read(config, path, error);
    free(path);
    return status;
}

gs_status gs_prefix_variables(char **json, const char *given, bool skip_tenant_metadata, const char *delimiter,
                              gs_error *error)
{
    gs_document own = {0}, config = {0};
    gs_names written = {0};
    gs_buffer out = {0};
    gs_buffer_append_char(&out, '{');
    gs_status status = write_environment(&out, &written, delimiter ? delimiter : "_", error);
    if (status == GS_OK && given)
        status = gs_document_parse(&own, gs_text_of(given), "the variables", error);
    if (status == GS_OK)
        status = write_members(&out, &written, own.root, error);
    if (status == GS_OK && !skip_tenant_metadata)
        status = read_tenant_config(&config, error);
    if (status == GS_OK)
        status =
            write_members(&out, &written, gs_json_get(gs_json_get(config.root, "hotglue_metadata"), "metadata"), error);
    gs_buffer_append_char(&out, '}');
    if (status == GS_OK)
        status = gs_buffer_take_string(json, &out, error);
    gs_buffer_free(&out);
    gs_names_free(&written);
    gs_document_free(&config);
    gs_document_free(&own);
    return status;
}

gs_status gs_fill_variables(char **text, const char *pattern, const char *variables, gs_error *error)
{
    gs_document document = {0};
    gs_buffer out = {0};
    gs_status status = gs_document_parse(&document, gs_text_of(variables), "the variables", error);
    for (const char *at = pattern; status == GS_OK && *at; at++) {
        const char *end = *at == '{' ? at + 1 + strcspn(at + 1, "{}") : at;
        const gs_json *value =
            end > at && *end == '}' ? gs_json_find(document.root, gs_text_between(at + 1, end)) : NULL;
        bool is_scalar = value && value->kind >= GS_JSON_INTEGER && value->kind <= GS_JSON_STRING;
        if (is_scalar && value->size > 0) {
            gs_buffer_append_text(&out, gs_json_text(value));
            at = end;
        } else {
            gs_buffer_append_char(&out, *at);
        }
    }
    if (status == GS_OK)
        status = gs_buffer_take_string(text, &out, error);
    gs_buffer_free(&out);
    gs_document_free(&document);
    return status;
}
