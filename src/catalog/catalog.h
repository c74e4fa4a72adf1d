/* A job's catalog.json. */
#ifndef GS_CATALOG_CATALOG_H
#define GS_CATALOG_CATALOG_H

#include "catalog/schema/shape.h"

typedef struct gs_catalog gs_catalog;

/* Gives the file as it is now. A missing one is a catalog without streams. */
gs_status gs_catalog_open(gs_catalog **catalog, const char *root, gs_error *error);
void gs_catalog_close(gs_catalog *catalog);

bool gs_catalog_exists(const gs_catalog *catalog);

/* The entry of a stream, or NULL. It lasts until the close. */
const gs_json *gs_catalog_entry(const gs_catalog *catalog, gs_text stream);

/* Compiles a stream's schema into a zeroed shape, which borrows from the catalog. GS_ERROR_NOT_FOUND if it has none. */
gs_status gs_catalog_shape(gs_shape *shape, const gs_catalog *catalog, const char *stream, gs_error *error);

/* Adds the key columns that an entry names. It may be NULL. */
gs_status gs_catalog_keys(gs_strings *keys, const gs_json *entry, gs_error *error);

/* Adds the strings of a JSON list, or one string. */
gs_status gs_keys_from_json(gs_strings *keys, const gs_json *names, gs_error *error);

#endif
