/* What the coordinator and the workers of a partitioned export share. */
#ifndef GS_PARTITION_EXPORT_H
#define GS_PARTITION_EXPORT_H

#include "gluestick/partition.h"

#include "base/files/path.h"
#include "write/singer/writer.h"

/* All that a worker needs to know. Zeroed is empty. */
typedef struct gs_ticket {
    const char *folder; /* The hidden one. Like the root in the options, it is absolute. */
    const char *name, *source;
    gs_export_format format;
    gs_export_options options; /* Its keys and what gives the format and the name are settled, and so not set. */
    gs_singer_settings settings;
    gs_strings keys;
    gs_strings texts; /* Owns the strings of a ticket that was read. */
} gs_ticket;

gs_status gs_ticket_write(char **text, const gs_ticket *ticket, gs_error *error);

/* Fills a zeroed ticket, which must be freed also after a failure. */
gs_status gs_ticket_read(gs_ticket *ticket, const char *text, const gs_host *host, gs_error *error);
void gs_ticket_free(gs_ticket *ticket);

/* It borrows from the ticket. */
static inline gs_singer_writer gs_ticket_singer_writer(const gs_ticket *ticket)
{
    return (gs_singer_writer){
        .stream = {ticket->name, ticket->source, &ticket->keys},
        .options = &ticket->options,
        .settings = ticket->settings,
    };
}

/* A receipt is a JSON object with these members. */
#define GS_RECEIPT_INDEX "index"
#define GS_RECEIPT_FILE "file" /* A name in the hidden folder. Each attempt writes a file of its own. */
#define GS_RECEIPT_SIZE "size"
#define GS_RECEIPT_ROWS "rows"
#define GS_RECEIPT_REJECTED "rejected"
#define GS_RECEIPT_STATS "stats"   /* Singer: the gs_stats of the records, */
#define GS_RECEIPT_VALUES "values" /* and for each of their fields, in how many it is not null. */

#endif
