#include "arrow_schema.h"

#include "gluestick.h"

#include "../ipc/ipc.h"
#include "catalog/document.h"
#include "text/json/write.h"

#define EXTENSION_KEY "ARROW:extension:name"

static gs_status encode(char **value, const gs_buffer *message, gs_error *error)
{
    gs_buffer base64 = {.failed = message->failed};
    gs_base64_write(&base64, gs_buffer_text(message));
    return gs_buffer_take_string(value, &base64, error);
}

static void decode(gs_buffer *message, gs_text base64)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *digit;
    for (size_t i = 0, bits = 0; i < base64.size && (digit = memchr(digits, base64.data[i], 64)); i++) {
        bits = bits << 6 | (size_t)(digit - digits);
        if (i % 4 > 0) /* Each of the last three digits in four completes a byte. */
            gs_buffer_append_char(message, (char)(bits >> (6 - 2 * (i % 4))));
    }
}

static void use_microseconds(gs_type *type)
{
    if (type->kind == GS_KIND_TIMESTAMP && type->ticks_per_second == GS_NANOS_PER_SECOND)
        type->ticks_per_second = GS_MICROS_PER_SECOND;
    for (size_t i = 0; i < type->child_count; i++)
        use_microseconds(&type->children[i]);
}

gs_status gs_arrow_schema_in_microseconds(char **value, gs_type *type, gs_error *error)
{
    gs_buffer message = {0};
    use_microseconds(type);
    gs_ipc_write_schema(&message, type);
    gs_status status = encode(value, &message, error);
    gs_buffer_free(&message);
    return status;
}

static gs_status read_message(gs_buffer *message, const char *path, gs_error *error)
{
    char *json;
    gs_document pairs = {0};
    GS_TRY(gs_file_metadata(&json, path, error));
    gs_status status = gs_document_parse(&pairs, gs_text_of(json), "its metadata", error);
    const gs_json *value = gs_json_get(pairs.root, GS_ARROW_SCHEMA_KEY);
    if (value)
        decode(message, gs_json_text(value));
    gs_document_free(&pairs);
    gs_free(json);
    return status == GS_OK ? gs_buffer_check(message, error) : status;
}

static char *find_extension(const gs_buffer *message, char *from)
{
    return memmem(from, (size_t)(message->data + message->size - from), EXTENSION_KEY, strlen(EXTENSION_KEY));
}

/* The key is misspelt in place, so all else stays as the file's writer had it. */
static gs_status hide(char **value, gs_type *stored, gs_buffer *message, gs_error *error)
{
    /* The message follows a marker and its size. */
    gs_flat flat = {gs_text_from(gs_buffer_text(message), message->size < 8 ? 0 : 8), false};
    size_t schema = gs_flat_get_table(&flat, gs_flat_follow(&flat, 0), GS_IPC_MESSAGE_HEADER);
    gs_status status = gs_ipc_type_read(stored, &flat, schema, error);
    if (status == GS_ERROR_HOST || flat.is_broken)
        return gs_fail(error, GS_ERROR_DATA, "its " GS_ARROW_SCHEMA_KEY " is malformed");
    GS_TRY(status);
    for (char *key = message->data; (key = find_extension(message, key));)
        *key = '_';
    return encode(value, message, error);
}

gs_status gs_arrow_schema_hide_extensions(char **value, gs_type *stored, const char *path, gs_error *error)
{
    gs_buffer message = {0};
    gs_status status = read_message(&message, path, error);
    if (status == GS_OK)
        status = hide(value, stored, &message, error);
    gs_buffer_free(&message);
    return status;
}

void gs_arrow_schema_restore_extensions(gs_type *read, gs_type *stored)
{
    if (!read->metadata) {
        read->metadata = stored->metadata;
        stored->metadata = NULL;
    }
    for (size_t i = 0; i < read->child_count; i++) {
        size_t place = read->kind == GS_KIND_STRUCT ? gs_type_find(stored, gs_type_name(&read->children[i])) : i;
        if (place < stored->child_count)
            gs_arrow_schema_restore_extensions(&read->children[i], &stored->children[place]);
    }
}
