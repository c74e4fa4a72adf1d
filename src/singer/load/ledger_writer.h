/* Writing the ledger of catalog/ledger.h, which load and export both do. */
#ifndef GS_SINGER_LOAD_LEDGER_WRITER_H
#define GS_SINGER_LOAD_LEDGER_WRITER_H

#include "catalog/ledger.h"

/* Zeroed is empty. A lack of memory sticks to `entries`. */
typedef struct gs_ledger_writer {
    gs_buffer entries, shared;
    gs_names digests;
} gs_ledger_writer;

/* Starts an entry's object, for the caller to fill and close. */
void gs_ledger_open_entry(gs_ledger_writer *writer);

/* Appends a member to the open object, with the digest under which the JSON `value` is shared. */
void gs_ledger_write_shared(gs_ledger_writer *writer, const char *key, gs_text value);

void gs_ledger_copy_entry(gs_ledger_writer *writer, const gs_ledger *old, const gs_json *entry, bool becomes_sent);

gs_status gs_ledger_publish(gs_ledger_writer *writer, const char *folder, gs_error *error);

void gs_ledger_writer_free(gs_ledger_writer *writer);

/* Tells a file from a later one of its name. */
typedef struct gs_file_mark {
    char text[48];
} gs_file_mark;

gs_file_mark gs_file_mark_of(const char *path);

/* Whether an export has sent the file as it now is. */
bool gs_ledger_has_sent(const gs_ledger *ledger, const char *path);

/* Whether the entry names a file that the folder no longer has. */
gs_status gs_ledger_lacks_file(bool *is_missing, const gs_json *entry, const char *folder, gs_error *error);

#endif
