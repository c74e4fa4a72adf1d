/* BATCH messages: records that lie in files of their own, as JSON Lines, gzipped or not, or as Parquet. */
#ifndef GS_SINGER_BATCH_H
#define GS_SINGER_BATCH_H

#include "text/json/json.h"

typedef struct gs_record_taker {
    void *context;
    /* Gets the text of one record, without a line feed. From JSON Lines, it has not been checked. */
    gs_status (*take)(void *context, gs_text record, gs_error *error);
} gs_record_taker;

/* Hands over the records of the message's files, in order. It calls the host, so it must run on the calling thread.
 * A failure names the file, and the line or row. */
gs_status gs_batch_read(const gs_json *message, gs_record_taker taker, const gs_host *host, gs_error *error);

#endif
