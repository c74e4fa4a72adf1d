#include "write/keys.h"

#include "base/host.h"
#include "base/memory.h"
#include "read/reader.h"

static bool are_same(const gs_strings *a, const gs_strings *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return a->count == b->count;
}

static const char *find_missing(const gs_strings *keys, const gs_type *type)
{
    for (size_t i = 0; i < keys->count; i++)
        if (gs_type_find(type, keys->items[i]) == SIZE_MAX)
            return keys->items[i];
    return NULL;
}

gs_status gs_export_keys(gs_strings *keys, gs_input *input, const char *name, bool use_default,
                         const gs_export_options *options, gs_error *error)
{
    *keys = (gs_strings){0};
    bool are_the_streams = use_default && options->key_count == 0;
    if (are_the_streams)
        GS_TRY(gs_default_keys(keys, options->root, name, options->host, error));
    GS_TRY(gs_strings_add_all(keys, options->keys, options->key_count, error));

    const char *missing = find_missing(keys, &input->type);
    int64_t ready = 0;
    if (missing)
        GS_TRY(gs_input_peek(&ready, input, error));
    if (ready == 0)
        return GS_OK;
    if (!are_the_streams) {
        gs_strings own;
        GS_TRY(gs_default_keys(&own, options->root, name, options->host, error));
        are_the_streams = are_same(keys, &own);
        gs_strings_free(&own);
    }
    if (!are_the_streams) /* hotglue's templates name a key that only its targets fill. */
        return GS_OK;
    /* The keys that remain would make distinct rows look like one. */
    gs_host_warn(options->host, "%s is exported without keys, since its key %s is no longer a column",
                 GS_QUOTE_STRING(name), GS_QUOTE_STRING(missing));
    gs_strings_free(keys);
    return GS_OK;
}
