/* Finding the schema of an export: the one that it is given, or what is known of its columns. */
#ifndef GS_WRITE_STREAM_SHAPE_H
#define GS_WRITE_STREAM_SHAPE_H

#include "gluestick/write.h"

#include "arrow/types/type.h"
#include "catalog/catalog.h"
#include "catalog/document.h"

/* Zeroed is empty. Free it also after a failure. */
typedef struct gs_stream_shape {
    gs_shape shape;
    bool is_given;
    gs_catalog *catalog; /* What the shape borrows from. */
    gs_document document;
} gs_stream_shape;

/* The names to look for in the catalog. */
typedef struct gs_output_name {
    const char *full;  /* With its prefix. */
    const char *given; /* If the catalog lacks the other. */
} gs_output_name;

/* The schema that the options name or, with `uses_catalog`, the catalog's. Without one, it is the catalog's entry of
 * the output's name, if there is one, in which each column's own declaration takes the place of its field. */
gs_status gs_stream_shape_find(gs_stream_shape *found, gs_output_name name, const gs_type *type, bool uses_catalog,
                               const gs_export_options *options, gs_error *error);

void gs_stream_shape_free(gs_stream_shape *found);

#endif
