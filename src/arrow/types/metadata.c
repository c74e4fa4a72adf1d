#include "arrow/types/metadata.h"

#include "base/buffer.h"
#include "base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the library assumes a little-endian processor");

static size_t take_size(const char **at)
{
    uint32_t size;
    memcpy(&size, *at, sizeof size);
    *at += sizeof size;
    return size;
}

static gs_text take_text(const char **at)
{
    size_t size = take_size(at);
    *at += size;
    return (gs_text){*at - size, size};
}

gs_text gs_metadata_get(const char *metadata, const char *key)
{
    for (size_t left = metadata ? take_size(&metadata) : 0; left > 0; left--) {
        bool is_wanted = gs_text_is(take_text(&metadata), key);
        gs_text value = take_text(&metadata);
        if (is_wanted)
            return value;
    }
    return (gs_text){0};
}

static void append_text(gs_buffer *out, gs_text text)
{
    gs_buffer_append(out, &(uint32_t){(uint32_t)text.size}, sizeof(uint32_t));
    gs_buffer_append_text(out, text);
}

gs_status gs_metadata_set(char **metadata, const char *key, gs_text value, gs_error *error)
{
    if (!value.data && !gs_metadata_get(*metadata, key).data)
        return GS_OK;
    gs_buffer out = {0};
    uint32_t count = 0;
    gs_buffer_append(&out, &count, sizeof count);
    const char *at = *metadata;
    for (size_t left = at ? take_size(&at) : 0; left > 0; left--) {
        const char *pair = at;
        bool is_kept = !gs_text_is(take_text(&at), key);
        take_text(&at);
        if (is_kept)
            gs_buffer_append_text(&out, gs_text_between(pair, at));
        count += is_kept;
    }
    if (value.data) {
        append_text(&out, gs_text_of(key));
        append_text(&out, value);
        count++;
    }
    char *changed;
    GS_TRY(gs_buffer_take_string(&changed, &out, error));
    memcpy(changed, &count, sizeof count);
    free(*metadata);
    *metadata = changed;
    return GS_OK;
}

gs_status gs_metadata_copy(char **copy, const char *metadata, gs_error *error)
{
    *copy = NULL;
    if (!metadata)
        return GS_OK;
    const char *end = metadata;
    for (size_t left = 2 * take_size(&end); left > 0; left--)
        take_text(&end);
    return gs_text_copy(copy, gs_text_between(metadata, end), error);
}
