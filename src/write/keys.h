/* Choosing the keys of an export. */
#ifndef GS_WRITE_KEYS_H
#define GS_WRITE_KEYS_H

#include "gluestick/write.h"

#include "arrow/stream.h"

/* The keys that an export declares: those in the options or, with `use_default`, those of the input stream `name`.
 * If the keys are that stream's and one is no longer a column, they are dropped with a warning.
 * Free the keys also after a failure. */
gs_status gs_export_keys(gs_strings *keys, gs_input *input, const char *name, bool use_default,
                         const gs_export_options *options, gs_error *error);

#endif
