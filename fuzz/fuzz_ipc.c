/* Any bytes as an Arrow IPC stream for the Node addon: it is refused, or its arrays fit its type and point into the
 * bytes, and that type is written and read back the same. The values are not checked, here or there. */
#include "ipc/ipc.h"
#include "scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_array(const struct ArrowArray *array, const gs_type *type, gs_text bytes)
{
    REQUIRE(array->length >= 0);
    for (int64_t i = 0; i < array->n_buffers - (type->layout == GS_LAYOUT_VIEWS); i++) {
        const char *buffer = array->buffers[i];
        REQUIRE(!buffer || (buffer >= bytes.data && buffer <= bytes.data + bytes.size));
    }
    if (type->kind == GS_KIND_INT)
        REQUIRE((const char *)array->buffers[1] + array->length * type->width <= bytes.data + bytes.size);
    if (type->kind == GS_KIND_DICTIONARY) {
        check_array(array->dictionary, type->children, bytes);
        return;
    }
    REQUIRE((size_t)array->n_children == type->child_count);
    for (size_t i = 0; i < type->child_count; i++)
        check_array(array->children[i], &type->children[i], bytes);
}

static void check_type(const gs_type *type, gs_slab *holder)
{
    gs_buffer written = {0};
    gs_table again = {0};
    gs_ipc_write_schema(&written, type);
    gs_ipc_write_end(&written);
    REQUIRE(gs_ipc_read(&again, gs_buffer_text(&written), holder, &(gs_error){0}) == GS_OK);
    REQUIRE(gs_type_equal(&again.type, type));
    gs_table_free(&again);
    gs_buffer_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The bytes stay where the sanitizer guards their end, so the slab is only there to be held. */
    static gs_slab *slab, *holder;
    gs_error error;
    if (!holder)
        REQUIRE(gs_slab_cut(&(char *){NULL}, &holder, &slab, GS_SLAB_ALIGNMENT, GS_SLAB_ALIGNMENT, &error) == GS_OK);
    gs_text bytes = {(const char *)data, size};
    gs_table table = {0};
    if (gs_ipc_read(&table, bytes, holder, &error) == GS_OK) {
        for (size_t i = 0; i < gs_table_batch_count(&table); i++)
            check_array(gs_shared_array(gs_table_batch(&table, i)), &table.type, bytes);
        check_type(&table.type, holder);
    }
    gs_table_free(&table);
    return 0;
}
