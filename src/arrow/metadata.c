#include "arrow/metadata.h"

#include "base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the library assumes a little-endian processor");

const char gs_json_metadata[] = "\2\0\0\0"
                                "\24\0\0\0ARROW:extension:name\12\0\0\0arrow.json"
                                "\30\0\0\0ARROW:extension:metadata\0\0\0\0";

const char gs_omit_nulls_metadata[] = "\1\0\0\0\17\0\0\0gluestick.nulls\4\0\0\0omit";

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

static bool has_pair(const char *metadata, gs_pair pair)
{
    for (size_t left = metadata ? take_size(&metadata) : 0; left > 0; left--) {
        gs_text key = take_text(&metadata);
        gs_text value = take_text(&metadata);
        if (gs_text_is(key, pair.key))
            return gs_text_is(value, pair.value);
    }
    return false;
}

bool gs_metadata_says_json(const char *metadata)
{
    return has_pair(metadata, (gs_pair){"ARROW:extension:name", "arrow.json"});
}

bool gs_metadata_omits_nulls(const char *metadata)
{
    return has_pair(metadata, (gs_pair){"gluestick.nulls", "omit"});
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
