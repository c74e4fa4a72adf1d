/* The steps that `map` and `export` take, as the user gave them. plan.h binds them to one stream's fields. */
#ifndef GS_SINGER_MAP_STEPS_H
#define GS_SINGER_MAP_STEPS_H

#include "base/names.h"
#include "base/sha256.h"
#include "catalog/document.h"

/* STREAM.FIELD, to drop or to hash. Either half may hold dots, so it is only cut once a stream is known. */
typedef struct gs_field_pattern {
    char *text;
    bool hashes;
    gs_names streams; /* Those that have had the field. */
} gs_field_pattern;

/* Names, each with the last text that it was given. */
typedef struct gs_assignments {
    gs_names names;
    gs_strings values;
} gs_assignments;

/* Zeroed is safe to free. */
typedef struct gs_steps {
    const gs_host *host;
    gs_buffer patterns;
    gs_assignments constants, renames;
    gs_assignments mappings; /* The JSON of each stream's. */
    int flatten_depth;
    gs_hasher hasher;

    gs_assignments outputs; /* The name of each stream so far, under the name that it goes out with. */
    gs_names streams;       /* All that were asked about. */
    gs_names used_renames, used_mappings;
} gs_steps;

/* Takes steps as gs_singer_map does. Free them also after a failure. */
gs_status gs_steps_open(gs_steps *steps, const gs_pair *given, size_t count, const gs_host *host, gs_error *error);
void gs_steps_free(gs_steps *steps);

/* These add to what was given. `mappings` is a JSON object with a mapping under each stream's name. */
gs_status gs_steps_add_constant(gs_steps *steps, gs_text name, gs_text value, gs_error *error);
gs_status gs_steps_add_mappings(gs_steps *steps, const char *mappings, gs_error *error);

/* Gives the name that a stream goes out with, for free(). Two streams cannot share one. */
gs_status gs_steps_name_stream(char **name, gs_steps *steps, const char *stream, gs_error *error);

/* Lends the JSON of a stream's mapping, or gives NULL. */
gs_status gs_steps_find_mapping(const char **mapping, gs_steps *steps, const char *stream, gs_error *error);

/* Warns of each step that found no stream or field to act on. */
void gs_steps_warn_of_unused(const gs_steps *steps);

/* The FIELD of a pattern if its STREAM is this one or "*". Otherwise its data is NULL. */
gs_text gs_field_pattern_path(const gs_field_pattern *pattern, const char *stream);

static inline size_t gs_steps_pattern_count(const gs_steps *steps)
{
    return steps->patterns.size / sizeof(gs_field_pattern);
}

static inline gs_field_pattern *gs_steps_pattern(const gs_steps *steps, size_t index)
{
    return (gs_field_pattern *)(void *)steps->patterns.data + index;
}

#endif
