/* The fingerprints of hotglue's package: the MD5 of a row's values that are not null, each as Python's str() writes it,
 * run together in the order of the columns' names. */
#ifndef GS_STATE_CHANGES_LEGACY_H
#define GS_STATE_CHANGES_LEGACY_H

#include "state/digest.h"
#include "state/walk.h"

/* That package takes a row as one pandas Series, so a frame of numbers alone may have had its integers written 1.0.
 * And it drops the zone of date-times that it reads from Parquet, so those may have had +00:00 or not. */
#define GS_LEGACY_VARIANTS 2

/* In hex. The first is the one that the package would write for these very columns. */
typedef struct gs_legacy_print {
    char variants[GS_LEGACY_VARIANTS][GS_DIGEST_HEX_SIZE];
} gs_legacy_print;

/* Sets the prints of the rows whose byte in `wanted` is not 0. */
gs_status gs_legacy_fingerprints(gs_legacy_print *prints, const gs_table *rows, const uint8_t *wanted,
                                 const gs_host *host, gs_error *error);

#endif
