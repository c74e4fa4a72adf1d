/* Arrow arrays as the messages of an IPC stream. The format has no slices, so each buffer is cut to the rows. */
#include "ipc.h"

#define FORMAT_VERSION_5 4
#define ENTRY_SIZE 16

/* The places of a message's lists come before its body, whose layout fills them. */
typedef struct writer {
    gs_buffer *out;
    size_t body;
    size_t next_node, next_buffer;
} writer;

typedef struct counts {
    size_t nodes, buffers, view_arrays;
} counts;

/* Returns the root table. The message starts at `out->size`. */
static size_t begin_message(gs_buffer *out, int64_t kind)
{
    size_t reference = out->size + 8;
    gs_buffer_append(out, (int32_t[]){GS_IPC_MARKER, 0, 0}, 3 * sizeof(int32_t));
    size_t root = gs_flat_add_table(out, reference, GS_IPC_MESSAGE_BODY_SIZE + 1);
    gs_flat_set(out, root, GS_IPC_MESSAGE_VERSION, FORMAT_VERSION_5);
    gs_flat_set(out, root, GS_IPC_MESSAGE_KIND, kind);
    return root;
}

static void end_header(gs_buffer *out, size_t start)
{
    gs_flat_pad(out);
    if (!out->failed)
        memcpy(out->data + start + 4, &(uint32_t){(uint32_t)(out->size - start - 8)}, 4);
}

static void put_entry(writer *w, size_t *place, int64_t first, int64_t second)
{
    if (!w->out->failed)
        memcpy(w->out->data + *place, (int64_t[]){first, second}, ENTRY_SIZE);
    *place += ENTRY_SIZE;
}

/* Makes a buffer of what was appended since `start`. */
static void end_buffer(writer *w, size_t start)
{
    put_entry(w, &w->next_buffer, (int64_t)(start - w->body), (int64_t)(w->out->size - start));
    gs_flat_pad(w->out);
}

static void write_bytes(writer *w, const void *bytes, int64_t start, int64_t size)
{
    size_t before = w->out->size;
    if (size > 0)
        gs_buffer_append(w->out, (const char *)bytes + start, (size_t)size);
    end_buffer(w, before);
}

/* Returns how many of the bits are not set. */
static int64_t write_bits(writer *w, const uint8_t *bits, int64_t start, int64_t length)
{
    size_t before = w->out->size;
    uint8_t *copy = gs_buffer_extend(w->out, (size_t)(length + 7) / 8);
    int64_t shift = start % 8, unset = length;
    for (int64_t done = 0; copy && done < length; done += 8) {
        const uint8_t *from = bits + (start + done) / 8;
        int64_t wanted = length - done < 8 ? length - done : 8;
        unsigned byte = (unsigned)(from[0] | (shift + wanted > 8 ? from[1] << 8 : 0)) >> shift & ((1u << wanted) - 1);
        copy[done / 8] = (uint8_t)byte;
        unset -= __builtin_popcount(byte);
    }
    end_buffer(w, before);
    return unset;
}

/* Writes offsets that start at zero, and returns what they covered. */
static gs_span write_offsets(writer *w, gs_cell first, int64_t length)
{
    size_t before = w->out->size, width = first.type->layout == GS_LAYOUT_OFFSETS_32 ? 4 : 8;
    char *offsets = gs_buffer_append_zeros(w->out, (size_t)(length + 1) * width);
    gs_span all = {0};
    all.start = all.end = length > 0 ? gs_cell_span(first).start : 0;
    for (int64_t row = 0; offsets && row < length; row++) {
        all.end = gs_cell_span((gs_cell){first.type, first.array, first.at + row}).end;
        if (width == 4)
            ((int32_t *)(void *)offsets)[row + 1] = (int32_t)(all.end - all.start);
        else
            ((int64_t *)(void *)offsets)[row + 1] = all.end - all.start;
    }
    end_buffer(w, before);
    return all;
}

/* Gathers the long values into one buffer, since a slice may use little of those that it points into. */
static void write_views(writer *w, gs_cell first, int64_t length)
{
    gs_buffer *out = w->out;
    size_t views = out->size;
    write_bytes(w, first.array->buffers[1], first.at * (int64_t)sizeof(gs_view), length * (int64_t)sizeof(gs_view));
    size_t bytes = out->size;
    const uint8_t *validity = gs_array_validity(first.array);
    for (int64_t row = 0; row < length && !out->failed; row++) {
        gs_view *view = (gs_view *)(void *)(out->data + views) + row;
        if (validity && !gs_bit(validity, first.at + row)) {
            *view = (gs_view){0};
        } else if (view->size > GS_VIEW_INLINE_BYTES) {
            gs_text text = gs_view_text(view, first.array);
            out->failed = out->size - bytes > INT32_MAX;
            view->buffer = 0;
            view->offset = (uint32_t)(out->size - bytes);
            gs_buffer_append_text(out, text);
        }
    }
    end_buffer(w, bytes);
}

static void write_array(writer *w, const gs_type *type, const struct ArrowArray *array, int64_t start, int64_t length)
{
    gs_cell first = {type, array, array->offset + start};
    int64_t null_count = 0;
    if (type->kind == GS_KIND_NULL)
        null_count = length;
    else if (gs_array_validity(array))
        null_count = write_bits(w, array->buffers[0], first.at, length);
    else
        write_bytes(w, NULL, 0, 0);
    put_entry(w, &w->next_node, length, null_count);

    if (type->kind == GS_KIND_BOOLEAN) {
        write_bits(w, array->buffers[1], first.at, length);
    } else if (type->kind == GS_KIND_STRUCT) {
        for (size_t i = 0; i < type->child_count; i++)
            write_array(w, &type->children[i], array->children[i], first.at, length);
    } else if (type->layout == GS_LAYOUT_VIEWS) {
        write_views(w, first, length);
    } else if (type->kind != GS_KIND_NULL) {
        bool is_fixed = type->layout == GS_LAYOUT_FIXED;
        gs_span all = is_fixed ? (gs_span){first.at * type->width, (first.at + length) * type->width}
                               : write_offsets(w, first, length);
        if (gs_kind_is_nested(type->kind))
            write_array(w, type->children, array->children[0], all.start, all.end - all.start);
        else
            write_bytes(w, array->buffers[is_fixed ? 1 : 2], all.start, all.end - all.start);
    }
}

static void count_entries(counts *found, const gs_type *type)
{
    found->nodes++;
    found->buffers += gs_ipc_buffer_count(type) + (type->layout == GS_LAYOUT_VIEWS);
    found->view_arrays += type->layout == GS_LAYOUT_VIEWS;
    for (size_t i = 0; i < type->child_count && type->kind != GS_KIND_DICTIONARY; i++)
        count_entries(found, &type->children[i]);
}

typedef struct columns {
    const gs_type *types;
    struct ArrowArray *const *arrays;
    size_t count;
    int64_t start, length;
} columns;

/* Writes the rows of a table or, given its id, the values of a dictionary. */
static void write_message(gs_buffer *out, columns c, const int64_t *dictionary_id)
{
    size_t start = out->size, root = begin_message(out, dictionary_id ? GS_IPC_DICTIONARY : GS_IPC_BATCH);
    size_t reference = gs_flat_link(out, root, GS_IPC_MESSAGE_HEADER);
    if (dictionary_id) {
        size_t dictionary = gs_flat_add_table(out, reference, GS_IPC_DICTIONARY_BATCH + 1);
        gs_flat_set(out, dictionary, GS_IPC_DICTIONARY_ID, *dictionary_id);
        reference = gs_flat_link(out, dictionary, GS_IPC_DICTIONARY_BATCH);
    }
    size_t batch = gs_flat_add_table(out, reference, GS_IPC_BATCH_VIEW_BUFFERS + 1);
    gs_flat_set(out, batch, GS_IPC_BATCH_LENGTH, c.length);

    counts all = {0};
    for (size_t i = 0; i < c.count; i++)
        count_entries(&all, &c.types[i]);
    writer w = {.out = out};
    w.next_node = gs_flat_add_list(out, gs_flat_link(out, batch, GS_IPC_BATCH_NODES), NULL, all.nodes, ENTRY_SIZE);
    w.next_buffer =
        gs_flat_add_list(out, gs_flat_link(out, batch, GS_IPC_BATCH_BUFFERS), NULL, all.buffers, ENTRY_SIZE);
    size_t ones = gs_flat_add_list(out, gs_flat_link(out, batch, GS_IPC_BATCH_VIEW_BUFFERS), NULL, all.view_arrays, 8);
    for (size_t i = 0; i < all.view_arrays && !out->failed; i++)
        out->data[ones + 8 * i] = 1;
    end_header(out, start);

    w.body = out->size;
    for (size_t i = 0; i < c.count; i++)
        write_array(&w, &c.types[i], c.arrays[i], c.start, c.length);
    gs_flat_set(out, root, GS_IPC_MESSAGE_BODY_SIZE, (int64_t)(out->size - w.body));
}

static void write_dictionaries(gs_buffer *out, const gs_type *type, const struct ArrowArray *array, int64_t *next_id)
{
    if (type->kind != GS_KIND_DICTIONARY) {
        for (size_t i = 0; i < type->child_count; i++)
            write_dictionaries(out, &type->children[i], array->children[i], next_id);
        return;
    }
    int64_t id = (*next_id)++;
    write_dictionaries(out, type->children, array->dictionary, next_id);
    write_message(out, (columns){type->children, &array->dictionary, 1, 0, array->dictionary->length}, &id);
}

void gs_ipc_write_schema(gs_buffer *out, const gs_type *type)
{
    size_t start = out->size, root = begin_message(out, GS_IPC_SCHEMA);
    gs_ipc_type_write(out, gs_flat_link(out, root, GS_IPC_MESSAGE_HEADER), type);
    end_header(out, start);
}

void gs_ipc_write_batch(gs_buffer *out, const gs_type *type, const struct ArrowArray *batch)
{
    write_dictionaries(out, type, batch, &(int64_t){0});
    write_message(out, (columns){type->children, batch->children, type->child_count, batch->offset, batch->length},
                  NULL);
}

void gs_ipc_write_end(gs_buffer *out)
{
    gs_buffer_append(out, (int32_t[]){GS_IPC_MARKER, 0}, 2 * sizeof(int32_t));
}
