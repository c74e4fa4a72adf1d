/* Making structs and lists of a batch's JSON columns. hotglue's package stores dicts that way, and fails on a snapshot
 * that has them as text. */
#ifndef GS_STATE_MERGE_NEST_H
#define GS_STATE_MERGE_NEST_H

#include "arrow/table.h"

/* Fills a zeroed table with the batch, in which each JSON column whose values unite is nested: unless it is stored as
 * JSON, or is new and not `nests_new`. A column that holds a struct without fields counts as JSON. `stored` is the
 * snapshot's type. */
gs_status gs_nest_json(gs_table *nested, const gs_table *batch, const gs_type *stored, bool nests_new,
                       const gs_host *host, gs_error *error);

#endif
