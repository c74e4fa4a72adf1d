/* Arrow's IPC stream format, the one lossless way in and out of nodejs-polars, which has no Arrow C interface.
 *
 * The numbers of fields and of enums are those of Message.fbs and Schema.fbs in the Arrow specification.
 * A dictionary's id is the number of dictionaries before it in the schema, depth first. */
#ifndef GS_JS_IPC_H
#define GS_JS_IPC_H

#include "arrow/builder.h"
#include "arrow/table.h"
#include "flatbuffer.h"

enum { GS_IPC_MESSAGE_VERSION, GS_IPC_MESSAGE_KIND, GS_IPC_MESSAGE_HEADER, GS_IPC_MESSAGE_BODY_SIZE };
enum { GS_IPC_SCHEMA = 1, GS_IPC_DICTIONARY, GS_IPC_BATCH };
enum { GS_IPC_DICTIONARY_ID, GS_IPC_DICTIONARY_BATCH, GS_IPC_DICTIONARY_IS_DELTA };
enum { GS_IPC_BATCH_LENGTH, GS_IPC_BATCH_NODES, GS_IPC_BATCH_BUFFERS, GS_IPC_BATCH_CODEC, GS_IPC_BATCH_VIEW_BUFFERS };

/* Comes before the size of each message. A size of zero ends the stream. */
#define GS_IPC_MARKER (-1)

#define gs_fail_ipc(error) gs_fail(error, GS_ERROR_HOST, "Polars gave an Arrow stream that is cut short or malformed")

/* The buffers of an array: its validity included, but not those that views point into. */
static inline size_t gs_ipc_buffer_count(const gs_type *type)
{
    if (type->kind == GS_KIND_NULL)
        return 0;
    if (gs_kind_is_nested(type->kind))
        return type->layout == GS_LAYOUT_FIXED ? 1 : 2;
    return type->layout == GS_LAYOUT_OFFSETS_32 || type->layout == GS_LAYOUT_OFFSETS_64 ? 3 : 2;
}

/* schema.c */

/* Fills a zeroed type, which must be freed also after a failure. */
gs_status gs_ipc_type_read(gs_type *type, gs_flat *message, size_t schema, gs_error *error);
void gs_ipc_type_write(gs_buffer *out, size_t reference, const gs_type *type);

/* read.c */

/* Fills a zeroed table from a whole stream. Its batches point into `bytes`, and hold the slab that those lie in. */
gs_status gs_ipc_read(gs_table *table, gs_text bytes, gs_slab *holder, gs_error *error);

/* write.c: a stream is a schema, any number of batches and an end. Check `out` for a lack of memory. */

void gs_ipc_write_schema(gs_buffer *out, const gs_type *type);
void gs_ipc_write_batch(gs_buffer *out, const gs_type *type, const struct ArrowArray *batch);
void gs_ipc_write_end(gs_buffer *out);

#endif
