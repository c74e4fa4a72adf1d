/* A JSON text together with its parse, for small things that are read once: catalogs, schemas, settings. */
#ifndef GS_CATALOG_DOCUMENT_H
#define GS_CATALOG_DOCUMENT_H

#include "text/json/json.h"

/* Zeroed is empty, with a NULL root. Free it also after a failure. */
typedef struct gs_document {
    gs_buffer text;
    gs_json_parser parser;
    const gs_json *root;
} gs_document;

/* Copies the text. `what` names it in an error. */
gs_status gs_document_parse(gs_document *document, gs_text text, const char *what, gs_error *error);

/* A missing file leaves the root NULL. */
gs_status gs_document_read(gs_document *document, const char *path, gs_error *error);

void gs_document_free(gs_document *document);

#endif
