/* The batches of an IPC stream as Arrow arrays, without a copy. The framing and the sizes are checked; the values,
 * offsets among them, are trusted, as those of any Arrow C stream are. */
#include "ipc.h"

#define ENTRY_SIZE 16 /* A node is a length and a count of nulls; a buffer is a start and a size. */

/* One message of rows or of a dictionary's values, and how much of it has been used. */
typedef struct message {
    gs_flat flat;
    gs_text body;
    gs_flat_list nodes, buffers, view_buffer_counts;
} message;

typedef struct reader {
    gs_slab *holder;
    gs_buffer dictionaries; /* The latest message of each id. */
    size_t next_dictionary;
} reader;

static size_t take_entry(message *m, gs_flat_list *list, size_t size)
{
    if (list->count == 0) {
        m->flat.is_broken = true;
        return 0;
    }
    list->count--;
    list->first += size;
    return list->first - size;
}

static gs_text take_buffer(message *m)
{
    size_t entry = take_entry(m, &m->buffers, ENTRY_SIZE);
    size_t start = (size_t)gs_flat_number(&m->flat, entry, 8), size = (size_t)gs_flat_number(&m->flat, entry + 8, 8);
    m->flat.is_broken |= start > m->body.size || size > m->body.size - start;
    return m->flat.is_broken ? (gs_text){m->body.data, 0} : (gs_text){m->body.data + start, size};
}

/* The bytes that a buffer must have, as far as the length tells. */
static int64_t least_size(const struct ArrowArray *array, const gs_type *type, size_t buffer)
{
    int64_t length = array->length, bit_size = (length + 7) / 8;
    if (buffer == 0)
        return array->null_count > 0 ? bit_size : 0;
    if (buffer > 1 || length == 0)
        return 0;
    if (type->layout == GS_LAYOUT_FIXED)
        return gs_type_storage(type) == GS_KIND_BOOLEAN ? bit_size : length * type->width;
    return type->layout == GS_LAYOUT_VIEWS ? length * (int64_t)sizeof(gs_view)
                                           : (length + 1) * (type->layout == GS_LAYOUT_OFFSETS_64 ? 8 : 4);
}

static void let_go_of_slab(void *slab)
{
    gs_slab_release(slab);
}

static gs_status read_array(struct ArrowArray *array, const gs_type *type, message *m, reader *r, gs_error *error);

/* The values were given the room of a child, where they are released with the array. */
static gs_status read_dictionary(struct ArrowArray *array, const gs_type *type, reader *r, gs_error *error)
{
    array->dictionary = array->children[0];
    array->n_children = 0;
    size_t id = r->next_dictionary++;
    if (id >= r->dictionaries.size / sizeof(message))
        return gs_fail_ipc(error);
    message values = ((message *)(void *)r->dictionaries.data)[id];
    return read_array(array->dictionary, type->children, &values, r, error);
}

static gs_status read_array(struct ArrowArray *array, const gs_type *type, message *m, reader *r, gs_error *error)
{
    bool has_views = type->layout == GS_LAYOUT_VIEWS;
    size_t node = take_entry(m, &m->nodes, ENTRY_SIZE), fixed_count = gs_ipc_buffer_count(type);
    size_t view_count = has_views ? (size_t)gs_flat_number(&m->flat, take_entry(m, &m->view_buffer_counts, 8), 8) : 0;
    int64_t length = gs_flat_number(&m->flat, node, 8);
    if (m->flat.is_broken || view_count > m->buffers.count || length < 0 || length > INT32_MAX)
        return gs_fail_ipc(error);

    /* The last buffer of views lists the sizes of the others. That list lies in spare places after it. */
    size_t count = fixed_count + view_count + has_views;
    _Static_assert(sizeof(void *) == sizeof(int64_t), "a size takes the place of a pointer");
    gs_slab_retain(r->holder);
    GS_TRY(gs_array_init(array, length, count + view_count, type->child_count, let_go_of_slab, r->holder, error));
    array->n_buffers = (int64_t)count;
    array->null_count = type->kind == GS_KIND_NULL ? array->length : gs_flat_number(&m->flat, node + 8, 8);
    for (size_t i = 0; i < fixed_count + view_count; i++) {
        gs_text buffer = take_buffer(m);
        m->flat.is_broken |= (int64_t)buffer.size < least_size(array, type, i);
        array->buffers[i] = i > 0 || array->null_count > 0 ? buffer.data : NULL;
        if (i >= fixed_count)
            memcpy(&array->buffers[count + i - fixed_count], &buffer.size, sizeof buffer.size);
    }
    if (has_views)
        array->buffers[count - 1] = &array->buffers[count];
    if (m->flat.is_broken)
        return gs_fail_ipc(error);

    if (type->kind == GS_KIND_DICTIONARY)
        return read_dictionary(array, type, r, error);
    for (size_t i = 0; i < type->child_count; i++)
        GS_TRY(read_array(array->children[i], &type->children[i], m, r, error));
    return GS_OK;
}

static void open_batch(message *m, size_t batch)
{
    m->nodes = gs_flat_get_list(&m->flat, batch, GS_IPC_BATCH_NODES, ENTRY_SIZE);
    m->buffers = gs_flat_get_list(&m->flat, batch, GS_IPC_BATCH_BUFFERS, ENTRY_SIZE);
    m->view_buffer_counts = gs_flat_get_list(&m->flat, batch, GS_IPC_BATCH_VIEW_BUFFERS, 8);
    m->flat.is_broken |= gs_flat_get_table(&m->flat, batch, GS_IPC_BATCH_CODEC) != 0;
}

static gs_status keep_dictionary(reader *r, message *m, size_t header, gs_error *error)
{
    open_batch(m, gs_flat_get_table(&m->flat, header, GS_IPC_DICTIONARY_BATCH));
    size_t id = (size_t)gs_flat_get(&m->flat, header, GS_IPC_DICTIONARY_ID, 8, 0);
    size_t count = r->dictionaries.size / sizeof *m;
    if (id > count || gs_flat_get(&m->flat, header, GS_IPC_DICTIONARY_IS_DELTA, 1, false))
        return gs_fail_ipc(error);
    if (id == count)
        gs_buffer_append(&r->dictionaries, m, sizeof *m);
    else
        memcpy(r->dictionaries.data + id * sizeof *m, m, sizeof *m);
    return gs_buffer_check(&r->dictionaries, error);
}

static gs_status add_batch(gs_table *table, reader *r, message *m, size_t header, gs_error *error)
{
    open_batch(m, header);
    int64_t length = gs_flat_get(&m->flat, header, GS_IPC_BATCH_LENGTH, 8, 0);
    if (length <= 0 || length > INT32_MAX)
        return length == 0 ? GS_OK : gs_fail_ipc(error);
    struct ArrowArray batch;
    gs_status status = gs_batch_init(&batch, length, table->type.child_count, error);
    r->next_dictionary = 0;
    for (size_t i = 0; i < table->type.child_count && status == GS_OK; i++) {
        status = read_array(batch.children[i], &table->type.children[i], m, r, error);
        m->flat.is_broken |= batch.children[i]->length != length;
    }
    if (status == GS_OK)
        return gs_table_add(table, &batch, error);
    gs_array_release(&batch);
    return status;
}

static gs_status read_messages(gs_table *table, reader *r, gs_text rest, gs_error *error)
{
    for (bool is_first = true;; is_first = false) {
        gs_flat frame = {rest, false};
        int64_t marker = gs_flat_number(&frame, 0, 4);
        size_t size = (size_t)gs_flat_number(&frame, 4, 4);
        if (frame.is_broken || marker != GS_IPC_MARKER || size > rest.size - 8)
            return gs_fail_ipc(error);
        if (size == 0)
            return is_first ? gs_fail_ipc(error) : GS_OK;

        message m = {.flat.bytes = {rest.data + 8, size}, .body = gs_text_from(rest, 8 + size)};
        size_t root = gs_flat_follow(&m.flat, 0), header = gs_flat_get_table(&m.flat, root, GS_IPC_MESSAGE_HEADER);
        size_t body_size = (size_t)gs_flat_get(&m.flat, root, GS_IPC_MESSAGE_BODY_SIZE, 8, 0);
        int64_t kind = gs_flat_get(&m.flat, root, GS_IPC_MESSAGE_KIND, 1, 0);
        if (body_size > m.body.size || is_first != (kind == GS_IPC_SCHEMA))
            return gs_fail_ipc(error);
        rest = gs_text_from(m.body, body_size);
        m.body.size = body_size;
        GS_TRY(is_first                    ? gs_ipc_type_read(&table->type, &m.flat, header, error)
               : kind == GS_IPC_DICTIONARY ? keep_dictionary(r, &m, header, error)
                                           : add_batch(table, r, &m, header, error));
        if (m.flat.is_broken)
            return gs_fail_ipc(error);
    }
}

gs_status gs_ipc_read(gs_table *table, gs_text bytes, gs_slab *holder, gs_error *error)
{
    reader r = {.holder = holder};
    gs_status status = read_messages(table, &r, bytes, error);
    gs_buffer_free(&r.dictionaries);
    return status;
}
