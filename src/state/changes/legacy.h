/* The fingerprints of hotglue's package: the MD5 of a row's values that are not null, each as Python's str() spells it,
 * run together in the order of the columns' names. */
#ifndef GS_STATE_CHANGES_LEGACY_H
#define GS_STATE_CHANGES_LEGACY_H

#include "state/digest.h"
#include "state/walk.h"

/* That package takes a row as one pandas Series, so a frame of numbers alone may have had its integers spelled 1.0. */
#define GS_LEGACY_SPELLINGS 2

/* `order` is that of gs_sort_fields. */
gs_status gs_legacy_fingerprints(gs_digest digests[GS_LEGACY_SPELLINGS], gs_slice *slice, const size_t *order,
                                 int64_t row, gs_error *error);

#endif
