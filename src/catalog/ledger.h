/* The ledger of a sync folder: what each `load` put there, and whether an export has sent it. It holds what a table
 * cannot: which SCHEMA and version the rows came under, and where an ACTIVATE_VERSION stood between them.
 *
 *   {"format": 1, "entries": [ENTRY, ...], "shared": {DIGEST: VALUE, ...}}
 *
 * Entries are in the order of their loads. Once sent, one gains "sent": true, and the next load retires it.
 *
 *   A stream's load  {"id", "stream", "sections": [SECTION, ...]}, and with records also "file" and "columns"
 *   A tap's STATE    {"id", "state": true}
 *   Another's file   {"file", "mark"}, which is listed only once it is sent
 *   A stream's last  {"last_of", "schema"}, which is never sent, and stands in where a sync has no SCHEMA for it
 *
 * "columns" is {"text": [NAME, ...], "json": [NAME, ...]}: those that hold only text, and those in which text is a JSON
 * string because it stands among other values.
 *
 * A section is the file's next "rows", all with one "schema" and any "version". After them it may "activate" a version,
 * "again" if that was the active one. "schema" is {"schema", "key_properties"}, with just the fields that the rows
 * have.
 *
 * "columns" and "schema" seldom change, so each is the digest under which "shared" has it. */
#ifndef GS_CATALOG_LEDGER_H
#define GS_CATALOG_LEDGER_H

#include "catalog/document.h"

#define GS_LEDGER_NAME ".loads.json"
#define GS_LEDGER_FORMAT "1"

/* Zeroed has no entries. */
typedef struct gs_ledger {
    gs_document document;
    const gs_json *entries;
    gs_json_index files;
} gs_ledger;

/* Reads the ledger of a folder, or of the folder that holds a file. Free it also after a failure. */
gs_status gs_ledger_read(gs_ledger *ledger, const char *input, const gs_host *host, gs_error *error);
void gs_ledger_free(gs_ledger *ledger);

/* The entry of a file in the folder, or NULL. */
const gs_json *gs_ledger_find(const gs_ledger *ledger, const char *path);

/* The same, but only if a load wrote the file. */
const gs_json *gs_ledger_find_loaded(const gs_ledger *ledger, const char *path);

/* The shared value whose digest `holder` has under `key`, or NULL. */
const gs_json *gs_ledger_shared(const gs_ledger *ledger, const gs_json *holder, const char *key);

#endif
