/* A row's fingerprint: the SipHash of its canonical JSON, in upper-case hex. hotglue's are in lower case. */
#ifndef GS_STATE_CHANGES_FINGERPRINT_H
#define GS_STATE_CHANGES_FINGERPRINT_H

#include "state/key.h"

/* Fills a zeroed table with a copy of the key's columns, then the fingerprints under the name `column`. Reads the batch
 * to its end and closes it. */
gs_status gs_fingerprint_rows(gs_table *prints, gs_input *batch, gs_key key, const char *column, const gs_host *host,
                              gs_error *error);

#endif
